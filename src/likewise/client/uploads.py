"""What the client sends for each kind of source."""

import json
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from likewise.errors import InputError
from likewise.installation import is_full_package, require_full_package
from likewise.locations import Folder, located
from likewise.schema.options import Options
from likewise.settings import load_settings

if TYPE_CHECKING:
    from likewise.readers import Source


@contextmanager
def as_file(
    source: Source, name: str, columns: list[str], options: Options
) -> Iterator[tuple[str, BinaryIO, list[str]]]:
    """A file name, the bytes, and the columns to ask for. A frame is sent whole, but for the columns to ignore."""
    if isinstance(source, str | os.PathLike):
        with located(source, load_settings().max_file_bytes) as found:
            is_folder = isinstance(found, Folder)
            with _zipped(found) if isinstance(found, Folder) else _open(found) as stream:
                yield found.name + ".zip" * is_folder, stream, columns
        return

    rows: Iterable[str]
    if not is_full_package() and isinstance(source, list | tuple) and all(isinstance(r, str | None) for r in source):
        # The thin client cannot run the readers, so it leaves the checking of the rows to the service.
        columns, rows = ["text"], (json.dumps({"text": row}) for row in source)
    else:
        columns, rows = _whole_rows(source, name, columns, options)
    with tempfile.TemporaryFile() as stream:
        stream.writelines(f"{row}\n".encode() for row in rows)
        stream.seek(0)
        yield f"{name}.jsonl", stream, columns


def _whole_rows(source: Source, name: str, columns: list[str], options: Options) -> tuple[list[str], Iterable[str]]:
    require_full_package("Sending anything but a file or a list of strings")
    from likewise.readers.resaving import as_json_lines

    return as_json_lines(source, name, columns, options, load_settings())


@contextmanager
def _zipped(folder: Folder) -> Iterator[BinaryIO]:
    """With no dates, so that the same files give the same bytes, which the service stores once."""
    with tempfile.TemporaryFile() as stream:
        with zipfile.ZipFile(stream, "w") as archive:
            for name, path in folder.files.items():
                with _open(path) as file, archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                    shutil.copyfileobj(file, member)
        stream.seek(0)
        yield stream


def _open(path: Path) -> BinaryIO:
    if not path.is_file():
        raise InputError(f"{path} is a pipe or a device; save the rows in a file, and send that.")
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}); check its permissions.") from error
