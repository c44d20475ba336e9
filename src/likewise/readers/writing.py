"""A copy of a file without some of its rows."""

import gzip
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, cast

from likewise.errors import InputError
from likewise.overwriting import refuse_to_overwrite
from likewise.readers.hints import NO_HINTS, Hints
from likewise.readers.sources import open_file
from likewise.readers.table import FileTable
from likewise.readers.text import TextTable
from likewise.settings import Settings


def check_copy(source: Path, output: Path, settings: Settings, hints: Hints = NO_HINTS) -> None:
    """Refuses at once what `write_without` would refuse after the work."""
    with _open_for_copy(source, output, settings, hints):
        pass


@contextmanager
def _open_for_copy(source: Path, output: Path, settings: Settings, hints: Hints) -> Iterator[FileTable]:
    if not source.is_file() and source.exists():
        raise InputError(f"{source} is not a regular file, so it cannot be read again; save it to a file first.")
    with open_file(source, settings, hints) as table:
        refuse_to_overwrite(output, source)
        if output.exists() and not output.is_file():
            raise InputError(f"{output} is not a regular file; choose another name for the output.")
        check_name(table, source, output)
        yield table


def write_without(
    source: Path, output: Path, row_numbers: Collection[int], settings: Settings, hints: Hints = NO_HINTS
) -> None:
    """Rows are numbered as in `Dataset.row_numbers`. The output appears whole or not at all."""
    with _open_for_copy(source, output, settings, hints) as table:
        table.check_size()
        try:
            with TemporaryDirectory(dir=output.parent, prefix=".likewise-") as folder:
                draft = Path(folder, output.name)
                with gzip.open(draft, "wb") if is_gzip_name(output) else draft.open("wb") as stream:
                    table.copy_without(frozenset(row_numbers), cast(BinaryIO, stream))
                # The copy is as private as its source.
                shutil.copymode(source, draft)
                draft.chmod(draft.stat().st_mode | 0o200)
                draft.replace(output)
        except OSError as error:
            raise InputError(f"{output} cannot be written ({error.strerror}); choose another place.") from error


def is_gzip_name(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def format_suffix(path: Path) -> str:
    return (path.with_suffix("") if is_gzip_name(path) else path).suffix.lower()


def check_name(table: FileTable, source: Path, output: Path) -> None:
    is_true_name = format_suffix(output) in (*table.suffixes, format_suffix(source))
    if not is_true_name or (is_gzip_name(output) and not isinstance(table, TextTable)):
        raise InputError(
            f"{output.name} names another format than that of {table.name}, which the copy keeps; "
            f"end its name in {format_suffix(source) or table.suffixes[0]}."
        )
