"""How a delimited file separates and quotes its cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, islice
from typing import Literal

from likewise.readers.layout import CODE, MOST_TITLE_ROWS, NAME, is_header, names_text
from likewise.readers.table import FEWEST_ROWS, SAMPLE_ROWS
from likewise.readers.weights import MAX_COLUMNS, VALUE_WEIGHT, light_sample

DELIMITERS = "\t;,|"
# Decoded text never holds a lone surrogate, so nothing is split at this.
ONE_COLUMN = "\ud800"


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quoting: Literal["doubled", "backslash", "none"] = "doubled"

    def records(self, lines: Iterable[str], longest: int) -> Iterator[tuple[str, list[str]]]:
        """Each record as saved, and its cells. A quotation mark that opens no well-formed cell is plain text."""
        if csv.field_size_limit() < longest:
            csv.field_size_limit(longest)
        lines = iter(lines)
        has_quotes = self.quoting != "none"
        for line in lines:
            while has_quotes and '"' in line:
                taken = [line]
                cells = self.unquote(chain([line], noting(lines, taken, longest)))
                if cells is not None and not (len(taken) > 1 and self.are_whole_rows(taken, len(cells))):
                    yield "".join(taken), cells
                    break
                # Only the last line gets another try at spanning lines, which keeps the time linear.
                for passed in taken[:-1] or taken:
                    yield passed, self.unquote([passed]) or self.unquote([self.tightened(passed)]) or self.split(passed)
                if len(taken) == 1:
                    break
                line = taken[-1]
            else:
                yield line, self.split(line)

    def tightened(self, line: str) -> str:
        """Without the spaces that people type after a closing quotation mark."""
        if self.delimiter in ("\t", ONE_COLUMN):
            return line
        return re.sub(rf'" +(?={re.escape(self.delimiter)}|\r?$)', '"', line)

    def split(self, line: str) -> list[str]:
        return line.rstrip("\r\n").split(self.delimiter)

    def strict_records(self, lines: Iterable[str]) -> Iterator[list[str]]:
        """Quicker than `records`, but raises csv.Error at a stray quotation mark."""
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_NONE if self.quoting == "none" else csv.QUOTE_MINIMAL,
            escapechar="\\" if self.quoting == "backslash" else None,
            skipinitialspace=True,
            strict=True,
        )

    def unquote(self, lines: Iterable[str]) -> list[str] | None:
        try:
            return next(self.strict_records(lines))
        except csv.Error:
            return None

    def are_whole_rows(self, lines: Sequence[str], width: int) -> bool:
        """Two stray quotation marks in a TSV can pass for one cell that swallows the rows between them."""
        rows = [self.split(line) for line in lines if line.strip()]
        if self.delimiter != "\t" or any(len(row) != width for row in rows):
            return False
        columns = zip(*rows, strict=True)
        return any(
            all(map(kind.fullmatch, column)) for column in columns for kind in (CODE, NAME) if '"' not in column[0]
        )

    def first_rows(self, lines: Iterable[str], longest: int) -> list[list[str]]:
        rows = ([cell.strip() for cell in cells] for _, cells in self.records(lines, longest))
        return list(light_sample(islice(filter(any, rows), SAMPLE_ROWS), weigh_cells))


def weigh_cells(cells: Sequence[str]) -> int:
    return sum(map(len, cells)) + VALUE_WEIGHT * len(cells)


def noting(lines: Iterator[str], taken: list[str], longest: int) -> Iterator[str]:
    length = 0
    while length <= longest and (line := next(lines, None)) is not None:
        taken.append(line)
        length += len(line)
        yield line


def find_dialect(lines: Sequence[str], is_plain_text: bool, longest: int) -> Dialect:
    """`lines` are the file's first lines."""
    # They may stop inside a quoted cell, whose lines would pass for rows.
    quote_counts = accumulate(line.count('"') for line in lines)
    row_ends = [end for end, count in enumerate(quote_counts, 1) if count % 2 == 0]
    if len(row_ends) >= FEWEST_ROWS:
        lines = lines[: row_ends[-1]]
    text = "".join(lines)
    dialects = [with_quoting(Dialect(delimiter), text) for delimiter in DELIMITERS if delimiter in text]
    fits = {dialect: fit(dialect, lines, is_plain_text, longest) for dialect in dialects}
    if any(fits.values()):
        return max(fits, key=fits.__getitem__)
    return Dialect(ONE_COLUMN, "none") if is_plain_text else with_quoting(Dialect(ONE_COLUMN), text)


