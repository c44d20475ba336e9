"""The cells of one side that the privacy checks read, as words."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from likewise.arrays import Hashes, Integers, Mask
from likewise.engine.findings.privacy.folding import folded_words
from likewise.engine.findings.support.words import Words, batches, ranges
from likewise.engine.text.memo import Arrays

# The lowest bits of a word's code say how it is written. The rest is a hash of the word in lower case.
FORM = np.uint64(7)
SMALL, CAPITALISED, UPPER, FIGURE, YEAR, OTHER, CASELESS = range(7)


class Cell(NamedTuple):
    row: int
    field: int
    text: str


@dataclass(frozen=True)
class Cells:
    """Each array has an entry for each cell, in the file's order, except `codes`."""

    texts: Sequence[str]
    rows: Integers
    """Row numbers."""
    fields: Integers
    keys: Hashes
    """Equal for cells with the same words."""
    starts: Integers
    """Where the cell's words are in `codes`."""
    counts: Integers
    codes: Hashes

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Cell]:
        return map(Cell, self.rows.tolist(), self.fields.tolist(), self.texts, strict=True)

    def cell(self, place: int | Integers) -> Cell:
        return Cell(int(self.rows[place]), int(self.fields[place]), self.texts[int(place)])

    def __getitem__(self, chosen: Mask | Integers) -> Cells:
        if chosen.dtype == bool and chosen.all():
            return self
        places = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        columns = {name: getattr(self, name)[places] for name in ("rows", "fields", "keys", "starts", "counts")}
        return replace(self, texts=[self.texts[place] for place in places.tolist()], **columns)

    @cached_property
    def offsets(self) -> Integers:
        """Where each cell starts among the words of all these cells, end to end, and where the last ends."""
        return np.append(0, np.cumsum(self.counts))

    @cached_property
    def row_edges(self) -> Integers:
        """The first cell of each row, and the end of the last."""
        return np.append(np.flatnonzero(np.diff(self.rows, prepend=-1)), len(self))

    def word_codes(self) -> Hashes:
        return self.codes[ranges(self.starts, self.counts)]

    def row_words(self) -> Words:
        """A row's cells run on, so that a record is found however it is cut into fields or turns."""
        return Words(self.word_codes() & ~FORM, np.diff(self.offsets[self.row_edges]))

    def batches(self) -> Iterator[Cells]:
        """Whole rows, few enough at a time that memory does not grow with the file."""
        edges = self.row_edges
        for rows in batches(np.arange(len(edges) - 1), np.diff(self.offsets[edges])) if len(self) else ():
            yield self[np.arange(edges[rows[0]], edges[rows[-1] + 1])]

    def by_field(self) -> dict[int, Cells]:
        order = np.argsort(self.fields, kind="stable")
        fields, firsts = np.unique(self.fields[order], return_index=True)
        return dict(zip(fields.tolist(), map(self.__getitem__, np.split(order, firsts[1:])), strict=False))

    def cell_at(self, positions: Integers | int) -> Integers:
        return np.searchsorted(self.offsets, positions, "right") - 1


def split_cells(texts: Sequence[str]) -> Arrays:
    """The keys, starts, counts and codes of `Cells`. A text that comes again is split once."""
    numbers: dict[str, int] = {}
    places = np.fromiter((numbers.setdefault(text, len(numbers)) for text in texts), np.int64, len(texts))
    codes, counts, keys = array("Q"), array("q"), array("Q")
    for text in numbers:
        words = folded_words(text)
        codes.extend(map(_code, words))
        counts.append(len(words))
        keys.append(xxh3_64_intdigest(("".join(words).casefold() or text).encode()))
    sizes = np.asarray(counts, np.int64)
    return [np.asarray(keys, np.uint64)[places], (np.cumsum(sizes) - sizes)[places], sizes[places], np.asarray(codes)]


@lru_cache(maxsize=2**17)
def _code(word: str) -> int:
    return xxh3_64_intdigest(word.casefold().encode()) & ~int(FORM) | _form(word)


def _form(word: str) -> int:
    if word[0].isdigit():
        return YEAR if len(word) == 4 and word.startswith(("19", "20")) else FIGURE
    if word.isascii() and not word.isalpha():
        return OTHER
    if word.isupper():
        return UPPER
    if word[0].isupper():
        return CAPITALISED
    return SMALL if word.islower() else CASELESS
