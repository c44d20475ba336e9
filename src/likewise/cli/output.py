"""Printing: answers go to standard output, and progress and remarks to standard error."""

import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from typer import Exit

from likewise.schema.progress import OnStage, Stage

if TYPE_CHECKING:
    from rich.text import Text

    from likewise.schema.responses import Decision

GATE_FAILED = 1
# Escape codes and direction overrides in a name could redraw the terminal.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
PIPE_WIDTH = 10_000
NARROW_WIDTH = 130
UNBROKEN_COLUMNS = ("Id", "Name or id", "Submitted", "Created", "95% interval", "Verdict")


def say(message: str) -> None:
    print(UNSAFE.sub("\ufffd", message), file=sys.stderr)


def styled(text: object, style: str = "") -> Text:
    """Never read as Rich markup."""
    from rich.text import Text

    return Text(UNSAFE.sub("\ufffd", "" if text is None else str(text)), style)


def show(*parts: Any) -> None:
    from rich.console import Console

    # A pipe has no width, and a script must get whole ids and sentences.
    console = Console(highlight=False, width=None if sys.stdout.isatty() else PIPE_WIDTH)
    for part in parts:
        console.print(styled(part) if isinstance(part, str) else part)


def is_narrow() -> bool:
    return sys.stdout.isatty() and shutil.get_terminal_size().columns < NARROW_WIDTH


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Any:
    """A heading that starts with > is of a column of numbers."""
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, pad_edge=False, header_style="dim", show_header=any(headings))
    for heading in headings:
        is_numeric = heading.startswith(">")
        grid.add_column(
            styled(heading.removeprefix(">")),
            justify="right" if is_numeric else "left",
            overflow="fold",
            no_wrap=is_numeric or heading in UNBROKEN_COLUMNS,
        )
    for row in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else styled(cell) for cell in row))
    return grid


def print_json(value: object) -> None:
    from pydantic_core import to_json

    print(to_json(value, indent=2, ensure_ascii=True).decode())


def save(path: Path, text: str, what: str) -> None:
    path.write_text(text, encoding="utf-8", newline="")
    say(f"Saved the {what} as {path}")


def end_gate(decision: Decision, summary: Path | None) -> None:
    if summary:
        save(summary, decision.markdown, "summary")
    if not decision.passed:
        raise Exit(GATE_FAILED)


def local_time(moment: datetime | None) -> str:
    return moment.astimezone().strftime("%Y-%m-%d %H:%M") if moment else ""


@contextmanager
def progress_bar() -> Iterator[OnStage]:
    """A bar on a terminal; in a log, a line for each stage."""
    if not sys.stderr.isatty():
        seen: set[Stage] = {"done"}

        def log_stage(stage: Stage, _share: float) -> None:
            if stage not in seen:
                seen.add(stage)
                say(f"{stage.capitalize()}...")

        yield log_stage
        return

    from rich import progress
    from rich.console import Console

    columns = (progress.SpinnerColumn(), "{task.description:<10}", progress.BarColumn(), progress.TaskProgressColumn())
    with progress.Progress(
        *columns, progress.TimeElapsedColumn(), console=Console(stderr=True), transient=True, refresh_per_second=5
    ) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda stage, share: bar.update(task, description=stage.capitalize(), completed=share)
