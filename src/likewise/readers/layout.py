"""Where the header and the data are in a grid of cells, be it a delimited file or a sheet."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from statistics import median_low

from likewise.readers.names import DETAIL_NAMES, TEXT_NAMES, ends_in, fold, is_text_name

MOST_TITLE_ROWS = 30
NAME = re.compile(r"[^\W\d_][\w.\-/]{0,39}( [\w.\-/()]{1,20}){0,2}(?<!\.)")
# A number, a date or an identifier.
CODE = re.compile(r"(?=\D*\d)(\S{1,40}|[\d\W]{1,40}([AP]M)?)")

QUESTION_MARKS = ("?", "？", "؟")
SENTENCE_ENDS = (".", "!", "。", "！", *QUESTION_MARKS)

Row = Sequence[str]


@dataclass(frozen=True)
class Layout:
    rows_above_data: int
    """Titles and the header, not counting blank rows."""
    columns: Sequence[str]
    """Empty for a single column without a header."""
    header: Row | None


def find_layout(rows: Sequence[Row]) -> Layout:
    """`rows` are a table's first rows that are not blank, with their cells trimmed."""
    if not rows:
        return Layout(0, (), None)
    start = first_table_row(rows)
    first, below = rows[start], rows[start + 1 :]
    if is_header(first, below):
        width = min(len(first), max(map(used_width, rows[start:])))
        return Layout(start + 1, unique_names(first[:width]), first)
    width = max(map(used_width, rows[start:]))
    return Layout(start, unique_names([""] * width) if width > 1 else (), None)


def first_table_row(rows: Sequence[Row]) -> int:
    """Titles fill fewer cells than the table below them, or stand above a header that is beyond doubt."""
    filled = [sum(map(bool, row)) for row in rows]
    usual = median_low(filled[len(filled) // 2 :])
    top = range(min(len(rows), MOST_TITLE_ROWS))
    if usual == 1 and filled[0] == 1:
        titles = takewhile(lambda index: not "".join(rows[index]).endswith(SENTENCE_ENDS), top[:5])
        return next((index for index in titles if names_text(rows[index]) and rows.count(rows[index]) == 1), 0)
    full = next((index for index in top if filled[index] + (not rows[index][0]) >= usual), 0)
    # A title with a delimiter in it can look full, so the header may be a little further down.
    for index in top[: full + 5]:
        row = rows[index]
        if names_text(row) and (filled[index] > 1 or not row[0]) and is_header(row, rows[index + 1 :]):
            return index
    # Without a header, a first row with an empty cell is data all the same.
    return full if is_header(rows[full], rows[full + 1 :]) or all(count == 1 for count in filled[:full]) else 0


def names_text(row: Row) -> bool:
    return any(map(is_text_name, row)) and not any(len(cell) > 60 or cell.isdigit() for cell in row)


def is_header(first: Row, below: Sequence[Row]) -> bool:
    """In doubt the row is data: as a header it would be lost, and its text would be shown as column names."""
    if [cell for cell in first if cell] == [str(number) for number in range(sum(map(bool, first)))]:
        return True  # pandas numbers the columns of a frame that has no names.
    below = [row for row in below if row != first or len(first) == 1]
    columns = [[row[place] for row in below if place < len(row) and row[place]] for place in range(len(first))]
    has_index = not first[0] and len(columns[0]) == len(below) and all(map(str.isdigit, columns[0]))
    evidence = (header_evidence(cell, column) for cell, column in zip(first, columns, strict=True) if cell)
    return sum(evidence) + 2 * has_index >= 2


def header_evidence(cell: str, column: Sequence[str]) -> int:
    """Positive if the cell looks like the column's name, negative if it looks like one of its values."""
    holds_labels = 1 < len(set(column)) <= min(10, len(column) / 4)
    if fold(cell) == "text" and column.count(cell) < 3:
        return 8
    # Above a few short labels, "question" may be one more of them.
    if is_text_name(cell) and column.count(cell) < 3 and not (holds_labels and all(map(NAME.fullmatch, column))):
        return 4
    if cell in column:
        return -4
    if column and sum(CODE.fullmatch(value) is not None for value in column) >= 0.9 * len(column):
        return 4 if shape(cell) not in set(map(shape, column)) and not cell[0].isdigit() else -4
    if holds_labels:
        return 2  # It is not one of the few labels below it.
    if cell.endswith(QUESTION_MARKS) and sum(value.endswith(QUESTION_MARKS) for value in column) < len(column) // 20:
        return 1  # A survey's question, above its answers.
    if not NAME.fullmatch(cell):
        return -2
    names = (value for value in column if NAME.fullmatch(value) and value.isascii() == cell.isascii())
    alike = sum(len(value) <= 2 * len(cell) and value.count(" ") <= cell.count(" ") for value in names)
    stands_out = 0 if alike > max(1, 0.02 * len(column)) else 1 if " " in cell else 2
    is_identifier = "_" in cell and not any("_" in value and " " not in value for value in column)
    return stands_out + 2 * is_identifier + (ends_in(TEXT_NAMES, cell) or ends_in(DETAIL_NAMES, cell))


def shape(value: str) -> str:
    return re.sub(r"[\da-f]*\d[\da-f]*", "0", value[:100])


def used_width(row: Row) -> int:
    return next((place for place in range(len(row), 0, -1) if row[place - 1]), 0)


def unique_names(header: Iterable[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for place, cell in enumerate(header, 1):
        name = cell or f"column {place}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names
