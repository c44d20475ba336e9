"""Commands that need no service."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from likewise.cli import parameters as p
from likewise.cli.output import end_gate, print_json, progress_bar, save
from likewise.cli.scoring_options import Chosen, CleaningCommand, ScoringCommand

app = Typer()


@app.command(cls=ScoringCommand)
def score(
    reference: p.Reference,
    synthetic: p.Synthetic,
    column: p.Column = None,
    synthetic_column: p.SyntheticColumn = None,
    holdout: p.Holdout = None,
    options: Chosen = None,
    report: p.Report = None,
    include_text: p.IncludeText = False,
    gate: Annotated[
        bool, Option("--gate", help="Exit 1 if the verdict is fail. The next three options imply it.")
    ] = False,
    min_score: p.MinScore = None,
    fail_on: p.FailOn = None,
    summary: p.Summary = None,
    json: p.Json = False,
) -> None:
    """Score synthetic text against real text, with no servers."""
    from likewise.cli.views import show_decision, show_result
    from likewise.engine.evaluate import evaluate
    from likewise.judging.gate import gate as decide
    from likewise.schema.requests import GateRules

    for output in (report, summary):
        p.check_output(output, reference, synthetic, holdout)
    rules = GateRules.checked(min_score=min_score, fail_on=fail_on or [])
    with progress_bar() as on_stage:
        result = evaluate(
            reference,
            synthetic,
            column=column,
            synthetic_column=synthetic_column,
            holdout=holdout,
            include_text=include_text,
            on_stage=on_stage,
            **options,
        )
    decision = decide(result, **dict(rules)) if gate or summary or rules != GateRules() else None
    if json:
        print_json(result.model_dump() | {"gate": decision} if decision else result)
    else:
        show_result(result)
        if decision:
            show_decision(decision)
    if report:
        save(report, result.to_html(), "report")
    if decision:
        end_gate(decision, summary)


@app.command(cls=CleaningCommand)
def clean(
    reference: p.Reference,
    synthetic: p.Synthetic,
    output: Annotated[Path, Option(metavar="FILE", help="Where to write the rows that are kept.")],
    column: p.Column = None,
    synthetic_column: p.SyntheticColumn = None,
    holdout: p.Holdout = None,
    options: Chosen = None,
    json: p.Json = False,
) -> None:
    """Drop the synthetic rows that leak, repeat, loop, hold debris or are empty."""
    from likewise.cli.views import show_cleaned
    from likewise.engine import cleaning

    p.check_output(output, reference, synthetic, holdout)
    with progress_bar() as on_stage:
        cleaned = cleaning.clean(
            reference,
            synthetic,
            output,
            column=column,
            synthetic_column=synthetic_column,
            holdout=holdout,
            on_stage=on_stage,
            **options,
        )
    print_json(cleaned) if json else show_cleaned(cleaned, output)
