"""How a delimited file separates and quotes its cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Literal

from likewise.readers.layout import CODE, MOST_TITLE_ROWS, NAME, is_header, names_text
from likewise.readers.table import SAMPLE_ROWS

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
                    yield passed, self.unquote([passed]) or self.split(passed)
                if len(taken) == 1:
                    break
                line = taken[-1]
            else:
                yield line, self.split(line)

    def split(self, line: str) -> list[str]:
        return line.rstrip("\r\n").split(self.delimiter)

    def unquote(self, lines: Iterable[str]) -> list[str] | None:
        escape = "\\" if self.quoting == "backslash" else None
        try:
            return next(
                csv.reader(lines, delimiter=self.delimiter, escapechar=escape, skipinitialspace=True, strict=True)
            )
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
        return list(islice(filter(any, rows), SAMPLE_ROWS))


def noting(lines: Iterator[str], taken: list[str], longest: int) -> Iterator[str]:
    length = 0
    while length <= longest and (line := next(lines, None)) is not None:
        taken.append(line)
        length += len(line)
        yield line


def find_dialect(lines: Sequence[str], is_plain_text: bool, longest: int) -> Dialect:
    """`lines` are the file's first lines."""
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
    share = sum(len(row) == width for row in rows) / len(rows)
    headers = [row for row in rows[:MOST_TITLE_ROWS] if len(row) > 1 and names_text(row)]
    if is_regular and headers:
        return 2 + share
    if len(rows[0]) == 1 and names_text(rows[0]):
        return 0
    if is_plain_text and not (is_regular and dialect.delimiter == "\t"):
        return 0
    # In prose a space follows each comma.
    text = "".join(lines[:SAMPLE_ROWS])
    tight_count = len(re.findall(rf'{re.escape(dialect.delimiter)}(?! [^"])', text))
    is_tight = dialect.delimiter == "\t" or tight_count >= 0.5 * min(len(rows), len(lines))
    has_codes = any(all(CODE.fullmatch(row[end]) for row in rows[len(rows) // 4 + 1 :]) for end in (0, -1))
    if is_regular and (is_tight or has_codes or (len(rows[0]) == width and is_header(rows[0], rows[1:]))):
        return 1 + share
    # A header above ragged rows is still a table, whose first bad line is then reported.
    has_names = len(rows[0]) > 1 and all(NAME.fullmatch(cell) for cell in rows[0] if cell)
    is_split = sum(len(row) > 1 for row in rows) >= 0.9 * len(rows)
    return 0.5 if (is_tight and (has_names or headers or (is_split and has_codes))) or rows[0] in headers else 0


def with_quoting(dialect: Dialect, text: str) -> Dialect:
    """Writers that quote leave no stray quotation marks, so many of those mean that nothing was quoted."""
    edge = rf"{re.escape(dialect.delimiter)}\r\n"

    def survey(inside: str) -> tuple[list[str], int]:
        cell = re.compile(rf'(?<![^{edge}]) ?"((?:{inside})*+)"(?![^{edge}])')
        return cell.findall(text), cell.sub("", text).count('"')

    quoted, strays = survey('[^"]++|""')
    if '\\"' in text and survey(r'[^"\\]++|\\[\s\S]')[1] < strays - 1:
        return replace(dialect, quoting="backslash")
    if dialect.delimiter == "\t":
        is_unquoted = strays > 1 + 2 * sum('""' in cell or ("\n" in cell) != ("\t" in cell) for cell in quoted)
        is_unquoted = is_unquoted and strays > len(quoted) / 2
    else:
        is_unquoted = dialect.delimiter == ONE_COLUMN and strays > 2 * len(quoted) + 1
    return replace(dialect, quoting="none") if is_unquoted else dialect
