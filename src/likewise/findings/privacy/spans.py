"""Rows that hold a long run of words from a reference row."""

from collections.abc import Sequence

import numpy as np

from likewise.arrays import Floats, Hashes, Integers
from likewise.findings.privacy.distinct import Distinct
from likewise.findings.privacy.matches import Matches, joined
from likewise.findings.privacy.reference import Reference, gather_ngrams
from likewise.findings.words import Words

SPAN_WORDS = 10
# However ordinary its words, a run that hardly any reference row holds singles that row out.
MAX_RARE_SIGHTINGS = 2
MIN_BITS_PER_RARE_WORD = 6
MIN_BITS = 70


def find_spans(reference: Reference, sides: Sequence[Distinct]) -> list[Matches]:
    index = gather_ngrams(reference.texts, SPAN_WORDS)
    return [
        joined(_best_runs(reference, index, side, first, words) for first, words in side.batches()) for side in sides
    ]


def _best_runs(
    reference: Reference, index: tuple[Hashes, Integers], side: Distinct, first: int, words: Words
) -> Matches:
    positions, ends, sightings = _look_up(reference.texts, index, side, first, words)
    texts = first + words.rows[positions]
    opens_run = np.diff(positions, prepend=-2) != 1
    runs = np.cumsum(opens_run) - 1
    floors = np.where(sightings <= MAX_RARE_SIGHTINGS, MIN_BITS_PER_RARE_WORD, 0)
    word_bits = reference.word_bits(side)

    # Each n-gram adds its last word to its run, and the first adds all of its words.
    def total(last: Floats | Integers, opening: Floats | Integers) -> Floats:
        return np.bincount(runs, last * _first_use(texts, ends)) + opening

    opening_words = ends[opens_run, None] - np.arange(1, SPAN_WORDS)
    bits = np.maximum(
        total(word_bits[ends], word_bits[opening_words].sum(axis=1)),
        total(floors, floors[opens_run] * (SPAN_WORDS - 1)),
    )
    sources = np.searchsorted(reference.texts.offsets, ends, "right") - 1
    # A run may open with a phrase that other rows hold too. Its rarest n-gram names the source.
    rarest = np.lexsort((sightings, runs))[opens_run]
    return Matches(texts[rarest], sources[rarest], bits)[bits >= MIN_BITS].strongest_of_each_text()


def _look_up(
    reference: Distinct, index: tuple[Hashes, Integers], side: Distinct, first: int, words: Words
) -> tuple[Integers, Integers, Integers]:
    """The n-grams that another reference text holds: where each starts, where it ends there, and its sightings."""
    known, known_ends = index
    grams, positions = words.ngrams(SPAN_WORDS)
    order = np.argsort(grams)
    low, high = np.empty((2, len(grams)), np.int64)
    low[order], high[order] = np.searchsorted(known, grams[order]), np.searchsorted(known, grams[order], "right")
    sightings = high - low - (side is reference)
    found = sightings > 0
    positions, sightings, ends = positions[found], sightings[found], known_ends[low[found]]
    if side is not reference:
        return positions, ends, sightings
    texts = first + words.rows[positions]
    start, stop = reference.offsets[texts], reference.offsets[texts + 1]
    ends = np.where(ends < start, ends, known_ends[high[found] - 1])
    elsewhere = (ends < start) | (ends >= stop)
    return positions[elsewhere], ends[elsewhere], sightings[elsewhere]


def _first_use(texts: Integers, ends: Integers) -> Integers:
    """1 where a text reaches a reference word for the first time, so that a loop counts once."""
    used = np.zeros(len(ends), np.int64)
    used[np.unique(texts << 36 | ends, return_index=True)[1]] = 1
    return used
