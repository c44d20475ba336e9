"""What the text formats share: decoding, and rows that remember how they were saved."""

import codecs
import io
from abc import abstractmethod
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import BinaryIO, cast

from likewise.errors import InputError
from likewise.readers.cells import SURROGATE
from likewise.readers.compression import Unpacking, format_suffix
from likewise.readers.encoding import DETECTED_BYTES, encoding_of
from likewise.readers.table import FileTable, longest_record, past_limit
from likewise.readers.weights import longest_light_row, too_heavy, weigh_bytes, weigh_text
from likewise.settings import Settings

CHUNK = 2**20
NOT_A_ROW = object()
# Decoded text never holds a lone surrogate, so one can mark the place. "surrogateescape" cannot do so in UTF-16.
MARK_BAD_BYTES = "likewise.mark"
codecs.register_error(MARK_BAD_BYTES, lambda error: ("\udc80", cast(UnicodeDecodeError, error).end))

Piece = tuple[str, object]
"""A stretch of the file as it was saved, and the row that it holds or NOT_A_ROW."""


class TextFile:
    def __init__(self, name: str, stream: BinaryIO, settings: Settings, encoding: str | None, allowance: int) -> None:
        self.name, self.stream, self.settings, self.allowance = name, stream, settings, allowance
        self.suffix = format_suffix(name)
        stream.seek(0)
        self.encoding = encoding_of(stream.read(DETECTED_BYTES), encoding)
        self.head = next(self.chunks(), "")

    def blocks(self) -> Iterator[bytes]:
        """From the start, and within the limits on what a file may decompress to."""
        size = weight = 0
        while self.stream.seek(size) == size and (block := self.stream.read(CHUNK)):
            size += len(block)
            weight += weigh_bytes(block) if isinstance(self.stream, Unpacking) else 0
            if size > self.settings.max_file_bytes:
                raise past_limit(self.name, "max_file_bytes", self.settings)
            if weight > self.allowance:
                raise past_limit(self.name, "max_expansion", self.settings)
            yield block

    def count(self, marks: bytes) -> int:
        """How often the commonest of these bytes occurs."""
        counts = dict.fromkeys(marks, 0)
        for block in self.blocks():
            for mark in marks:
                counts[mark] += block.count(mark) if mark in block else 0
        return max(counts.values())

    def chunks(self) -> Iterator[str]:
        decoder = codecs.getincrementaldecoder(self.encoding)()
        try:
            yield from map(decoder.decode, self.blocks())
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
        with suppress(UnicodeError):
            for block in self.blocks():
                text, *rest = SURROGATE.split(decoder.decode(block), maxsplit=1)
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
                self.check_weights(lines, count)
                yield from lines
                count += len(lines)
            if len(rest) > longest_record(self.settings):
                raise past_limit(f"Line {count + 1:,} of {self.name}", "max_row_characters", self.settings)
        if rest:
            self.check_weights([rest], count)
            yield rest

    def check_weights(self, lines: Sequence[str], lines_before: int) -> None:
        if max(map(len, lines), default=0) > longest_light_row(self.settings):
            for number, line in enumerate(lines, lines_before + 1):
                if weigh_text(line) > longest_record(self.settings):
                    raise too_heavy(f"Line {number:,} of {self.name}", self.settings)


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

    def rows(self) -> Iterator[object]:
        skipped = 0
        for _, row in self.pieces():
            if row is NOT_A_ROW:
                skipped += 1
                self.check_row_count(blanks_as_rows(skipped))
            else:
                yield row

    def check_size(self) -> None:
        if self.file.count(self.row_separators) >= self.settings.max_rows:
            parsed = (count for count, _ in enumerate(self.rows(), 1))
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
