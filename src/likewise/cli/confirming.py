"""Saying what a command would delete, and asking first where there is someone to ask."""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

from typer import Option, confirm

from likewise.cli.output import say
from likewise.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from likewise.schema.deletion import Loss

Yes = Annotated[bool, Option("--yes", help="Do not ask first.")]


def ask(question: str, yes: bool) -> bool:
    """Whether the user has agreed. A script is not asked, so it has not; a refusal ends the command."""
    if yes or not (sys.stdin and sys.stdin.isatty()):
        return yes
    if not confirm(question, err=True):
        raise InputError("Nothing was changed.")
    return True


def warn_of(preview: Callable[[], Loss], yes: bool) -> None:
    # An older service has no preview, and what is really missing is reported by the deletion.
    with suppress(NotFoundError):
        loss = preview()
        say(f"{loss.name}: {' '.join(loss.consequences)}")
    ask("Delete it?", yes)
