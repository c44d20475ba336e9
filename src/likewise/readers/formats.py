"""Opens one file as the right kind of table. Content decides the format, and its name only breaks ties."""

import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import BinaryIO

from likewise.errors import InputError
from likewise.readers.compression import DAMAGE, Unpacking, codec_of, decompressed, first_bytes, format_suffix
from likewise.readers.delimited import open_delimited
from likewise.readers.hints import Hints
from likewise.readers.json_rows import JsonTable, holds_json
from likewise.readers.table import FileTable, past_limit
from likewise.readers.text import CHUNK, TextFile
from likewise.settings import Settings

SIGNATURES = {
    "parquet": rb"PAR1\x15",
    "arrow": rb"ARROW1\0\0|\xff\xff\xff\xff",
    "zip": rb"PK\x03\x04|PK\x05\x06",
    "old office": rb"\xd0\xcf\x11\xe0",
    "tar": rb"(?s:.){257}ustar(\x0000|  \0)",
}
REFUSALS = {
    "old office": "is an old or password-protected Office file; save it as plain .xlsx or as CSV",
    "tar": "is a tar archive; unpack it and give its folder, or send it as a zip archive",
}
OFFICE_PARTS = {"[Content_Types].xml", "META-INF/manifest.xml"}


@dataclass(frozen=True)
class Entry:
    """A file that is not open yet: on its own, or in a folder or an archive."""

    name: str
    """As messages show it."""
    allowance: int
    """The most that it may weigh once decoded."""
    size: int
    open: Callable[[], AbstractContextManager[BinaryIO]]


def binary_format(name: str, start: bytes) -> str | None:
    if start.startswith(b"PAR1") and format_suffix(name) == ".parquet":
        return "parquet"
    return next((kind for kind, signature in SIGNATURES.items() if re.match(signature, start)), None)


def is_plain_text(name: str, stream: BinaryIO) -> bool:
    start = first_bytes(stream)
    return not codec_of(start) and not binary_format(name, start)


def is_archive(name: str, stream: BinaryIO) -> bool:
    """A workbook is a zip file too. So is what cannot be told from one for damage, unless its name says otherwise."""
    if binary_format(name, first_bytes(stream)) != "zip":
        return False
    try:
        with zipfile.ZipFile(stream) as archive:
            return OFFICE_PARTS.isdisjoint(archive.namelist())
    except (*DAMAGE, ValueError, NotImplementedError):
        return format_suffix(name) == ".zip"


@contextmanager
def unpacked(entry: Entry) -> Iterator[BinaryIO]:
    with entry.open() as stream:
        if codec := codec_of(first_bytes(stream)):
            with decompressed(entry.name, stream, codec) as inner:
                yield inner
        else:
            yield stream


@contextmanager
def spooled(name: str, stream: BinaryIO, settings: Settings, allowance: int) -> Iterator[BinaryIO]:
    """A copy that can be read in any order. It has no name, so no text stays on the disk if the process is killed."""
    with TemporaryFile() as copy:
        while chunk := stream.read(CHUNK):
            copy.write(chunk)
            if copy.tell() > settings.max_file_bytes:
                raise past_limit(name, "max_file_bytes", settings)
            if copy.tell() > allowance:
                raise past_limit(name, "max_expansion", settings)
        yield copy


@contextmanager
def open_entry(entry: Entry, settings: Settings, hints: Hints, like: FileTable | None = None) -> Iterator[FileTable]:
    """A shard may be too short to show how it was saved, so it is read `like` another."""
    with ExitStack() as stack:
        stream = stack.enter_context(unpacked(entry))
        kind = binary_format(entry.name, first_bytes(stream))
        if kind in REFUSALS:
            raise InputError(f"{entry.name} {REFUSALS[kind]}.")
        if kind:
            if is_compressed := isinstance(stream, Unpacking):
                stream = stack.enter_context(spooled(entry.name, stream, settings, entry.allowance))
            table = open_binary(kind, entry, stream, settings, like.has_header if like else hints.header)
            table.is_compressed = is_compressed
            yield table
        else:
            file = TextFile(entry.name, stream, settings, hints.encoding, entry.allowance)
            is_json = isinstance(like, JsonTable) or holds_json(file)
            yield JsonTable(file, like) if is_json else open_delimited(file, hints.header, like)


def open_binary(kind: str, entry: Entry, stream: BinaryIO, settings: Settings, has_header: bool | None) -> FileTable:
    if kind == "parquet":
        from likewise.readers.parquet import ParquetTable

        return ParquetTable(entry.name, stream, settings, entry.allowance)
    if kind == "arrow":
        from likewise.readers.arrow import ArrowTable

        return ArrowTable(entry.name, stream, settings, entry.allowance)
    from likewise.readers.excel import ExcelTable

    return ExcelTable(entry.name, stream, settings, has_header, entry.allowance)
