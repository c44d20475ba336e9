"""Arguments and options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from likewise.errors import InputError
from likewise.overwriting import refuse_to_overwrite

if TYPE_CHECKING:
    from likewise.client.client import Client

Reference = Annotated[str, Argument(metavar="REFERENCE", help="The file of real text.")]
Synthetic = Annotated[str, Argument(metavar="SYNTHETIC", help="The file of generated text.")]
EvaluationId = Annotated[str, Argument(metavar="ID", help="An evaluation's id.")]
Project = Annotated[str, Option(help="The project's name.")]
Role = Annotated[Literal["viewer", "member", "admin"], Option()]

Column = Annotated[list[str] | None, Option(help="The text column; repeat for several. Default: the obvious one.")]
SyntheticColumn = Annotated[list[str] | None, Option(help="The synthetic side's column, if it has another name.")]
Holdout = Annotated[str | None, Option(metavar="FILE", help="Real text that the generator never saw.")]
Report = Annotated[Path | None, Option(metavar="FILE.html", help="Save the report here.")]
IncludeText = Annotated[
    bool, Option("--include-text", help="Show the rows behind the findings, confidential ones too.")
]
By = Annotated[
    Literal["utility", "score", "coverage"] | None,
    Option(help="What to rank by; score is Text SQS. Default: utility with labels, and else coverage."),
]
Drop = Annotated[list[str] | None, Option(metavar="KIND", help="Also drop this finding's rows. Repeat for several.")]
Count = Annotated[int, Option(min=1, metavar="N", help="How many rows to select.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document.")]

MinScore = Annotated[float | None, Option(min=0, max=100, help="The lowest Text SQS that passes the gate.")]
FailOn = Annotated[
    list[str] | None, Option(metavar="KIND", help="A kind of finding that fails the gate; repeat for several.")
]
Baseline = Annotated[str | None, Option(metavar="ID", help="The run not to be worse than. Default: the pinned one.")]
Summary = Annotated[Path | None, Option(metavar="FILE.md", help="Write the gate's summary here, as Markdown.")]


def connect() -> Client:
    from likewise.client.client import Client

    return Client()


def check_output(path: Path | None, *inputs: str | None) -> None:
    """Called before the work, so that a mistyped path wastes no time and destroys no data."""
    if path is None:
        return
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path} cannot be written; give a file's name in a folder that exists.")
    refuse_to_overwrite(path, *inputs)
