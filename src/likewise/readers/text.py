"""What the text formats share: gzip, decoding, and rows that remember how they were saved."""

import codecs
import gzip
import io
import zlib
from abc import abstractmethod
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import PurePath
from typing import BinaryIO, cast

from likewise.errors import InputError
from likewise.readers.cells import SURROGATE
from likewise.readers.encoding import DETECTED_BYTES, encoding_of
from likewise.readers.table import FileTable, longest_record, past_limit
from likewise.settings import Settings

CHUNK = 2**20
NOT_A_ROW = object()
# Decoded text never holds a lone surrogate, so one can mark the place. "surrogateescape" cannot do so in UTF-16.
MARK_BAD_BYTES = "likewise.mark"
codecs.register_error(MARK_BAD_BYTES, lambda error: ("\udc80", cast(UnicodeDecodeError, error).end))

Piece = tuple[str, object]
"""A stretch of the file as it was saved, and the row that it holds or NOT_A_ROW."""


class TextFile:
    def __init__(self, name: str, stream: BinaryIO, settings: Settings, encoding: str | None) -> None:
        self.name = name
        self.settings = settings
        self.suffix = PurePath(name.lower().removesuffix(".gz")).suffix
        stream.seek(0)
        self.is_compressed = stream.read(2) == b"\x1f\x8b"
        stream.seek(0)
        self.stream = cast(BinaryIO, gzip.GzipFile(fileobj=stream, mode="rb")) if self.is_compressed else stream
        with self.rewound():
            self.encoding = encoding_of(self.stream.read(DETECTED_BYTES), encoding)
        self.head = next(self.chunks(), "")

    @contextmanager
    def rewound(self) -> Iterator[None]:
        try:
            self.stream.seek(0)
            yield
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{self.name} is a damaged or incomplete gzip file; compress or copy it again.") from error

    def count(self, marks: bytes) -> int:
        """How often the commonest of these bytes occurs. It also checks the size after decompression."""
        size, counts = 0, dict.fromkeys(marks, 0)
        with self.rewound():
            while chunk := self.stream.read(CHUNK):
                size += len(chunk)
                if size > self.settings.max_file_bytes:
                    raise past_limit(self.name, "max_file_bytes", self.settings)
                for mark in marks:
                    counts[mark] += chunk.count(mark) if mark in chunk else 0
        return max(counts.values())

    def chunks(self) -> Iterator[str]:
        decoder = codecs.getincrementaldecoder(self.encoding)()
        try:
            with self.rewound():
                while chunk := self.stream.read(CHUNK):
                    yield decoder.decode(chunk)
                yield decoder.decode(b"", final=True)
        except UnicodeError:
            # The original error holds the bytes, which are confidential.
            raise InputError(
                f"{self.name} is not {self.encoding} text at line {self.first_undecodable_line():,}; mend that line, "
                "or if the whole file is in another encoding, name it with --encoding."
            ) from None

    def first_undecodable_line(self) -> int:
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(self.encoding)(MARK_BAD_BYTES), True)
        line = 1
        with self.rewound(), suppress(UnicodeError):
            while chunk := self.stream.read(CHUNK):
                text, *rest = SURROGATE.split(decoder.decode(chunk), maxsplit=1)
                line += text.count("\n")
                if rest:
                    break
        return line

    def lines(self) -> Iterator[str]:
        """With their line ends, whichever those are."""
        rest, count = "", 0
        for chunk in self.chunks():
            rest += chunk
            if "\n" in rest or "\r" in rest:
                *lines, rest = split_lines(rest)
                yield from lines
                count += len(lines)
            if len(rest) > longest_record(self.settings):
                raise past_limit(f"Line {count + 1:,} of {self.name}", "max_row_characters", self.settings)
        if rest:
            yield rest


def split_lines(text: str) -> list[str]:
    # Unlike str.splitlines, this leaves form feeds and Unicode's line separators inside their rows.
    return io.StringIO(text, newline="").readlines()


def blanks_as_rows(count: int) -> int:
    """Blank lines take time too. This leaves room for a title and double spacing."""
    return count // 2 - 100


def running_rows(are_filled: Iterator[bool]) -> Iterator[int]:
    filled = seen = 0
    while batch := list(islice(are_filled, 100_000)):
        filled, seen = filled + sum(batch), seen + len(batch)
        yield max(filled, blanks_as_rows(seen - filled))


class TextTable(FileTable):
    row_separators = b"\n\r"

    def __init__(self, file: TextFile) -> None:
        super().__init__(file.name, file.settings)
        self.file = file

    @abstractmethod
    def pieces(self) -> Iterator[Piece]:
        """The whole file, in order."""

    @abstractmethod
    def plainly_rows(self) -> Iterator[int]:
        """Running totals that are quick to make, and pass the limit only where `rows` would."""

    def rows(self, columns: Sequence[str]) -> Iterator[object]:
        skipped = 0
        for _, row in self.pieces():
            if row is NOT_A_ROW:
                skipped += 1
                self.check_row_count(blanks_as_rows(skipped))
            else:
                yield row

    def check_size(self) -> None:
        if self.file.count(self.row_separators) >= self.settings.max_rows:
            parsed = (count for count, _ in enumerate(self.rows(()), 1))
            for count in chain(self.plainly_rows(), parsed):
                self.check_row_count(count)

    def pieces_without(self, row_numbers: Container[int]) -> Iterator[Piece]:
        number = 0
        for saved, row in self.pieces():
            number += row is not NOT_A_ROW
            if row is NOT_A_ROW or number not in row_numbers:
                yield saved, row

    def copy_without(self, row_numbers: Container[int], output: BinaryIO) -> None:
        output.writelines(
            codecs.iterencode((saved for saved, _ in self.pieces_without(row_numbers)), self.file.encoding)
        )
