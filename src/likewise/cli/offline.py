"""Commands that need no service."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from likewise.cli import parameters as p
from likewise.cli.output import print_json, progress_bar, save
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
    json: p.Json = False,
) -> None:
    """Score synthetic text against real text, with no servers."""
    from likewise.cli.views import show_result
    from likewise.engine.evaluate import evaluate

    p.check_output(report, reference, synthetic, holdout)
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
    (print_json if json else show_result)(result)
    if report:
        save(report, result.to_html(), "report")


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
