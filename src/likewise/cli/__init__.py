"""The `likewise` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import atexit
import gc
import sys
import traceback
from functools import wraps
from typing import Annotated, Any

import typer

from likewise import __version__
from likewise.cli import admin, datasets, history, offline, operate, ranking, rows, runs, sifting, subsets, team
from likewise.cli.output import say
from likewise.errors import InputError, LikewiseError
from likewise.installation import require_full_package

BAD_INPUT, FAILURE = 2, 3


def _in_full_package(command: Any) -> Any:
    @wraps(command)
    def checked(**arguments: object) -> object:
        require_full_package("This command")
        return command(**arguments)

    return checked


# The thin client shows these commands' help, but does not run them.
for group in (offline.app, ranking.app, sifting.app, operate.app, admin.teams, admin.tokens, admin.grants):
    for registered in group.registered_commands:
        registered.callback = _in_full_package(registered.callback)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for group in (offline.app, ranking.app, sifting.app, runs.app, rows.app, history.app, operate.app):
    app.add_typer(group)
app.add_typer(subsets.app, name="subset", no_args_is_help=True)
app.add_typer(datasets.app, name="dataset", no_args_is_help=True)
app.add_typer(team.app, name="team", no_args_is_help=True)
app.add_typer(admin.app, name="admin", no_args_is_help=True)


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _describe(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Tells how well synthetic text matches real text, what is wrong with it, and whether it leaks."""


def _skip_last_collection() -> None:
    # PyTorch's CUDA build would report what is frozen as a leak.
    if "torch" not in sys.modules:
        gc.freeze()


def main() -> None:
    # Collecting garbage among the imports, and again on the way out, slows a quick command and frees little.
    gc.set_threshold(100_000)
    atexit.register(_skip_last_collection)
    try:
        app(prog_name="likewise")
    except LikewiseError as error:
        say(str(error))
        sys.exit(BAD_INPUT if isinstance(error, InputError) else FAILURE)
    except OSError as error:
        say(f"{error.filename or 'The command failed'}: {error.strerror or error}.")
        sys.exit(FAILURE)
    except MemoryError:
        say("There is not enough memory; use a smaller --sample-size, or fewer rows.")
        sys.exit(FAILURE)
    except Exception as error:  # noqa: BLE001
        # Python's own exit status would read as a failed gate, and the error's message could quote a row.
        place = traceback.extract_tb(error.__traceback__)[-1]
        say(f"Likewise hit a fault; please report {type(error).__name__} at {place.filename}:{place.lineno}.")
        sys.exit(FAILURE)
