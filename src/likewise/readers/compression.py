"""gzip, zstd, xz and bzip2, known by their first bytes when read and by their endings when written."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from contextlib import contextmanager, nullcontext
from pathlib import PurePath
from typing import IO, Any, BinaryIO, NamedTuple, cast

from likewise.errors import InputError


class Codec(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    signature: bytes
    open: Callable[..., Any]


CODECS = (
    Codec("gzip", (".gz", ".gzip"), rb"\x1f\x8b", gzip.open),
    Codec("zstd", (".zst", ".zstd"), rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", zstd.open),
    Codec("xz", (".xz",), rb"\xfd7zXZ\x00", lzma.open),
    Codec("bzip2", (".bz2",), rb"BZh[1-9](1AY&SY|\x17rE8P\x90)", bz2.open),
)
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile)


class Unpacking(io.BufferedIOBase):
    """A stream that is decompressed as it is read, so seeking back starts again. Damage is bad input."""

    def __init__(self, name: str, kind: str, inner: IO[bytes]) -> None:
        self.damage = f"{name} is a damaged or incomplete {kind} file; compress or copy it again."
        self.inner = inner

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except DAMAGE:
            raise InputError(self.damage) from None

    def seekable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> bytes:
        with self.reading():
            return self.inner.read(-1 if size is None else size)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        with self.reading():
            return self.inner.seek(offset, whence)

    def close(self) -> None:
        self.inner.close()


def first_bytes(stream: BinaryIO) -> bytes:
    stream.seek(0)
    start = stream.read(512)
    stream.seek(0)
    return start


def codec_of(start: bytes) -> Codec | None:
    return next((codec for codec in CODECS if re.match(codec.signature, start)), None)


def codec_named(name: str) -> Codec | None:
    return next((codec for codec in CODECS if name.lower().endswith(codec.suffixes)), None)


def decompressed(name: str, stream: BinaryIO, codec: Codec) -> BinaryIO:
    return cast(BinaryIO, Unpacking(name, codec.name, codec.open(stream, "rb")))


@contextmanager
def compressing(stream: IO[bytes], codec: Codec | None) -> Iterator[BinaryIO]:
    with codec.open(stream, "wb") if codec else nullcontext(stream) as output:
        yield cast(BinaryIO, output)


def format_suffix(name: str) -> str:
    """`.csv` for `rows.CSV.gz`."""
    path = PurePath(name.lower())
    return PurePath(path.stem).suffix if codec_named(name) else path.suffix
