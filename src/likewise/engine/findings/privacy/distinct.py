"""A side with each of its texts once, in an order that depends on their content alone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from likewise.arrays import Hashes, Integers, Mask
from likewise.engine.findings.support.words import Words, in_batches
from likewise.engine.scoring.randomness import scramble
from likewise.engine.text.corpus import Corpus


@dataclass(frozen=True)
class Distinct:
    """Rows with the same words are one text, whatever their case, spacing and punctuation."""

    corpus: Corpus
    keys: Hashes
    """One for each text, ascending."""
    indices: Integers
    """For each text, a row of the corpus that holds it."""
    copies: Integers
    """For each text, how many rows hold it."""
    text_of_row: Integers

    @cached_property
    def lengths(self) -> Integers:
        return self.corpus.word_counts[self.indices]

    @cached_property
    def offsets(self) -> Integers:
        """Where each text starts among the words of all the texts, end to end."""
        return np.append(0, np.cumsum(self.lengths))

    def row(self, text: int) -> tuple[Corpus, int]:
        return self.corpus, int(self.indices[text])

    def rows_holding(self, texts: Integers) -> Mask:
        return np.isin(self.text_of_row, texts)

    def batches(self) -> Iterator[tuple[int, Words]]:
        """The words of the texts, each batch with the number of its first text."""
        first = 0
        for words in in_batches(self.corpus, self.indices):
            yield first, words
            first += len(words.counts)

    def sorted_ngrams(self, length: int, *, stable: bool = False) -> tuple[Hashes, Integers]:
        """Every n-gram in ascending order, and where its last word stands. If `stable`, ties go by position."""
        total = np.maximum(self.lengths - length + 1, 0).sum()
        grams, ends, filled = np.empty(total, np.uint64), np.empty(total, np.int64), 0
        for first, words in self.batches():
            hashes, positions = words.ngrams(length)
            grams[filled : filled + len(hashes)] = hashes
            ends[filled : filled + len(hashes)] = self.offsets[first] + positions + length - 1
            filled += len(hashes)
        ends = ends[np.argsort(grams, kind="stable" if stable else None)]
        grams.sort()
        return grams, ends

    def without(self, rows: Mask) -> "Distinct":
        """Texts keep their numbers, even those left with no copies."""
        return replace(self, copies=np.bincount(self.text_of_row[~rows], minlength=len(self.keys)))

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.copies))


def find_distinct(corpus: Corpus) -> Distinct:
    keys = np.concatenate([_row_keys(words) for words in in_batches(corpus)])
    keys = np.where(corpus.word_counts > 0, keys, corpus.text_hashes)
    by_content = np.argsort(corpus.text_hashes)
    unique, firsts, texts, copies = np.unique(
        keys[by_content], return_index=True, return_inverse=True, return_counts=True
    )
    text_of_row = np.empty(len(keys), np.int64)
    text_of_row[by_content] = texts
    return Distinct(corpus, unique, by_content[firsts], copies, text_of_row)


def _row_keys(words: Words) -> Hashes:
    places = np.arange(len(words.hashes)) - words.starts[words.rows]
    keys = np.zeros(len(words.counts), np.uint64)
    np.add.at(keys, words.rows, scramble(words.hashes + places.astype(np.uint64)))
    return keys
