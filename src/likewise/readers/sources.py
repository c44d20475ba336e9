"""Opens a source as a table: a file, many files, or rows in memory."""

import os
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, cast

from likewise.errors import InputError, LimitError
from likewise.locations import Folder, Location, data_files, located
from likewise.readers.cells import normalise
from likewise.readers.compression import DAMAGE, Unpacking
from likewise.readers.folders import FolderTable, open_folder
from likewise.readers.formats import Entry, is_archive, open_entry, spooled
from likewise.readers.hints import NO_HINTS, Hints
from likewise.readers.in_memory import open_in_memory
from likewise.readers.table import FileTable, Table, past_limit
from likewise.readers.weights import allowance_for
from likewise.settings import Settings


@dataclass(frozen=True)
class File:
    """A seekable stream, which is read from its start and left open. Its name is never looked up or fetched."""

    name: str
    stream: BinaryIO


Source = Location | Folder | File | Iterable[Any]
"""A path, glob or address, a `File`, rows (strings, None or dicts), or a pandas, Polars or Hugging Face frame."""


@contextmanager
def open_table(source: Source, name: str, settings: Settings, hints: Hints = NO_HINTS) -> Iterator[Table]:
    try:
        if isinstance(source, File):
            name = normalise(source.name)
            with open_file(source, settings, hints) as table:
                yield table
        elif isinstance(source, str | os.PathLike | Folder):
            with located(source, settings.max_file_bytes) as found:
                name = normalise(found.name)
                with open_found(found, settings, hints) as table:
                    yield table
        else:
            yield open_in_memory(source, name, settings)
    except MemoryError as error:
        raise LimitError(f"Reading {name} needs more memory than there is; use a sample of it.") from error
    except RecursionError:
        raise LimitError(f"A cell of {name} nests its values too deeply; flatten that row.") from None


@contextmanager
def open_found(found: Path | Folder, settings: Settings, hints: Hints) -> Iterator[FileTable | FolderTable]:
    if isinstance(found, Folder):
        sizes = {path: file.stat().st_size for path, file in found.files.items()}
        openers = {path: partial(open_path, file) for path, file in found.files.items()}
        yield open_many(normalise(found.name), sizes, openers, settings, hints)
    else:
        with open_path(found) as stream, open_file(File(str(found), stream), settings, hints) as table:
            yield table


@contextmanager
def open_file(file: File, settings: Settings, hints: Hints) -> Iterator[FileTable | FolderTable]:
    name, stream = normalise(Path(file.name).name or file.name), file.stream
    with ExitStack() as stack:
        if not stream.seekable():
            stream = stack.enter_context(spooled(name, stream, settings, settings.max_file_bytes))
        if (size := stream.seek(0, os.SEEK_END)) > settings.max_file_bytes:
            raise past_limit(name, "max_file_bytes", settings)
        if is_archive(name, stream):
            yield stack.enter_context(open_archive(name, stream, size, settings, hints))
        else:
            entry = Entry(name, allowance_for(size, settings), size, lambda: nullcontext(stream))
            yield stack.enter_context(open_entry(entry, settings, hints))


@contextmanager
def open_archive(name: str, stream: BinaryIO, size: int, settings: Settings, hints: Hints) -> Iterator[FolderTable]:
    def open_member(member: zipfile.ZipInfo) -> BinaryIO:
        with opening_zip(name):
            return cast(BinaryIO, Unpacking(name, "zip", archive.open(member)))

    with opening_zip(name):
        archive = zipfile.ZipFile(stream)
    with archive:
        files = [member for member in archive.infolist() if not member.filename.endswith("/")]
        members = {member.filename: member for member in files}
        if len(members) < len(files):
            raise InputError(f"{name} holds two files of the same name; make the archive again.")
        if sum(member.file_size for member in files) > settings.max_file_bytes:
            raise past_limit(name, "max_file_bytes", settings)
        if sum(member.compress_size for member in files) > size:
            raise InputError(f"{name} is a damaged or incomplete zip file; compress or copy it again.")
        sizes = {path: members[path].compress_size for path in data_files(name, members)}
        yield open_many(name, sizes, {path: partial(open_member, members[path]) for path in sizes}, settings, hints)


@contextmanager
def opening_zip(name: str) -> Iterator[None]:
    try:
        yield
    except (*DAMAGE, ValueError, RuntimeError):
        raise InputError(f"{name} is a damaged, incomplete or password-protected zip file; make it again.") from None


def open_many(
    name: str, sizes: dict[str, int], openers: dict[str, Any], settings: Settings, hints: Hints
) -> FolderTable:
    if sum(sizes.values()) > settings.max_file_bytes:
        raise past_limit(name, "max_file_bytes", settings)
    entries = {
        path: Entry(f"{name}/{normalise(path)}", allowance_for(size, settings, len(sizes)), size, openers[path])
        for path, size in sizes.items()
    }
    return open_folder(name, entries, settings, hints)


def open_path(path: Path) -> BinaryIO:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"{normalise(str(path))} cannot be read ({error.strerror}); give a readable file.") from error
