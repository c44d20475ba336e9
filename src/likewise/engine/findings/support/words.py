"""The words of chosen rows as flat arrays, for checks that count n-grams."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from likewise.arrays import Floats, Hashes, Integers, Mask
from likewise.engine.scoring.randomness import scramble
from likewise.engine.text.corpus import Corpus
from likewise.engine.text.segmentation import word_spans

WORDS_PER_BATCH = 500_000
EDGE = 0
"""Stands in for a word at the start of a row."""


@dataclass(frozen=True)
class Words:
    hashes: Hashes
    counts: Integers
    """How many of `hashes` belong to each row."""

    @cached_property
    def starts(self) -> Integers:
        return np.cumsum(self.counts) - self.counts

    @cached_property
    def rows(self) -> Integers:
        """The row of each word."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    def ngrams(self, n: int) -> tuple[Hashes, Integers]:
        """The hash of each run of `n` words within a row, and the position of its first word."""
        total = max(0, len(self.hashes) - n + 1)
        grams = self.hashes[:total]
        for step in range(1, n):
            grams = scramble(grams + np.uint64(1)) ^ self.hashes[step : step + total]
        inside = np.flatnonzero(self.rows[:total] == self.rows[n - 1 :])
        return grams[inside], inside

    def mean_by_row(self, values: Floats | Mask, positions: Integers) -> Floats:
        rows = self.rows[positions]
        return np.bincount(rows, values, len(self.counts)) / np.maximum(np.bincount(rows, None, len(self.counts)), 1)

    def any_at(self, positions: Integers) -> Mask:
        return np.bincount(self.rows[positions], minlength=len(self.counts)) > 0

    def spell(self) -> list[str]:
        """Each row with one character for each word, which rapidfuzz compares far faster than lists."""
        letters = (self.hashes % 0x100000 + 0x10000).astype("<u4").tobytes().decode("utf-32-le")
        spans = zip(self.starts.tolist(), self.counts.tolist(), strict=True)
        return [letters[start : start + count] for start, count in spans]

    def with_openings(self) -> Words:
        return Words(np.insert(self.hashes, self.starts, EDGE), self.counts + 1)

    def __add__(self, other: Words) -> Words:
        return Words(np.append(self.hashes, other.hashes), np.append(self.counts, other.counts))


def words_of(corpus: Corpus, indices: Integers, limit: int | None = None) -> Words:
    """With a `limit`, only the first words of each row."""
    starts = corpus.word_offsets[indices]
    counts = np.clip(corpus.word_offsets[indices + 1] - starts, 0, limit)
    return Words(corpus.word_hashes[ranges(starts, counts)], counts)


def ranges(starts: Integers, counts: Integers) -> Integers:
    """`counts` consecutive numbers from each of `starts`, end to end."""
    numbers: Integers = np.arange(counts.sum()) + np.repeat(starts - (np.cumsum(counts) - counts), counts)
    return numbers


def in_batches(corpus: Corpus, indices: Integers | None = None) -> Iterator[Words]:
    """Whole rows in order, few enough at a time that memory does not grow with the file."""
    indices = np.arange(len(corpus)) if indices is None else indices
    return (words_of(corpus, batch) for batch in batches(indices, corpus.word_counts[indices]))


def batches(items: Integers, word_counts: Integers) -> list[Integers]:
    return np.split(items, np.flatnonzero(np.diff(np.cumsum(word_counts) // WORDS_PER_BATCH)) + 1)


def occurrences(values: Hashes, among: Hashes) -> Integers:
    """How often each of `values` occurs in `among`."""
    distinct, places = np.unique(np.append(values, among), return_inverse=True)
    return np.bincount(places[len(values) :], minlength=len(distinct))[places[: len(values)]]


def mark_words(text: str, firsts: Integers, length: int) -> list[tuple[int, int]]:
    """The stretches of `text` covered by the runs of `length` words that start at the words numbered `firsts`."""
    if not len(firsts):
        return []
    spans = word_spans(text)
    runs = np.split(firsts, np.flatnonzero(np.diff(firsts) > length) + 1)
    return [(spans[run[0]][0], spans[run[-1] + length - 1][1]) for run in runs]
