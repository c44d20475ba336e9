"""Which columns are read."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean

from likewise.errors import InputError
from likewise.readers.batches import REPLY, is_batch_output
from likewise.readers.cells import to_text
from likewise.readers.chats import is_chat
from likewise.readers.layout import CODE, unclear_header
from likewise.readers.names import DETAIL_NAMES, ends_in, fold, is_text_name, listed
from likewise.readers.table import FEWEST_ROWS, Table

# Two characters of Thai, Burmese, Japanese or Chinese, or else a run up to a space that starts with two letters.
ROUGH_WORD = re.compile(r"[\u0e00-\u109f\u3040-\u9fff]{2}|[^\W\d_]\S[^\s\u0e00-\u109f\u3040-\u9fff]*")
PROSE_WORDS = 3
DEEPEST_FIELD = 4
MIN_KEY_SIGHTINGS = 5


class Columns:
    """A table's columns, as its first rows show them. A nested field is a column too, named like `reply.text`."""

    def __init__(self, table: Table) -> None:
        self.table = table
        sample = table.sample()
        self.values: dict[str, list[object]] = {}
        for row in sample:
            for name, value in fields(row):
                self.values.setdefault(name, []).append(value)
        for name in table.columns:
            if not any(known.startswith(f"{name}.") for known in self.values):
                self.values.setdefault(name, [])
        self.names = self.without_texts({name: len(values) for name, values in self.values.items()})
        self.has_replies = is_batch_output(sample)
        if self.has_replies:
            self.names = [REPLY, *self.names]

    def without_texts(self, sightings: Mapping[str, int]) -> list[str]:
        """JSON rows may have their texts as keys. Those are no columns, and no message may list them."""
        return [
            name
            for name, count in sightings.items()
            if self.table.columns or count >= MIN_KEY_SIGHTINGS or is_text_name(name)
        ]

    def find_text(self, asked: str) -> str | None:
        """In batch output, any name but a plain field's means the reply, since it may be meant for the other side."""
        if self.has_replies:
            values = (value for name in matching(asked, list(self.values)) for value in self.values[name])
            if not any(isinstance(value, str) for value in values):
                return REPLY
        return self.find(asked)

    def find(self, asked: str) -> str | None:
        """None if the table names no columns, since the name may be meant for the other side."""
        if not asked.isdecimal() and matching(asked, self.table.possible_header):
            raise unclear_header(self.table.name)
        if not self.table.has_header or not self.values:
            return next((name for name in self.names if fold(name) in (fold(asked), fold(f"column {asked}"))), None)
        names = self.names
        matches = matching(asked, names)
        if not matches and asked.isdecimal() and 0 < int(asked) <= len(self.table.columns):
            return self.table.columns[int(asked) - 1]
        if not matches and not self.table.columns:
            # JSON rows may leave a field out, so it can first appear anywhere.
            sightings = Counter(name for row in self.table.rows(()) for name, _ in fields(row))
            names, matches = self.without_texts(sightings), matching(asked, list(sightings))
        if not matches:
            self.require_columns(names)
            raise InputError(f"{self.table.name} has no column {asked!r}; its columns are {listed(names)}.")
        return matches[0]

    def find_labels(self, asked: str, is_needed: bool) -> str | None:
        if not is_needed:
            return next(iter(matching(asked, self.names)), None)
        if (found := self.find(asked)) is None:
            raise InputError(
                f"{self.table.name} names no columns, so it has no labels in {asked!r}; add a header, or give the "
                "label column's position."
            )
        return found

    def obvious(self) -> str | None:
        """None if the rows are bare texts."""
        self.require_columns(self.names)
        plausible = self.plausible()
        if len(plausible) > 1:
            raise InputError(
                f"{self.table.name} has more than one column that could be the text ({listed(plausible)}); "
                "choose with --column."
            )
        if self.names and not plausible:
            raise InputError(
                f"{self.table.name} has no column of text among {listed(self.names)}; choose one with --column."
            )
        return plausible[0] if plausible else None

    def require_columns(self, names: Sequence[str]) -> None:
        if self.values and not names:
            raise InputError(
                f"The rows of {self.table.name} have no field in common; save at least {FEWEST_ROWS} rows, each like "
                '{"text": "..."}.'
            )

    def plausible(self) -> list[str]:
        if self.has_replies:
            return [REPLY]
        if len(self.names) < 2:
            return self.names
        if named_text := [name for name in self.names if re.fullmatch(r"text(\(\d+\))?", fold(name))]:
            return named_text
        texts = {name: sample_texts(values) for name, values in self.values.items()}
        words = {name: fmean([len(ROUGH_WORD.findall(text)) for text in texts[name]] or [0]) for name in self.names}
        content = [name for name in self.names if not ends_in(DETAIL_NAMES, name) or words[name] > 3 * PROSE_WORDS]
        varied = [name for name in content if len(set(texts[name])) > len(texts[name]) / 4]
        return (
            [name for name in content if is_text_name(name) or (name in varied and words[name] >= PROSE_WORDS)]
            or [name for name in self.names if words[name] >= PROSE_WORDS]
            or [name for name in varied if words[name] >= 0.5 and not all(map(CODE.fullmatch, texts[name]))]
        )


def sample_texts(values: Iterable[object]) -> list[str]:
    """Of a list, one item: that tells paragraphs from tags and tokens."""
    items = (value[0] if isinstance(value, list) and value and not is_chat(value) else value for value in values)
    texts = (to_text(item)[:200] for item in items if not isinstance(item, list | dict | bytes) or is_chat(item))
    return list(filter(None, texts))


def matching(asked: str, names: Sequence[str]) -> list[str]:
    return [asked] if asked in names else [name for name in names if fold(name) == fold(asked)]


def fields(row: object, prefix: str = "", depth: int = 1) -> Iterator[tuple[str, object]]:
    if isinstance(row, dict):
        for key, value in row.items():
            if isinstance(value, dict) and value and depth < DEEPEST_FIELD:
                yield from fields(value, f"{prefix}{key}.", depth + 1)
            else:
                yield f"{prefix}{key}", value
    elif isinstance(row, list | tuple) and not is_chat(row):
        yield from ((f"column {place}", value) for place, value in enumerate(row, 1))


def cell(row: object, column: str | None) -> object:
    if isinstance(row, dict) and column in row:
        return row[column]
    if column is None or not isinstance(row, dict | list | tuple) or is_chat(row):
        return row
    # The field is nested, absent, or spelled another way in this row.
    wanted = fold(column)
    return next((value for name, value in fields(row) if fold(name) == wanted), None)
