"""Commands that need no service."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option, Typer

from likewise.cli import parameters as p
from likewise.cli.output import print_json, progress_bar, save

app = Typer()


@app.command()
def score(
    reference: p.Reference,
    synthetic: p.Synthetic,
    column: p.Column = None,
    synthetic_column: p.SyntheticColumn = None,
    holdout: p.Holdout = None,
    label_column: p.LabelColumn = None,
    role: p.ChatRole = None,
    sample_size: p.SampleSize = "2000",
    seed: p.Seed = 0,
    report: p.Report = None,
    include_text: p.IncludeText = False,
    json: p.Json = False,
) -> None:
    """Score synthetic text against real text, with no servers."""
    from likewise.cli.views import show_result
    from likewise.engine.evaluate import evaluate

    p.check_output(report, reference, synthetic, holdout)
    columns: dict[str, Any] = {"column": column, "synthetic_column": synthetic_column, "label_column": label_column}
    sampling: dict[str, Any] = {"sample_size": sample_size, "seed": seed}
    with progress_bar() as on_stage:
        result = evaluate(
            reference,
            synthetic,
            holdout=holdout,
            role=role,
            include_text=include_text,
            on_stage=on_stage,
            **columns,
            **sampling,
        )
    (print_json if json else show_result)(result)
    if report:
        save(report, result.to_html(), "report")


@app.command()
def clean(
    reference: p.Reference,
    synthetic: p.Synthetic,
    output: Annotated[Path, Option(metavar="FILE", help="Where to write the rows that are kept.")],
    column: p.Column = None,
    synthetic_column: p.SyntheticColumn = None,
    holdout: p.Holdout = None,
    role: p.ChatRole = None,
    json: p.Json = False,
) -> None:
    """Drop the synthetic rows that leak, repeat, loop or are empty."""
    from likewise.cli.views import show_cleaned
    from likewise.engine import cleaning

    p.check_output(output, reference, synthetic, holdout)
    cleaned = cleaning.clean(
        reference, synthetic, output, column=column, synthetic_column=synthetic_column, holdout=holdout, role=role
    )
    print_json(cleaned) if json else show_cleaned(cleaned, output)
