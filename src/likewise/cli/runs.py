"""Commands for one evaluation on the service."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from likewise.cli import parameters as p
from likewise.cli.confirming import Yes, warn_of
from likewise.cli.output import end_gate, print_json, progress_bar, save, say
from likewise.cli.scoring_options import Chosen, ScoringCommand
from likewise.errors import EvaluationError

if TYPE_CHECKING:
    from likewise.client.client import Client, EvaluationId
    from likewise.schema.responses import Evaluation

app = Typer()
Wait = Annotated[bool, Option("--wait", help="Wait for the result.")]


@app.command(cls=ScoringCommand)
def submit(
    reference: p.Reference,
    synthetic: p.Synthetic,
    project: p.Project,
    run: Annotated[str, Option(help="A name for this run.")],
    model: Annotated[str | None, Option(help="The generator that made the synthetic text.")] = None,
    tag: Annotated[list[str] | None, Option(metavar="K=V", help="Repeat for several.")] = None,
    parameter: Annotated[
        list[str] | None, Option(metavar="K=V", help="A generator setting; repeat for several.")
    ] = None,
    column: p.Column = None,
    synthetic_column: p.SyntheticColumn = None,
    holdout: p.Holdout = None,
    options: Chosen = None,
    wait: Wait = False,
    report: p.Report = None,
    include_text: p.IncludeText = False,
    gate: Annotated[bool, Option("--gate", help="Wait, then apply the gate. The next four options imply it.")] = False,
    min_score: p.MinScore = None,
    fail_on: p.FailOn = None,
    baseline: p.Baseline = None,
    summary: p.Summary = None,
    webhook: Annotated[str | None, Option(metavar="URL", help="Called when the evaluation ends.")] = None,
    json: p.Json = False,
) -> None:
    """Queue an evaluation. In place of a file, @NAME is a stored dataset."""
    from likewise.cli.views import show_evaluation
    from likewise.schema.pairs import parse_pairs, parse_parameters

    for output in (report, summary):
        p.check_output(output, reference, synthetic, holdout)
    gate = gate or bool(fail_on) or any(option is not None for option in (min_score, baseline, summary))
    with p.connect() as client:
        if baseline:
            client.get(baseline)  # A mistyped id is refused before the work, not after it.
        evaluation = client.submit(
            reference,
            synthetic,
            holdout=holdout,
            project=project,
            run=run,
            model=model,
            tags=parse_pairs(tag or (), "tag"),
            parameters=parse_parameters(parameter or ()),
            column=column,
            synthetic_column=synthetic_column,
            webhook=webhook,
            **options,
        )
        if not (wait or gate or report):
            return (print_json if json else print)(evaluation if json else evaluation.id)
        say(f"Submitted {evaluation.id}")
        evaluation = wait_for(client, evaluation, json)
        if report:
            save(report, client.report(evaluation, include_text=include_text), "report")
        if include_text and evaluation.result:
            with_text = evaluation.result.model_copy(update={"evidence": client.evidence(evaluation)})
            evaluation = evaluation.model_copy(update={"result": with_text})
        if gate:
            return _apply_gate(client, evaluation, min_score, fail_on, baseline, summary, json)
        return (print_json if json else show_evaluation)(evaluation)


@app.command()
def status(evaluation_id: p.EvaluationId, wait: Wait = False, json: p.Json = False) -> None:
    """Show an evaluation's progress or result."""
    from likewise.cli.views import show_evaluation

    with p.connect() as client:
        evaluation = wait_for(client, evaluation_id, json) if wait else client.get(evaluation_id)
    (print_json if json else show_evaluation)(evaluation)


@app.command()
def report(
    evaluation_id: p.EvaluationId,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", metavar="FILE.html", help="Default: standard output if it is redirected, else ID.html."
        ),
    ] = None,
    include_text: p.IncludeText = False,
) -> None:
    """Fetch an evaluation's HTML report."""
    p.check_output(output)
    with p.connect() as client:
        html = client.report(evaluation_id, include_text=include_text)
    if output or sys.stdout.isatty():
        save(output or Path(f"{evaluation_id}.html"), html, "report")
    else:
        sys.stdout.buffer.write(html.encode())


@app.command()
def gate(
    evaluation_id: p.EvaluationId,
    min_score: p.MinScore = None,
    fail_on: p.FailOn = None,
    baseline: p.Baseline = None,
    summary: p.Summary = None,
    json: p.Json = False,
) -> None:
    """Exit 1 if a run fails, scores too low, has a barred finding or is worse than the baseline."""
    p.check_output(summary)
    with p.connect() as client:
        _apply_gate(client, wait_for(client, evaluation_id, json), min_score, fail_on, baseline, summary, json)


@app.command()
def cancel(evaluation_id: p.EvaluationId, json: p.Json = False) -> None:
    """Stop an evaluation that has not ended."""
    from likewise.cli.views import show_evaluation

    with p.connect() as client:
        (print_json if json else show_evaluation)(client.cancel(evaluation_id))


@app.command()
def delete(evaluation_id: p.EvaluationId, yes: Yes = False) -> None:
    """Remove an evaluation and its result from the history, for good."""
    with p.connect() as client:
        warn_of(lambda: client.preview_deletion(evaluation_id), yes)
        client.delete(evaluation_id)
    say(f"Deleted {evaluation_id}")


def wait_for(client: Client, evaluation: EvaluationId, json: bool = False) -> Evaluation:
    try:
        with progress_bar() as on_stage:
            return client.wait(evaluation, on_stage=on_stage)
    except EvaluationError:
        if json:
            print_json(client.get(evaluation))
        raise


def _apply_gate(
    client: Client,
    evaluation: Evaluation,
    min_score: float | None,
    fail_on: list[str] | None,
    baseline: str | None,
    summary: Path | None,
    json: bool,
) -> None:
    from likewise.cli.views import show_gate

    outcome = client.gate(evaluation, min_score=min_score, baseline=baseline, fail_on=fail_on or ())
    outcome = outcome.model_copy(update={"evaluation": evaluation})
    (print_json if json else show_gate)(outcome)
    end_gate(outcome, summary)
