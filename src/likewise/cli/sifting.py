"""Commands that act on a file's rows, with no service."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from likewise.cli import parameters as p
from likewise.cli.output import print_json, progress_bar
from likewise.cli.scoring_options import Chosen, CleaningCommand, ScoringCommand

app = Typer()

Output = Annotated[Path, Option(metavar="FILE", help="Where to write the rows that are kept.")]


@app.command(cls=CleaningCommand)
def clean(
    reference: p.Reference,
    synthetic: p.Synthetic,
    output: Output,
    column: p.Column = None,
    synthetic_column: p.SyntheticColumn = None,
    holdout: p.Holdout = None,
    drop: p.Drop = None,
    options: Chosen = None,
    json: p.Json = False,
) -> None:
    """Drop the synthetic rows that leak, repeat, loop, hold debris or are empty."""
    from likewise.cli.sifting_views import show_cleaned
    from likewise.engine import sifting

    p.check_output(output, reference, synthetic, holdout)
    options |= {"column": column, "synthetic_column": synthetic_column, "holdout": holdout}
    with progress_bar() as on_stage:
        cleaned = sifting.clean(reference, synthetic, output, drop=drop or (), on_stage=on_stage, **options)
    print_json(cleaned) if json else show_cleaned(cleaned, output)


@app.command(cls=ScoringCommand)
def select(
    reference: p.Reference,
    synthetic: p.Synthetic,
    count: p.Count,
    output: Output,
    column: p.Column = None,
    synthetic_column: p.SyntheticColumn = None,
    holdout: p.Holdout = None,
    drop: p.Drop = None,
    options: Chosen = None,
    json: p.Json = False,
) -> None:
    """Keep the synthetic rows that together match the reference best."""
    from likewise.cli.sifting_views import show_selected
    from likewise.engine import sifting

    p.check_output(output, reference, synthetic, holdout)
    options |= {"column": column, "synthetic_column": synthetic_column, "holdout": holdout}
    with progress_bar() as on_stage:
        selected = sifting.select(
            reference, synthetic, output, count=count, drop=drop or (), on_stage=on_stage, **options
        )
    print_json(selected) if json else show_selected(selected, output)


@app.command(cls=ScoringCommand)
def gaps(
    reference: p.Reference,
    synthetic: p.Synthetic,
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Write them here: .txt or .md for a prompt, or a table's format.")
    ] = None,
    column: p.Column = None,
    synthetic_column: p.SyntheticColumn = None,
    holdout: p.Holdout = None,
    options: Chosen = None,
    json: p.Json = False,
) -> None:
    """Say what to generate next: the thin labels and topics, and how many rows each lacks."""
    from likewise.cli.sifting_views import show_gaps
    from likewise.engine.gaps import gaps as find_gaps

    p.check_output(output, reference, synthetic, holdout)
    options |= {"column": column, "synthetic_column": synthetic_column, "holdout": holdout}
    with progress_bar() as on_stage:
        found = find_gaps(reference, synthetic, output, on_stage=on_stage, **options)
    print_json(found) if json else show_gaps(found)
