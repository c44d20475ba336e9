"""Every value that a table holds, chosen or not and however deeply nested, for the privacy checks."""

import json
import re
from array import array
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from typing import Any

from likewise.errors import InputError
from likewise.readers.cells import NULL_MARKS, is_missing, normalise, spell
from likewise.readers.chats import is_chat, parse_saved_chat
from likewise.readers.names import LIKE_DATA

FieldPath = tuple[str, ...]
"""A column's name and the keys below it. Lists add nothing, and a bare text has the empty path."""

ANY_KEY = "*"
NAME = re.compile(r"(?!(?:\D*\d){3})[\w.\-/()$#]+(?: [\w.\-/()$#]+){0,2}")
JSON_START = re.compile(r'\{\s*"|\[\s*["{]')
DEEP_NEST = re.compile(r"(?:[\[{][^\[\]{}]*+){64}")
NUMBERS = (int, float, Decimal)
MAX_DEPTH = 200
"""A bound on the recursion, far deeper than files may nest."""


@dataclass
class Contents:
    """`texts`, `row_numbers` and `fields` have an entry for each cell that is not empty, in the file's order."""

    texts: list[str] = field(default_factory=list, repr=False)
    row_numbers: array[int] = field(default_factory=lambda: array("q"), repr=False)
    fields: array[int] = field(default_factory=lambda: array("q"), repr=False)
    paths: dict[FieldPath, int] = field(default_factory=dict, repr=False)
    """The number of each field."""
    columns: Sequence[str] = ()
    """Those of the table's header, if it has one."""
    unread: Sequence[str] = ()
    """What else the file holds, in words."""
    characters: int = 0
    _shared: dict[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def of_texts(cls, texts: Sequence[str], row_numbers: Sequence[int]) -> Contents:
        return cls(list(texts), array("q", row_numbers), array("q", [0]) * len(texts), {(): 0})

    def add_row(self, number: int, row: object) -> None:
        if self.columns and isinstance(row, dict):
            for column, value in row.items():
                self._add(number, (column,), value)
        elif isinstance(row, list | tuple) and not is_chat(row):
            for place, value in enumerate(row, 1):
                self._add(number, (f"column {place}",), value)
        else:
            self._add(number, (), row)

    def _add(self, number: int, path: FieldPath, value: object, depth: int = 0) -> None:
        if isinstance(value, str):
            if value.startswith(("[", "{")) and (nested := _parsed(value)):
                self._add(number, path, nested, depth + 1)
            else:
                self._add_text(number, path, normalise(value))
        elif type(value) in NUMBERS:
            self._add_text(number, path, spell(value))
        elif isinstance(value, dict) and depth < MAX_DEPTH:
            for key, item in value.items():
                if not is_name(name := str(key)):
                    self._add_text(number, (*path, ANY_KEY), normalise(name))
                    name = ANY_KEY
                self._add(number, (*path, name), item, depth + 1)
        elif isinstance(value, list | tuple) and depth < MAX_DEPTH:
            for item in _items(value) or [None]:
                self._add(number, path, item, depth + 1)
        elif isinstance(value, dict | list | tuple):
            raise InputError(f"Row {number:,} nests its values more than {MAX_DEPTH} levels deep; flatten that row.")
        else:
            plain = plain_value(value)
            self._add(number, path, plain if isinstance(plain, list | tuple | dict) else spell(plain), depth + 1)

    def _add_text(self, number: int, path: FieldPath, text: str) -> None:
        field = self.paths.setdefault(path, len(self.paths))
        if text and text not in NULL_MARKS:
            self.characters += len(text)
            # One copy of each label, role and fixed turn.
            self.texts.append(self._shared.setdefault(text, text))
            self.row_numbers.append(number)
            self.fields.append(field)


@lru_cache(maxsize=4096)
def is_name(key: str) -> bool:
    """Whether a key or a header is safe to show. Rows can be keyed by a text, an address or an id."""
    return bool(NAME.fullmatch(key)) and not LIKE_DATA.search(key)


def _items(values: Sequence[object]) -> Sequence[object]:
    """A list of tokens is one text, and a vector holds none."""
    if all(isinstance(value, float) for value in values):
        return ()
    if all(isinstance(value, int | Decimal) or (isinstance(value, str) and " " not in value) for value in values):
        return [", ".join(map(str, values))]
    return values


def _parsed(text: str) -> object:
    """Tool calls and their results are JSON inside a string, whose escapes would hide their words."""
    if JSON_START.match(text) and not DEEP_NEST.search(text):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return parse_saved_chat(text)


def plain_value(value: Any) -> object:
    """A value of NumPy, pandas or Arrow as JSON could hold it. An image or a sound is None."""
    if hasattr(value, "tolist"):
        return plain_value(value.tolist())
    if isinstance(value, bytes):
        with suppress(UnicodeDecodeError):
            return value.decode()
        return None
    if isinstance(value, str | int | float | list | tuple | dict | None):
        return value
    return None if is_missing(value) else str(value)
