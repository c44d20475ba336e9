"""What a file holds, from its first rows: enough to choose columns, and to refuse it before it is scored."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from threading import BoundedSemaphore

from likewise.readers.batches import REPLY, reply_of
from likewise.readers.cells import Chat, normalise, to_text
from likewise.readers.columns import Columns, fields, matching
from likewise.readers.formats import is_plain_text
from likewise.readers.hints import NO_HINTS, Hints
from likewise.readers.isolation import run_apart
from likewise.readers.names import fold
from likewise.readers.reading import require_enough_rows
from likewise.readers.shapes import is_optional
from likewise.readers.sources import File, Source, open_table
from likewise.readers.table import FEWEST_ROWS
from likewise.settings import Settings

# Someone is waiting, so counting stops at whichever comes first.
MAX_ROWS, MAX_CELLS, MAX_CHARACTERS = 100_000, 500_000, 20_000_000
AT_ONCE = BoundedSemaphore(3)
BARE = ""
"""Stands for the column of rows that are bare texts."""


@dataclass(frozen=True)
class Preview:
    name: str
    columns: list[str]
    plausible: list[str]
    """The columns that could be the text."""
    row_count: int
    is_whole: bool
    """If not, the file has more rows than were counted."""
    usable: Mapping[str, int]
    """Each column's rows of text, counted as far as the fewest that can be scored."""
    chats: frozenset[str]
    """The columns that hold chats."""
    role: str | None
    shape: list[str] = field(default_factory=list)
    """The columns that are scored together, if the rows are of a well-known kind."""

    @property
    def text_column(self) -> str | None:
        """None if there are no columns, or if no single one is obviously the text."""
        return self.plausible[0] if len(self.plausible) == 1 else None

    def named(self, asked: str) -> str:
        """The column's own spelling, or empty if there is none of that name."""
        return next(iter(matching(asked, self.columns)), "") if asked else ""

    def find(self, asked: str) -> str:
        """By name, or else by position."""
        places = {str(place): name for place, name in enumerate(self.columns, 1)}
        return self.named(asked) or places.get(asked, "")

    def require_rows(self, column: str | None = None) -> None:
        """In this column, or else in any."""
        if self.is_whole:
            usable = max(self.usable.values()) if column is None else self.usable[column]
            require_enough_rows(self.name, column, self.row_count, usable, self.role)


def preview(source: Source, settings: Settings, hints: Hints = NO_HINTS, role: str | None = None) -> Preview:
    """Safe for a server to call on any file. One that is too costly to look at shows no columns."""
    with AT_ONCE:
        if not isinstance(source, File) or is_plain_text(source.name, source.stream):
            return look_at(source, settings, hints, role)
        found = run_apart(look_at, source, settings, hints, role)
    return found or Preview(normalise(source.name), [], [], 0, False, {}, frozenset(), role)


def look_at(source: Source, settings: Settings, hints: Hints, role: str | None) -> Preview:
    key = cache(fold)
    usable: Counter[str] = Counter()
    chats, row_count, cell_count, characters, is_whole = set(), 0, 0, 0, True
    with open_table(source, "the data", settings, hints) as table:
        found = Columns(table)
        found.require_columns(found.names)
        for row in table.rows():
            if row_count >= MAX_ROWS or cell_count > MAX_CELLS or characters > MAX_CHARACTERS:
                is_whole = False
                break
            row_count += 1
            for name, value in _cells(row, found):
                cell_count += 1
                characters += len(value if isinstance(value, str) else str(value))
                if usable[key(name)] < FEWEST_ROWS:
                    text = to_text(value, role)
                    usable[key(name)] += bool(text)
                    chats |= {key(name)} if isinstance(text, Chat) else set()
        columns = list(filter(None, map(normalise, found.names)))
        return Preview(
            name=table.name,
            columns=columns,
            plausible=list(filter(None, map(normalise, found.plausible()))),
            row_count=row_count,
            is_whole=is_whole,
            # A bare text is read as the text of whichever column is chosen.
            usable={name: usable[key(name)] + usable[BARE] for name in columns} or {BARE: usable.total()},
            chats=frozenset(name for name in columns or [BARE] if {key(name), BARE} & chats),
            role=role,
            shape=[
                normalise(each) for each in found.shape() if usable[key(each)] >= FEWEST_ROWS or not is_optional(each)
            ],
        )


def _cells(row: object, found: Columns) -> Iterator[tuple[str, object]]:
    if found.has_replies:
        yield REPLY, reply_of(row)
    named = list(fields(row))
    yield from ((name or "unnamed", value) for name, value in named) if named else [(BARE, row)]
