"""Seed and extend: rare n-grams point to a stretch of a record, and an edit-distance alignment weighs it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from likewise.arrays import Floats, Integers, Mask
from likewise.engine.findings.privacy.ngrams import look_up
from likewise.engine.findings.privacy.reference import LONG, SHORT, Reference
from likewise.engine.findings.support.words import Words

# Shared n-grams belong to one seed while the words added or dropped between them are at most this many.
MAX_DRIFT = 8
# How many words beyond a seed are aligned, since common wording and edits leave no seed.
MARGIN = 16


class Seed(NamedTuple):
    row: int
    start: int
    end: int
    record: int
    source_start: int
    source_end: int


class Run(NamedTuple):
    """Words that a row and a record have alike, unbroken."""

    start: int
    source_start: int
    size: int

    @property
    def end(self) -> int:
        return self.start + self.size

    @property
    def source_end(self) -> int:
        return self.source_start + self.size


@dataclass(frozen=True)
class Seeds:
    table: Integers
    """A line for each, with the fields of `Seed`."""
    bits: Floats
    """Of the record's words that the seed's n-grams cover."""
    sizes: Integers

    @property
    def source_starts(self) -> Integers:
        return self.table[:, Seed._fields.index("source_start")]

    def chosen(self, mask: Mask) -> Iterator[Seed]:
        return map(Seed._make, self.table[mask].tolist())


def find_seeds(reference: Reference, words: Words) -> Seeds:
    found = [look_up(reference.short_index, words, SHORT), look_up(reference.long_index, words, LONG)]
    starts, source_starts = map(np.concatenate, zip(*found, strict=True))
    lengths = np.repeat([SHORT, LONG], [len(each) for each, _ in found])
    rows, records = words.rows[starts], reference.words.rows[source_starts]
    groups = _diagonals(rows * len(reference.words.counts) + records, starts - source_starts)
    # A lone short n-gram is chance, and most are.
    order = np.flatnonzero(np.bincount(groups, lengths)[groups] > SHORT)
    order = order[np.lexsort((source_starts[order], groups[order]))]
    starts, source_starts, lengths, groups = starts[order], source_starts[order], lengths[order], groups[order]
    firsts = np.flatnonzero(np.diff(groups, prepend=-1))

    # The n-grams overlap, so each adds only the words past those before it.
    apart = groups * (len(reference.bits) + LONG)
    source_ends = np.maximum.accumulate(apart + source_starts + lengths) - apart
    fresh_starts = np.maximum(source_starts, np.roll(source_ends, 1))
    fresh_starts[firsts] = source_starts[firsts]
    columns = [
        rows[order[firsts]],
        np.minimum.reduceat(starts, firsts),
        np.maximum.reduceat(starts + lengths, firsts),
        records[order[firsts]],
        source_starts[firsts],
        np.maximum.reduceat(source_ends, firsts),
    ]
    bits = np.add.reduceat(reference.bits_before[source_ends] - reference.bits_before[fresh_starts], firsts)
    return Seeds(np.column_stack(columns), bits, np.add.reduceat(source_ends - fresh_starts, firsts))


def align(record_words: Words, words: Words, seed: Seed) -> list[Run]:
    before, after = _room(words, seed.row, seed.start, seed.end)
    source_before, source_after = _room(record_words, seed.record, seed.source_start, seed.source_end)
    # With far more margin on one side than on the other, substituting every word would be the cheapest alignment.
    left, right = min(before, source_before, MARGIN) + 2, min(after, source_after, MARGIN) + 2
    start, source_start = seed.start - min(before, left), seed.source_start - min(source_before, left)
    ours = words.hashes[start : seed.end + min(after, right)]
    theirs = record_words.hashes[source_start : seed.source_end + min(source_after, right)]
    blocks = Levenshtein.opcodes(ours.tolist(), theirs.tolist()).as_matching_blocks()
    return [Run(start + block.a, source_start + block.b, block.size) for block in blocks if block.size]


def _diagonals(pairs: Integers, shifts: Integers) -> Integers:
    """Numbers the groups of n-grams that have the same row and record, and about the same shift between them."""
    order = np.lexsort((shifts, pairs))
    opens = (np.diff(pairs[order], prepend=-1) != 0) | (np.diff(shifts[order], prepend=0) > MAX_DRIFT)
    groups = np.empty(len(order), np.int64)
    groups[order] = np.cumsum(opens)
    return groups


def _room(words: Words, row: int, start: int, end: int) -> tuple[int, int]:
    first = int(words.starts[row])
    return start - first, first + int(words.counts[row]) - end
