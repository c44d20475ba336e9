"""Where the header and the data are in a grid of cells, be it a delimited file or a sheet."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from statistics import median_low

from likewise.errors import InputError
from likewise.readers.names import DETAIL_NAMES, LIKE_DATA, TEXT_NAMES, ends_in, fold, is_text_name

MOST_TITLE_ROWS = 30
NAME = re.compile(r"[^\W\d_][\w.\-/]{0,39}( [\w.\-/()]{1,20}){0,2}(?<!\.)")
# A number, a date or an identifier.
CODE = re.compile(r"(?=\D*\d)(\S{1,40}|[\d\W]{1,40}([AP]M)?)")
NUMBER = re.compile(r"[\d\W]+([eET][\d\W]+Z?|[AP]M)?")
NUMBERED_NAME = re.compile(r"[A-Za-z][a-z_]+ ?\d")
# An e-mail or web address, or a long number.
IDENTIFIER = re.compile(r"\w@\w|://|(?:\d\W{0,2}){7}")
# Chinese, Japanese and Thai have no spaces, so only its length tells a word from a sentence.
PLAIN_NAME = re.compile(
    r"(?:[^\W\d\u0e00-\u109f\u3040-\u9fff]|\.(?!$)){1,30}(?:_?\d{1,2})?(?: \(\d+\))?|\w{1,4}|column \d+|Unnamed: \d+"
)
RANDOM_LETTERS = re.compile(r"(?:[a-z][A-Z].*?){3}")
LABEL_NAMES = re.compile(
    "label|category|topic|intent|class|sentiment|rating|score|type|split|source|lang|language|status|target|emotion"
)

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
    possible_header: Row = ()
    """The first row, if it is only a guess that it is data."""


def find_layout(rows: Sequence[Row], name: str, has_header: bool | None) -> Layout:
    """`rows` are a table's first rows that are not blank, with their cells trimmed."""
    if not rows:
        return Layout(0, (), None)
    start = 0 if has_header is False else first_table_row(rows)
    first, below = rows[start], rows[start + 1 :]
    if has_header is None and is_header(first, below):
        if could_be_data(first, below):
            raise unclear_header(name)
        has_header = True
    width = max(map(used_width, rows[start:]))
    if has_header:
        return Layout(start + 1, unique_names(first[:width]), first)
    return Layout(start, unique_names([""] * width) if width > 1 else (), None, first if has_header is None else ())


def unclear_header(name: str) -> InputError:
    return InputError(f"The first row of {name} could be a header or data; say which with --header or --no-header.")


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
    if len(first) > 1:
        # Joined files repeat the header. Past one in another order, each column holds another's values.
        names = set(first)
        below = list(takewhile(lambda row: set(row) != names, (row for row in below if row != first)))
    columns = columns_below(first, below)
    if any(fold(cell) == "text" and is_prose(column) for cell, column in zip(first, columns, strict=True)):
        return True
    has_index = not first[0] and len(columns[0]) == len(below) and all(map(str.isdigit, columns[0]))
    evidence = (header_evidence(cell, column) for cell, column in zip(first, columns, strict=True) if cell)
    return sum(evidence) + 2 * has_index >= 2


def could_be_data(header: Row, below: Sequence[Row]) -> bool:
    """Names are shown to people who may not see rows, so what reads like a text needs a sure name beside it."""
    pairs = [pair for pair in zip(header, columns_below(header, below), strict=True) if pair[0]]
    if any(is_known_name(cell) and (LABEL_NAMES.fullmatch(fold(cell)) or not are_labels(each)) for cell, each in pairs):
        return False
    if any(LIKE_DATA.search(cell) for cell, _ in pairs):
        return True
    has_sure_name = not header[0] or any(
        header_evidence(cell, column) >= 4
        or (are_labels(column) and all(value[0].isupper() != cell[0].isupper() for value in column))
        for cell, column in pairs
    )
    return not has_sure_name and any(
        is_prose(column) and not (NAME.fullmatch(cell) and (" " not in cell or ends_in(TEXT_NAMES, cell)))
        for cell, column in pairs
    )


def could_be_row(name: str) -> bool:
    """Whether a name, seen without the rows below it, could be a cell of data: more than one word, or a code."""
    return not (is_known_name(name) or PLAIN_NAME.fullmatch(name)) or RANDOM_LETTERS.search(name) is not None


def is_known_name(cell: str) -> bool:
    is_short = NAME.fullmatch(cell) is not None and cell.count(" ") < 2 and not any(map(str.isdigit, cell))
    return is_short and any(ends_in(names, cell) for names in (TEXT_NAMES, DETAIL_NAMES, LABEL_NAMES))


def columns_below(first: Row, below: Sequence[Row]) -> list[list[str]]:
    return [[row[place] for row in below if place < len(row) and row[place]] for place in range(len(first))]


def are_labels(column: Sequence[str]) -> bool:
    return 1 < len(set(column)) <= min(10, len(column) / 4)


def is_prose(column: Sequence[str]) -> bool:
    return sum(" " in value and not NAME.fullmatch(value) for value in column) > len(column) / 2


def header_evidence(cell: str, column: Sequence[str]) -> int:
    """Positive if the cell looks like the column's name, negative if it looks like one of its values."""
    holds_labels = are_labels(column)
    if fold(cell) == "text" and column.count(cell) < 3:
        return 8
    # Above a few short labels, "question" may be one more of them.
    if is_text_name(cell) and column.count(cell) < 3 and not (holds_labels and all(map(NAME.fullmatch, column))):
        return 4
    if cell in column or IDENTIFIER.search(cell):
        return -4
    if column and sum(CODE.fullmatch(value) is not None for value in column) >= 0.9 * len(column):
        return 4 if names_codes(cell, column) else -4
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


def names_codes(cell: str, codes: Sequence[str]) -> bool:
    """`f1` is a name above numbers. Above codes with letters in them, it is one more code."""
    if cell[0].isdigit() or NUMBER.fullmatch(cell):
        return False
    if is_known_name(cell) or sum(NUMBER.fullmatch(code) is not None for code in codes) >= 0.9 * len(codes):
        return True
    is_alike = all(len(code) == len(cell) for code in codes) and (len(cell) > 7 or codes[0][:3] == cell[:3])
    is_plain = NUMBERED_NAME.fullmatch(cell) or not any(map(str.isdigit, cell))
    return bool(is_plain) and not is_alike and shape(cell) not in set(map(shape, codes))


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
