"""The command that ranks many candidates with no service."""

from typing import Annotated

from typer import Argument, Typer

from likewise.cli import parameters as p
from likewise.cli.output import print_json, progress_bar, save
from likewise.cli.scoring_options import Chosen, ScoringCommand

app = Typer()


@app.command(cls=ScoringCommand)
def rank(
    reference: p.Reference,
    candidates: Annotated[list[str], Argument(metavar="CANDIDATE...", help="The files of generated text.")],
    by: p.By = None,
    column: p.Column = None,
    synthetic_column: p.SyntheticColumn = None,
    holdout: p.Holdout = None,
    options: Chosen = None,
    report: p.Report = None,
    json: p.Json = False,
) -> None:
    """Put many synthetic files in order, with no servers."""
    from likewise.cli.views import show_ranking
    from likewise.engine import rank as engine

    p.check_output(report, reference, holdout, *candidates)
    with progress_bar() as on_stage:
        ranking = engine.rank(
            reference,
            candidates,
            by=by,
            column=column,
            synthetic_column=synthetic_column,
            holdout=holdout,
            on_stage=on_stage,
            **options,
        )
    (print_json if json else show_ranking)(ranking)
    if report:
        save(report, ranking.to_html(), "report")
