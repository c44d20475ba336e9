"""Rows that hold a long run of words from a reference row."""

from collections.abc import Sequence

import numpy as np

from likewise.arrays import Hashes, Integers
from likewise.engine.findings.privacy.distinct import Distinct
from likewise.engine.findings.privacy.matches import Matches, joined
from likewise.engine.findings.support.words import Words

NGRAM = 10
MIN_WORDS = 12
# However ordinary its words, a run that hardly any reference row holds singles that row out. Boilerplate does not.
BITS_PER_WORD = 6
MAX_RARE_SIGHTINGS = 2

Index = tuple[Hashes, Integers]


def find_spans(reference: Distinct, sides: Sequence[Distinct]) -> list[Matches]:
    grams, ends = reference.corpus.memo("passages", lambda: reference.sorted_ngrams(NGRAM, stable=True))
    index = grams, ends
    return [
        joined(_best_runs(reference, index, side, first, words) for first, words in side.batches()) for side in sides
    ]


def _best_runs(reference: Distinct, index: Index, side: Distinct, first: int, words: Words) -> Matches:
    positions, ends, sightings = _look_up(reference, index, side, first, words)
    texts = first + words.rows[positions]
    sources = np.searchsorted(reference.offsets, ends, "right") - 1
    opens_run = np.diff(positions, prepend=-2) != 1
    runs = np.cumsum(opens_run) - 1
    # Each n-gram adds its last word to its run, and the first adds all of its words. A loop counts once.
    added = np.zeros(len(ends))
    fresh = np.unique(texts * reference.offsets[-1] + ends, return_index=True)[1]
    added[fresh] = np.where(opens_run[fresh], NGRAM, 1) * np.minimum(1, MAX_RARE_SIGHTINGS / sightings[fresh])
    lengths = np.bincount(runs, added)
    # A run may open with a phrase that other rows hold too. Its rarest n-gram names the source.
    rarest = np.lexsort((sightings, runs))[opens_run]
    found = Matches(texts[rarest], sources[rarest], lengths * float(BITS_PER_WORD))
    return found[lengths >= MIN_WORDS].strongest_of_each_text()


def _look_up(
    reference: Distinct, index: Index, side: Distinct, first: int, words: Words
) -> tuple[Integers, Integers, Integers]:
    """The n-grams that another reference text holds: where each starts, where it ends there, and its sightings."""
    known, known_ends = index
    grams, positions = words.ngrams(NGRAM)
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
