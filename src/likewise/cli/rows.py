"""Fetching a run's row table from the service."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from likewise.cli import parameters as p
from likewise.cli.output import say

app = Typer()


@app.command()
def rows(
    evaluation_id: p.EvaluationId,
    output: Annotated[Path, Option(metavar="FILE", help="Ending in .csv, .json, .jsonl or .parquet.")],
    finding: Annotated[str | None, Option(metavar="KIND", help="Only the rows of this kind of finding.")] = None,
    topic: Annotated[int | None, Option(metavar="N", help="Only the rows of the topic with this number.")] = None,
    label: Annotated[str | None, Option(help="Only the rows with this label.")] = None,
    include_text: p.IncludeText = False,
) -> None:
    """Save a run's row table: a line for each synthetic row."""
    p.check_output(output)
    with p.connect() as client:
        client.save_rows(evaluation_id, output, finding=finding, topic=topic, label=label, include_text=include_text)
    say(f"Saved the row table as {output}")
