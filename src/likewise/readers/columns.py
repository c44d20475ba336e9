"""Which columns are read."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from statistics import fmean

from likewise.errors import InputError
from likewise.readers.batches import REPLY, could_be_request, has_outcome
from likewise.readers.cells import to_text
from likewise.readers.chats import is_chat
from likewise.readers.layout import CODE, unclear_header
from likewise.readers.names import DETAIL_NAMES, ends_in, fold, is_text_name, listed
from likewise.readers.shapes import known_shape
from likewise.readers.table import FEWEST_ROWS, SAMPLE_ROWS, Table
from likewise.readers.weights import MAX_COLUMNS, SAMPLE_WEIGHT, VALUE_WEIGHT, check_width

# Two characters of Thai, Burmese, Japanese or Chinese, or else a run up to a space that starts with two letters.
ROUGH_WORD = re.compile(r"[\u0e00-\u109f\u3040-\u9fff]{2}|[^\W\d_]\S[^\s\u0e00-\u109f\u3040-\u9fff]*")
PROSE_WORDS = 3
DEEPEST_FIELD = 4
MIN_KEY_SIGHTINGS = 5


class Columns:
    """A table's columns, as its first rows show them. A nested field is a column too, named like `reply.text`."""

    def __init__(self, table: Table) -> None:
        check_width(table.name, len(table.columns))
        self.table = table
        self.texts: dict[str, list[str]] = {}
        """The start of each field's texts. Whole rows are not kept, since they may be large."""
        self.sightings = Counter[str]()
        self.with_strings: set[str] = set()
        self.rows_noted = 0
        weight, are_requests, has_outcomes = 0, True, False
        for row in table.sample():
            self.rows_noted += 1
            weight += self.note(fields(row))
            are_requests = are_requests and could_be_request(row)
            has_outcomes = has_outcomes or (are_requests and has_outcome(row))
            if weight > SAMPLE_WEIGHT and self.rows_noted >= FEWEST_ROWS:
                break
        self.has_replies = are_requests and has_outcomes
        self.name_columns()

    def note(self, row: Iterable[tuple[str, object]]) -> int:
        """Returns roughly what the row weighs."""
        weight = 0
        for name, value in islice(row, MAX_COLUMNS):
            weight += VALUE_WEIGHT * (len(value) + 1 if isinstance(value, list) else 1)
            self.sightings[name] += 1
            texts = self.texts.setdefault(name, [])
            if isinstance(value, str):
                self.with_strings.add(name)
                weight += len(value)
            if len(self.texts) <= MAX_COLUMNS and (text := sample_text(value)):
                texts.append(text)
        return weight

    def name_columns(self) -> None:
        own = set(self.table.columns)
        for name in (*self.table.nested_columns, *self.table.columns):
            self.texts.setdefault(name, [])
        parents = {name[: dot.start()] for name in self.texts if name not in own for dot in re.finditer(r"\.", name)}
        leaves = {name: self.sightings[name] for name, texts in self.texts.items() if texts or name not in parents}
        self.names = [REPLY] * self.has_replies + self.without_texts(leaves)
        self.own_names = set(self.names)
        self.by_fold = {fold(name): name for name in reversed(self.names)}

    def look_further(self) -> None:
        """For fields that are null or absent in the first rows."""
        blank = [name for name, texts in self.texts.items() if not texts]
        known = {name.partition(".")[0] for name in self.texts} - {name.partition(".")[0] for name in blank}
        for row in islice(self.table.rows(), self.rows_noted, None):
            if isinstance(row, dict):
                late = (pair for pair in fields(row) if pair[0] not in known and pair[1] is not None)
                self.note(pair for pair in late if len(self.texts.get(pair[0], ())) < SAMPLE_ROWS)
        self.name_columns()

    def without_texts(self, sightings: Mapping[str, int]) -> list[str]:
        """JSON rows may have their texts as keys. Those are no columns, and no message may list them."""
        return [
            name
            for name, count in sightings.items()
            if self.table.columns or count >= MIN_KEY_SIGHTINGS or is_text_name(name)
        ]

    def named(self, asked: str) -> str | None:
        return asked if asked in self.own_names else self.by_fold.get(fold(asked))

    def find_text(self, asked: str) -> str | None:
        """In batch output, any name but a plain field's means the reply, since it may be meant for the other side."""
        if self.has_replies and self.named(asked) not in self.with_strings:
            return REPLY
        return self.find(asked)

    def find(self, asked: str) -> str | None:
        """None if the table names no columns, since the name may be meant for the other side."""
        if not asked.isdecimal() and matching(asked, self.table.possible_header):
            raise unclear_header(self.table.name)
        if not self.table.has_header or not self.texts:
            return self.named(asked) or self.named(f"column {asked}")
        if (found := self.named(asked)) is not None:
            return found
        if asked.isdecimal() and 0 < int(asked) <= len(self.table.columns):
            return self.table.columns[int(asked) - 1]
        # A field may first appear anywhere: JSON rows can leave it out, and what holds it can be null.
        if not self.table.columns or "." in asked:
            self.look_further()
        if matches := matching(asked, self.names if self.table.columns else list(self.texts)):
            return matches[0]
        self.require_columns(self.names)
        raise InputError(f"{self.table.name} has no column {asked!r}; its columns are {listed(self.names)}.")

    def find_labels(self, asked: str, is_needed: bool) -> str | None:
        if not is_needed:
            return self.named(asked)
        if (found := self.find(asked)) is None:
            raise InputError(
                f"{self.table.name} names no columns, so it has no labels in {asked!r}; add a header, or give the "
                "label column's position."
            )
        return found

    def shape(self) -> list[str]:
        """Empty unless the rows are of a well-known kind. A column named `text` beside them is the text."""
        return [] if self.has_replies or self.named("text") else known_shape(self.named)

    def obvious(self) -> str | None:
        """None if the rows are bare texts."""
        self.require_columns(self.names)
        plausible = self.plausible()
        if self.names and not self.has_replies and not any(self.texts[name] for name in plausible):
            self.look_further()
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
        if self.texts and not names:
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
        texts = self.texts
        words = {name: fmean([len(ROUGH_WORD.findall(text)) for text in texts[name]] or [0]) for name in self.names}
        content = [name for name in self.names if not ends_in(DETAIL_NAMES, name) or words[name] > 3 * PROSE_WORDS]
        varied = dict.fromkeys(name for name in content if len(set(texts[name])) > len(texts[name]) / 4)
        return (
            [name for name in content if is_text_name(name) or (name in varied and words[name] >= PROSE_WORDS)]
            or [name for name in self.names if words[name] >= PROSE_WORDS]
            or [name for name in varied if words[name] >= 0.5 and not all(map(CODE.fullmatch, texts[name]))]
        )


def sample_text(value: object) -> str:
    """Of a list, one item: that tells paragraphs from tags and tokens."""
    item = value[0] if isinstance(value, list) and value and not is_chat(value) else value
    return to_text(item)[:200] if not isinstance(item, list | dict | bytes) or is_chat(item) else ""


def matching(asked: str, names: Sequence[str]) -> list[str]:
    wanted = fold(asked)
    return [asked] if asked in names else [name for name in names if fold(name) == wanted]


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
