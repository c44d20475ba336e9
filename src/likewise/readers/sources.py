"""Opens a source as the right kind of table. Content decides the format, and a file's name only breaks ties."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO

from likewise.errors import InputError
from likewise.readers.cells import normalise
from likewise.readers.delimited import open_delimited
from likewise.readers.hints import NO_HINTS, Hints
from likewise.readers.in_memory import open_in_memory
from likewise.readers.json_rows import JsonTable, holds_json
from likewise.readers.table import FileTable, Table, past_limit
from likewise.readers.text import CHUNK, TextFile
from likewise.settings import Settings


@dataclass(frozen=True)
class File:
    """A seekable stream, which is read from its start and left open."""

    name: str
    stream: BinaryIO


Source = str | os.PathLike[str] | File | Iterable[Any]
"""A path, a `File`, rows (strings, None or dicts), or a pandas, Polars or Hugging Face frame or series."""


@contextmanager
def open_table(source: Source, name: str, settings: Settings, hints: Hints = NO_HINTS) -> Iterator[Table]:
    if isinstance(source, str | os.PathLike | File):
        with open_file(source if isinstance(source, File) else Path(source), settings, hints) as table:
            yield table
    else:
        yield open_in_memory(source, name, settings)


@contextmanager
def open_file(source: Path | File, settings: Settings, hints: Hints = NO_HINTS) -> Iterator[FileTable]:
    name = normalise(Path(source.name).name or str(source))
    with ExitStack() as stack:
        stream = source.stream if isinstance(source, File) else stack.enter_context(open_path(source))
        if not stream.seekable():
            pipe, stream = stream, stack.enter_context(TemporaryFile())
            while stream.tell() <= settings.max_file_bytes and (chunk := pipe.read(CHUNK)):
                stream.write(chunk)
        if stream.seek(0, os.SEEK_END) > settings.max_file_bytes:
            raise past_limit(name, "max_file_bytes", settings)
        yield open_format(name, stream, settings, hints)


def open_path(path: Path) -> BinaryIO:
    try:
        return path.open("rb")
    except FileNotFoundError as error:
        raise InputError(f"There is no file {normalise(str(path))}; check the path.") from error
    except OSError as error:
        raise InputError(f"{normalise(str(path))} cannot be read ({error.strerror}); give a readable file.") from error


def open_format(name: str, stream: BinaryIO, settings: Settings, hints: Hints) -> FileTable:
    stream.seek(0)
    signature = stream.read(5)
    if signature == b"PAR1\x15" or (signature.startswith(b"PAR1") and name.lower().endswith(".parquet")):
        from likewise.readers.parquet import ParquetTable

        return ParquetTable(name, stream, settings)
    if signature.startswith(b"PK\x03\x04"):
        from likewise.readers.excel import ExcelTable

        return ExcelTable(name, stream, settings, hints.header)
    if signature.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{name} is an old or password-protected Office file; save it as plain .xlsx or as CSV.")
    file = TextFile(name, stream, settings, hints.encoding)
    return JsonTable(file) if holds_json(file) else open_delimited(file, hints.header)
