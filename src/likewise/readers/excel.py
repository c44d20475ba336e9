"""Excel workbooks (.xlsx)."""

import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Container, Iterator
from contextlib import contextmanager
from itertools import chain, islice, repeat, zip_longest
from typing import Any, BinaryIO

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils.escape import unescape

from likewise.errors import InputError
from likewise.readers.cells import NULL_MARKS, to_text
from likewise.readers.dialect import weigh_cells
from likewise.readers.joins import LaterHeaders, other_columns
from likewise.readers.layout import find_layout
from likewise.readers.names import listed
from likewise.readers.table import FEWEST_ROWS, SAMPLE_ROWS, FileTable, longest_record, past_limit
from likewise.readers.text import CHUNK
from likewise.readers.weights import VALUE_WEIGHT, light_sample
from likewise.settings import Settings

FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
ROWS_IN_A_SHEET = 2**20
# openpyxl has no error of its own for a file that it cannot make sense of.
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError),
    *(ArithmeticError, AttributeError, LookupError, TypeError, ValueError),
)


class ExcelTable(FileTable):
    suffixes = (".xlsx",)

    def __init__(
        self, name: str, stream: BinaryIO, settings: Settings, has_header: bool | None, allowance: int
    ) -> None:
        super().__init__(name, settings)
        self.allowance = allowance
        with self.reading():
            has_formulas = self.inspect_archive(stream)
            self.book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
            self.formulas = openpyxl.load_workbook(stream, read_only=True, keep_links=False) if has_formulas else None
        self.sheet, first_rows = self.choose_sheet()
        self.margin = min((next(place for place, cell in enumerate(row) if cell) for row in first_rows), default=0)
        width = max(map(len, first_rows), default=0)
        grid = [[*row, *[""] * (width - len(row))][self.margin :] for row in first_rows]
        self.layout = find_layout(grid, name, has_header)
        self.later_headers = LaterHeaders(self.layout, grid)
        self.possible_header = self.layout.possible_header
        self.columns = self.layout.columns
        self.has_header = self.layout.header is not None
        self.unread = ["its other sheets"] if len(self.book.worksheets) > 1 else []

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            # openpyxl warns of each style and extension that it passes over. None of them holds text.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                yield
        except DAMAGE:
            raise InputError(
                f"{self.name} is a zip archive but not a readable Excel workbook; unzip it, or save it as .xlsx or CSV."
            ) from None

    def inspect_archive(self, stream: BinaryIO) -> bool:
        """Check the limits before openpyxl holds all strings in memory, and tell whether there are formulas."""
        has_formulas, weight = False, 0
        with zipfile.ZipFile(stream) as archive:
            if sum(part.file_size for part in archive.infolist()) > self.settings.max_file_bytes:
                raise past_limit(self.name, "max_file_bytes", self.settings)
            for name in filter(lambda name: name.endswith(".xml"), archive.namelist()):
                unbroken = strings = 0
                with archive.open(name) as part:
                    while chunk := part.read(CHUNK):
                        has_formulas = has_formulas or FORMULA.search(chunk) is not None
                        weight += len(chunk) + VALUE_WEIGHT * chunk.count(b"<")
                        self.check_weight(weight)
                        unbroken = 0 if b"<" in chunk else unbroken + len(chunk)
                        if unbroken > longest_record(self.settings):
                            raise past_limit(f"A cell of {self.name}", "max_row_characters", self.settings)
                        strings += chunk.count(b"<si>")
                        if strings > max(self.settings.max_rows, 10 * ROWS_IN_A_SHEET):
                            raise past_limit(self.name, "max_rows", self.settings)
        return has_formulas

    def check_weight(self, weight: int) -> None:
        if weight > self.allowance:
            raise past_limit(self.name, "max_expansion", self.settings)

    def choose_sheet(self) -> tuple[Any, list[list[str]]]:
        starts = {}
        for sheet in self.book.worksheets:
            if sheet.sheet_state == "visible":
                rows = ([to_text(value) for value, _ in row] for row in self.cells(sheet))
                starts[sheet] = list(light_sample(islice(filter(any, rows), SAMPLE_ROWS), weigh_cells))
        long = [sheet for sheet, rows in starts.items() if len(rows) >= FEWEST_ROWS]
        prose = [sheet for sheet in long if sum(max(map(len, row)) > 20 for row in starts[sheet]) >= FEWEST_ROWS / 2]
        if len(plausible := prose or long) > 1:
            raise InputError(
                f"{self.name} has more than one sheet that could hold the text "
                f"({listed(sheet.title for sheet in plausible)}); hide the others, or save the one as its own file."
            )
        if not starts:
            raise InputError(f"{self.name} has no visible sheet; unhide the one with the text.")
        sheet = max(plausible or starts, key=lambda sheet: len(starts[sheet]))
        return sheet, starts[sheet]

    def cells(self, sheet: Any) -> Iterator[list[tuple[object, Any]]]:
        """Each row's values, each with its cell. A formula that was never computed is text that began with `=`."""
        twin = self.formulas[sheet.title] if self.formulas else sheet
        read_what_is_there(sheet)
        read_what_is_there(twin)
        pairs = zip(sheet.rows, twin.rows, strict=True) if self.formulas else ((row, row) for row in sheet.rows)
        rows, weight = islice(pairs, ROWS_IN_A_SHEET), 0
        while True:
            with self.reading():
                batch = list(islice(rows, SAMPLE_ROWS))
            if not batch:
                return
            for row, typed_row in batch:
                weight += VALUE_WEIGHT * len(typed_row)
                self.check_weight(weight)
                yield [
                    (typed.value if cell.value is None and cell.data_type == "n" else cell.value, cell)
                    for cell, typed in zip_longest(row, typed_row, fillvalue=EMPTY_CELL)
                ]

    def numbered_rows(self) -> Iterator[tuple[int, object]]:
        """The rows of data, each with its place in the sheet."""
        above = self.layout.rows_above_data
        columns, previous = self.columns, None
        for place, row in enumerate(self.cells(self.sheet)):
            values = [unescape(value) if isinstance(value, str) else value for value, _ in row[self.margin :]]
            texts = list(map(to_text, values))
            if not any(texts) and NULL_MARKS.isdisjoint(values):
                continue
            if above:
                above -= 1
            elif (order := self.later_headers.columns_from(texts)) is not None:
                if not order:
                    raise other_columns(f"Row {place + 1:,} of {self.name}")
                columns = order
            else:
                # A single column has no other way to show a missing value than an empty row.
                if len(self.columns) < 2 and previous is not None:
                    yield from ((gap, None) for gap in range(previous + 1, place))
                yield place, dict(zip(columns, chain(values, repeat(None)), strict=False)) if columns else values[0]
            previous = place

    def check_size(self) -> None:
        if self.settings.max_rows < ROWS_IN_A_SHEET:
            self.check_row_count(sum(1 for _ in islice(self.numbered_rows(), self.settings.max_rows + 1)))

    def rows(self) -> Iterator[object]:
        return (row for _, row in self.numbered_rows())

    def copy_without(self, row_numbers: Container[int], output: BinaryIO) -> None:
        """Values and number formats are copied. Formulas become their values, since their rows move."""
        dropped = {place for number, (place, _) in enumerate(self.numbered_rows(), 1) if number in row_numbers}
        book = openpyxl.Workbook(write_only=True)
        for sheet in self.book.worksheets:
            copy = book.create_sheet(sheet.title)
            copy.sheet_state = sheet.sheet_state
            for place, row in enumerate(self.cells(sheet)):
                if sheet is not self.sheet or place not in dropped:
                    copy.append([copied_cell(copy, value, cell) for value, cell in row])
        book.active = self.book.worksheets.index(self.sheet)
        # The output may be a compressed stream, in which a zip file cannot go back to finish its headers.
        book.save(whole := io.BytesIO())
        output.write(whole.getbuffer())


def read_what_is_there(sheet: Any) -> None:
    """openpyxl stops at the size that a sheet states, which may be wrong, and pads a row up to its last styled cell."""

    def get_row(cells: list[dict[str, Any]], *bounds: Any) -> Any:
        filled = [cell for cell in cells if cell["value"] is not None or cell["data_type"] != "n"]
        return type(sheet)._get_row(sheet, filled, *bounds)

    sheet.reset_dimensions()
    sheet._get_row = get_row


def copied_cell(sheet: Any, value: object, original: Any) -> Any:
    if value is None:
        return None
    cell = WriteOnlyCell(sheet, value)
    cell.number_format = original.number_format or "General"
    if isinstance(value, str) and original.data_type != "e":
        cell.data_type = "s"
    return cell