def fit(dialect: Dialect, lines: Sequence[str], is_plain_text: bool, longest: int) -> float:
    """Zero if the delimiter is only punctuation. Otherwise, higher the more of the file it explains."""
    rows = dialect.first_rows(lines, longest)
    if not rows:
        return 0
    width, count = Counter(map(len, rows[len(rows) // 4 :])).most_common(1)[0]
    is_regular = width > 1 and count >= 0.8 * len(rows[len(rows) // 4 :])
    if is_regular and width > MAX_COLUMNS and not is_plain_text:
        return 1  # It will be refused, with no time spent on its header.
    share = sum(len(row) == width for row in rows) / len(rows)
    headers = [row for row in rows[:MOST_TITLE_ROWS] if len(row) > 1 and names_text(row)]
    if is_regular and headers:
        return 2 + share
    if is_plain_text and not (is_regular and dialect.delimiter == "\t"):
        return 0
    record_count = sum(bool(saved.strip()) for saved, _ in dialect.records(lines, longest))
    # In prose a space follows each comma.
    tight = re.compile(rf'{re.escape(dialect.delimiter)}(?! [^"])')
    is_tight = dialect.delimiter == "\t" or sum(tight.search(line) is not None for line in lines) >= record_count / 2
    first = next(index for index, row in enumerate(rows) if len(row) == width)
    has_header = is_regular and is_header(rows[first], rows[first + 1 :])
    # A lone "Reviews" on the first line names the only column, unless it is a title above a real header.
    if len(rows[0]) == 1 and names_text(rows[0]) and not (has_header and is_tight):
        return 0
    has_codes = any(all(CODE.fullmatch(row[end]) for row in rows[len(rows) // 4 + 1 :]) for end in (0, -1))
    is_lone_name = len(rows[0]) == 1 and " " not in rows[0][0] and NAME.fullmatch(rows[0][0])
    if is_lone_name and first == 1 and dialect.delimiter == "," and not (has_header or has_codes):
        return 0
    if is_regular and (is_tight or has_codes or (has_header and first == 0)):
        return 1 + share
    # A header above ragged rows is still a table, whose first bad line is then reported.
    has_names = len(rows[0]) > 1 and all(NAME.fullmatch(cell) for cell in rows[0] if cell)
    is_split = sum(len(row) > 1 for row in rows) >= 0.9 * len(rows)
    return 0.5 if (is_tight and (has_names or headers or (is_split and has_codes))) or rows[0] in headers else 0


def with_quoting(dialect: Dialect, text: str) -> Dialect:
    """Writers that quote leave no stray quotation marks, so many of those mean that nothing was quoted."""
    edge = rf"{re.escape(dialect.delimiter)}\r\n"

    def survey(inside: str) -> tuple[list[str], int]:
        cell = re.compile(rf'(?<![^{edge}]) ?"((?>(?:{inside})*))"(?![^{edge}])')
        return cell.findall(text), cell.sub("", text).count('"')

    quoted, strays = survey('[^"]++|""')
    if '\\"' in text and survey(r'[^"\\]++|\\[\s\S]')[1] < strays - 1:
        return replace(dialect, quoting="backslash")
    if dialect.delimiter not in ("\t", ONE_COLUMN):
        return dialect
    # Nor do they quote a few cells that have no need of it.
    marks = "".join(mark for mark in ",;" if text.count(mark) == sum(cell.count(mark) for cell in quoted))
    needed = [cell for cell in quoted if not cell or re.search(rf'["\r\n\t{marks}]|^\s|\s$', cell)]
    are_quotations = not needed and 0 < len(quoted) < text.count("\n") / 4
    is_unquoted = are_quotations or strays > 1 + 2 * len(needed) + len(quoted) / 2
    return replace(dialect, quoting="none") if is_unquoted else dialect
