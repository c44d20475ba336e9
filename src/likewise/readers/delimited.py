"""CSV, TSV and their kin, and plain text with one row a line."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice

from likewise.errors import InputError
from likewise.readers.dialect import ONE_COLUMN, Dialect, find_dialect, with_quoting
from likewise.readers.joins import LaterHeaders, other_columns
from likewise.readers.layout import CODE, find_layout, used_width
from likewise.readers.table import FEWEST_ROWS, SAMPLE_ROWS, FileTable, longest_record
from likewise.readers.text import NOT_A_ROW, Piece, TextFile, TextTable, running_rows, split_lines
from likewise.readers.weights import check_width

PLAIN_SUFFIXES = (".txt", ".text")
SNIFFED_LINES = 5_000
# People and editors leave a few blank lines at a file's end.
MOST_STRAY_LINES = 3


def open_delimited(file: TextFile, has_header: bool | None, like: FileTable | None) -> TextTable:
    if file.head.lstrip()[:14].lower().startswith(("<?xml", "<!doctype html")) and file.suffix not in PLAIN_SUFFIXES:
        raise InputError(f"{file.name} is a web page or XML, not a table; save its rows as CSV or JSON Lines.")
    if isinstance(like, LinesTable):
        return LinesTable(file)
    if isinstance(like, DelimitedTable):
        # A shard may be the first to need an escape.
        dialect = with_quoting(like.dialect, file.head) if like.dialect.quoting == "doubled" else like.dialect
        return DelimitedTable(file, dialect, like.has_header)
    lines = split_lines(file.head)[:SNIFFED_LINES]
    is_plain_text = file.suffix in PLAIN_SUFFIXES
    dialect = find_dialect(lines, is_plain_text, longest_record(file.settings))
    if is_plain_text and dialect.delimiter == ONE_COLUMN:
        return LinesTable(file)
    return DelimitedTable(file, dialect, has_header)


class LinesTable(TextTable):
    suffixes = PLAIN_SUFFIXES

    def plainly_rows(self) -> Iterator[int]:
        return running_rows(map(bool, map(str.strip, self.file.lines())))

    def pieces(self) -> Iterator[Piece]:
        return ((line, NOT_A_ROW if line.isspace() else line) for line in self.file.lines())


class DelimitedTable(TextTable):
    def __init__(self, file: TextFile, dialect: Dialect, has_header: bool | None) -> None:
        super().__init__(file)
        self.dialect = dialect
        self.suffixes = {"\t": (".tsv", ".tab"), ONE_COLUMN: (".csv", ".tsv")}.get(dialect.delimiter, (".csv",))
        rows = dialect.first_rows(islice(file.lines(), 100 * SNIFFED_LINES), longest_record(file.settings))
        check_width(self.name, max(map(used_width, rows), default=0))
        self.layout = find_layout(rows, self.name, has_header)
        self.columns = self.layout.columns
        self.has_header = self.layout.header is not None
        self.possible_header = self.layout.possible_header
        self.counts_blank_lines = len(self.columns) < 2 and not self.is_evenly_spaced()
        self.later_headers = LaterHeaders(self.layout, rows)
        data = rows[self.layout.rows_above_data :]
        self.starts_with_codes = sum(CODE.fullmatch(row[0]) is not None for row in data) > len(data) / 2

    def plainly_rows(self) -> Iterator[int]:
        texts = map(str.strip, map("".join, self.dialect.strict_records(self.file.lines())))
        with suppress(csv.Error):
            not_rows = {"", *islice(filter(None, texts), self.layout.rows_above_data)}
            yield from running_rows(text not in not_rows and text[0] != "\ufeff" for text in texts)

    def records(self) -> Iterator[tuple[str, list[str]]]:
        return self.dialect.records(self.file.lines(), longest_record(self.settings))

    def pieces(self) -> Iterator[Piece]:
        pieces = self.pieces_between_blanks()
        return self.with_blanks_as_rows(pieces) if self.counts_blank_lines else pieces

    def is_evenly_spaced(self) -> bool:
        """Whether the same blank lines follow every row, as in a double-spaced file."""
        are_blank = (saved.isspace() for saved, _ in islice(self.records(), 10 * SAMPLE_ROWS))
        runs = [(is_blank, len(list(run))) for is_blank, run in groupby(are_blank)]
        # The header and the end may be spaced in their own way.
        return len(runs) > FEWEST_ROWS and len(set(runs[2:-1])) == 2 and (False, 1) in runs[2:4]

    def with_blanks_as_rows(self, pieces: Iterator[Piece]) -> Iterator[Piece]:
        """Polars, DuckDB and Excel save a single column's missing values as blank lines."""
        self.blank_lines = 0
        to_pass = self.layout.rows_above_data + (not self.has_header)
        held: list[str] = []
        for saved, row in pieces:
            is_blank = saved.isspace()
            if to_pass or not is_blank:
                to_pass = max(to_pass - (not is_blank), 0)
                yield from self.release(held)
                yield saved, row
            else:
                held.append(saved)
                if self.blank_lines or len(held) > MOST_STRAY_LINES:
                    yield from self.release(held)
        yield from ((saved, NOT_A_ROW) for saved in held)

    def release(self, blank_lines: list[str]) -> Iterator[Piece]:
        self.blank_lines += len(blank_lines)
        while blank_lines:
            yield blank_lines.pop(0), None

    def pieces_between_blanks(self) -> Iterator[Piece]:
        columns, above = self.columns, self.layout.rows_above_data
        width = len(columns) or 1
        header: Sequence[str] = ()
        characters = 0
        for saved, cells in self.records():
            if not cells[0].strip() and not "".join(cells).strip():
                # Writers save a missing value in a single column as "", to tell it from a blank line.
                yield saved, None if width == 1 and not above and '"' in saved else NOT_A_ROW
            elif above:
                above -= 1
                header = cells if self.has_header else ()
                yield saved, NOT_A_ROW
            elif (width > 1 and cells == header) or (saved[0] == "\ufeff" and self.cells_of(saved[1:]) == header):
                columns = self.columns
                yield saved, NOT_A_ROW
            elif (order := self.later_headers.columns_from(cells)) is not None:
                if not order:
                    raise other_columns(self.place(characters))
                columns = order
                yield saved, NOT_A_ROW
            elif len(cells) != width and not self.fits(cells, width):
                raise self.malformed(characters, len(cells), width)
            else:
                yield saved, dict(zip(columns, cells, strict=False)) if columns else cells[0]
            characters += len(saved)

    def cells_of(self, line: str) -> list[str]:
        """Files joined end to end have a byte-order mark before each header."""
        return self.dialect.unquote([line]) or self.dialect.split(line)

    def fits(self, cells: Sequence[str], width: int) -> bool:
        """Empty cells may be added to a row's end or left off it. The rest of a row broken in two does not fit."""
        if len(cells) > width:
            return not "".join(cells[width:]).strip()
        return CODE.fullmatch(cells[0].strip()) is not None if self.starts_with_codes else len(cells) > 1

    def place(self, offset: int) -> str:
        number = 1
        for line in self.file.lines():
            offset -= len(line)
            if offset < 0:
                break
            number += 1
        return f"Line {number:,} of {self.name}"

    def malformed(self, offset: int, count: int, width: int) -> InputError:
        return InputError(
            f"{self.place(offset)} has {count} cell{'s' * (count > 1)} where the table has {width}; "
            "remove it, or put double quotes around text that holds the delimiter or a line break."
        )
