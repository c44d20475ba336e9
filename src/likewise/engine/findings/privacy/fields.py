"""Which fields the privacy checks read, and which of them the two files share by design."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

import numpy as np

from likewise.arrays import Integers
from likewise.engine.findings.privacy.cells import Cells, split_cells
from likewise.engine.findings.privacy.escapes import unescaped
from likewise.engine.findings.privacy.reference import holder_counts
from likewise.engine.text.corpus import Corpus, hash_texts
from likewise.engine.text.counting import Counted
from likewise.engine.text.memo import Memo, keep_nothing, scoped
from likewise.errors import InputError
from likewise.readers.columns import MIN_KEY_SIGHTINGS
from likewise.readers.contents import Contents, FieldPath, is_name
from likewise.readers.inputs import Part
from likewise.readers.names import fold, listed

UNNAMED = "(unnamed)"
ROW_KEY_NAMES = re.compile("(row|record|sample|example|task|custom|call|toolcall)?(id|uuid|idx|index)")
SERIAL = re.compile(r"([^\d@]*)(\d{1,12})")
# The row numbers of a sample have gaps.
MAX_SERIAL_STEP = 100
MAX_LABEL_WORDS = 10


@dataclass(frozen=True)
class File:
    """One side, as the privacy checks see it."""

    corpora: Sequence[Corpus]
    """Its scored columns."""
    contents: Contents
    cells: Cells
    memo: Memo
    """For what follows from these cells."""

    @property
    def row_count(self) -> int:
        return self.corpora[0].dataset.row_count

    @cached_property
    def checked_columns(self) -> set[int]:
        return set(self.column_of_field[np.unique(self.cells.fields)].tolist())

    @cached_property
    def paths(self) -> list[FieldPath]:
        return list(self.contents.paths)

    @cached_property
    def names(self) -> list[str]:
        """For each field, its column's name where that cannot be a row's data."""
        contents = self.contents
        sightings = Counter[FieldPath]()
        for path, count in zip(
            self.paths, np.bincount(contents.fields, minlength=len(self.paths)).tolist(), strict=True
        ):
            sightings[path[:1]] += count
        return [
            path[0]
            if path and is_name(path[0]) and (contents.columns or sightings[path[:1]] >= MIN_KEY_SIGHTINGS)
            else UNNAMED
            for path in self.paths
        ]

    @cached_property
    def column_of_field(self) -> Integers:
        """The place among the scored columns of the one that each field is in, or -1."""
        columns = [corpus.dataset.column for corpus in self.corpora]
        if None in columns:
            return np.zeros(len(self.paths), np.int64)
        places = {fold(column): place for place, column in reversed(list(enumerate(columns)))}
        found = (
            min((places[name] for name in _holders(path) if name in places), default=-1 if path else 0)
            for path in self.paths
        )
        return np.fromiter(found, np.int64)

    def names_of(self, fields: Integers) -> list[str]:
        """Empty for a file of bare texts."""
        return list(dict.fromkeys(self.names[field] for field in np.unique(fields) if self.paths[field]))

    @cached_property
    def side_fields(self) -> dict[int, Cells]:
        """The cells of each field beside the scored text. A chat's call ids are within its column, yet beside it."""
        is_beside = (self.column_of_field < 0) | np.array([_is_row_key_name(path[-1:]) for path in self.paths])
        return self.cells[is_beside[self.cells.fields]].by_field()


def read_files(columns: Sequence[Counted], ignored: Sequence[str], reference_memo: Memo) -> dict[Part, File]:
    files = {
        part: _read_file([column[part] for column in columns], ignored, reference_memo if part == "reference" else None)
        for part in columns[0]
    }
    for name in ignored:
        if not any(is_within(path, name) for file in files.values() for path in file.paths):
            known = dict.fromkeys(name for file in files.values() for name in file.names if name != UNNAMED)
            hint = f"their fields are {listed(known)}" if known else "they name no fields"
            raise InputError(f"Neither file has a field {name!r} to ignore; {hint}.")
    return files


def _read_file(corpora: Sequence[Corpus], ignored: Sequence[str], memo: Memo | None) -> File:
    contents = corpora[0].dataset.all_contents()
    is_ignored = np.array([any(is_within(path, name) for name in ignored) for path in contents.paths], bool)
    places = np.flatnonzero(~is_ignored[contents.fields])
    rows, fields = (np.asarray(values, np.int64)[places] for values in (contents.row_numbers, contents.fields))
    texts = [unescaped(contents.texts[place]) for place in places.tolist()]
    if memo:
        parts = (hash_texts(texts), rows, fields, hash_texts(map(ascii, contents.paths)))
        memo = scoped(memo, sha256(np.concatenate([part.view(np.uint64) for part in parts]).data).hexdigest())
    memo = memo or keep_nothing
    return File(corpora, contents, Cells(texts, rows, fields, *memo("cells", lambda: split_cells(texts))), memo)


def is_within(path: FieldPath, column: str | None) -> bool:
    """Without a column, the whole row was read as its text."""
    return column is None or fold(column) in _holders(path)


def _holders(path: FieldPath) -> list[str]:
    """The folded names of the field and of all that it is nested in."""
    return [fold(".".join(path[:length])) for length in range(1, len(path) + 1)]


def field_name(file: File, field: int) -> str:
    """For pairing the fields of two files. It may be a row's data, so it is never shown."""
    return fold(".".join(file.paths[field]))


def label_fields(reference: File, label_column: str | None) -> list[int]:
    """The label column, and any other of short values that mostly recur."""
    return [
        field
        for field, values in reference.side_fields.items()
        if (label_column and is_within(reference.paths[field], label_column))
        or (values.counts.max() <= MAX_LABEL_WORDS and np.mean(holder_counts(values.keys, values.rows) > 1) > 0.5)
    ]


def row_key_fields(reference: File, side: File) -> list[int]:
    """The fields of `side` that only number its rows as the reference does, or carry the reference's row ids."""
    real = reference.side_fields
    # Bare numbers are paired by their field's name, or a count of rows would excuse a column of phone numbers.
    steps = {
        serials[0] or field_name(reference, field): np.median(np.diff(np.sort(serials[1])))
        for field, cells in real.items()
        if (serials := _serials(cells))
    }
    ids = [cells.keys for field, cells in real.items() if _is_row_key_name(reference.paths[field])]
    keys = []
    for field, cells in side.side_fields.items():
        serials = _serials(cells, fewest=1)
        step = steps.get(serials[0] or field_name(side, field), np.inf) if serials else np.inf
        is_counter = step == 1 or (step <= MAX_SERIAL_STEP and serials and (np.diff(serials[1]) >= 0).all())
        is_join = _is_row_key_name(side.paths[field]) and any(np.isin(cells.keys, each).all() for each in ids)
        if is_counter or (is_join and not any("@" in text for text in cells.texts)):
            keys.append(field)
    return keys


def _is_row_key_name(path: FieldPath) -> bool:
    return len(path) == 1 and bool(ROW_KEY_NAMES.fullmatch(fold(path[0])))


def _serials(cells: Cells, fewest: int = 2) -> tuple[str, Integers] | None:
    """The prefix and the numbers, if every value is the same prefix and a number."""
    prefixes, numbers = set(), []
    for text in cells.texts:
        if not (serial := SERIAL.fullmatch(text)):
            return None
        prefixes.add(serial[1])
        numbers.append(int(serial[2]))
    return (prefixes.pop(), np.array(numbers)) if len(prefixes) == 1 and len(numbers) >= fewest else None
