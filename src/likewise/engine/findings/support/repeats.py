"""Grouping the rows of one file that are the same but for a few words."""

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from likewise.arrays import Hashes, Integers, Mask
from likewise.engine.findings.support.graphs import components
from likewise.engine.findings.support.words import Words, batches, in_batches, words_of
from likewise.engine.scoring.randomness import scramble
from likewise.engine.text.corpus import Corpus

# What "lightly edited" means: the Levenshtein distance in words, as a share of the longer row.
MAX_EDITED_SHARE = 0.25
# MinHash with locality-sensitive hashing: the signature's length, and the width and spacing of its overlapping bands.
MIN_HASHES, BAND_WIDTH, BAND_STEP = 32, 4, 2
# The estimated Jaccard similarity that earns an exact comparison. Changing a quarter of the words leaves about 0.6.
MIN_AGREEMENT = 0.4
# Bounds the work on long chains of edits. Rows still unplaced count as originals.
REGROUPINGS = 4


def repeating_rows(corpus: Corpus, indices: Integers | None = None) -> Mask:
    """Which of the rows at `indices`, by default all, repeat an earlier one of them."""
    originals = find_originals(corpus, np.arange(len(corpus)) if indices is None else indices)
    return originals < np.arange(len(originals))


def find_originals(corpus: Corpus, indices: Integers) -> Integers:
    """For each of the rows at `indices`, the place among them of the first row of its group of repeats.

    Rows whose MinHashes agree on a band are candidates. Each is compared with the band's first row only, which keeps
    the work linear however many rows are alike.
    """
    places = np.arange(len(indices))
    originals = _first_with_same(corpus.text_hashes[indices])
    signatures = np.concatenate([_min_hashes(words) for words in in_batches(corpus, indices)])
    has_words = corpus.word_counts[indices] > 0
    last_tried = np.full(len(indices), -1)
    for start in range(0, MIN_HASHES, BAND_STEP):
        band = signatures.take(range(start, start + BAND_WIDTH), axis=1, mode="wrap").view(np.uint64)[:, 0]
        firsts = _first_with_same(band)
        untried = np.flatnonzero((firsts < places) & (originals == places) & has_words & (firsts != last_tried))
        likely = untried[(signatures[untried] == signatures[firsts[untried]]).mean(axis=1) >= MIN_AGREEMENT]
        repeats = likely[_are_light_edits(corpus, indices[likely], indices[firsts[likely]])]
        originals[repeats], last_tried[likely] = firsts[repeats], firsts[likely]
    return _first_with_same(components(originals))


def find_direct_originals(corpus: Corpus, indices: Integers) -> Integers:
    """Like `find_originals`, but each row is a light edit of its original itself, not through a chain of others."""
    originals = _first_with_same(corpus.text_hashes[indices])
    unplaced = np.flatnonzero(originals == np.arange(len(indices)))
    for _ in range(REGROUPINGS):
        firsts = unplaced[find_originals(corpus, indices[unplaced])]
        placed = firsts == unplaced
        placed[~placed] = _are_light_edits(corpus, indices[unplaced[~placed]], indices[firsts[~placed]])
        originals[unplaced[placed]], unplaced = firsts[placed], unplaced[~placed]
        if not len(unplaced):
            break
    return originals[originals]


def _min_hashes(words: Words) -> NDArray[np.uint16]:
    """Sixteen bits of each MinHash, so that a band of four is one 64-bit key."""
    signatures = np.zeros((len(words.counts), MIN_HASHES), np.uint16)
    filled = words.counts > 0
    for column, multiplier in enumerate(scramble(np.arange(1, MIN_HASHES + 1, dtype=np.uint64)) | np.uint64(1)):
        signatures[filled, column] = np.minimum.reduceat(words.hashes * multiplier, words.starts[filled])
    return signatures


def _first_with_same(keys: Hashes | Integers) -> Integers:
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    return np.asarray(firsts[groups])


def _are_light_edits(corpus: Corpus, rows: Integers, others: Integers) -> Mask:
    counts = corpus.word_counts
    are_light = abs(counts[rows] - counts[others]) <= MAX_EDITED_SHARE * np.maximum(counts[rows], counts[others])
    for batch in batches(np.flatnonzero(are_light), counts[rows[are_light]]):
        sides = [words_of(corpus, side[batch]).spell() for side in (rows, others)]
        edited = cpdist(sides[0], sides[1], scorer=Levenshtein.normalized_distance, score_cutoff=MAX_EDITED_SHARE)
        are_light[batch] = edited <= MAX_EDITED_SHARE
    return are_light
