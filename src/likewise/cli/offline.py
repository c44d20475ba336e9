"""Scoring with no service."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from likewise.cli import parameters as p
from likewise.cli.output import end_gate, print_json, progress_bar, save, say
from likewise.cli.scoring_options import Chosen, ScoringCommand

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
    row_table: Annotated[
        Path | None, Option(metavar="FILE", help="Save a line for each synthetic row, as CSV, JSON Lines or Parquet.")
    ] = None,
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
    from likewise.schema.tables import check_table_name

    for output in (report, summary, row_table):
        p.check_output(output, reference, synthetic, holdout)
    if row_table:
        check_table_name(row_table)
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
    if row_table and result.row_table:
        result.row_table.save(row_table)
        say(f"Saved the row table as {row_table}")
    if decision:
        end_gate(decision, summary)
