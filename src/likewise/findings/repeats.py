"""Grouping the rows of one file that are the same but for a few words."""

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from likewise.arrays import Hashes, Integers, Mask
from likewise.corpus import Corpus
from likewise.findings.words import Words, in_batches
from likewise.scoring.randomness import scramble

MAX_EDITED_SHARE = 0.25
"""Of a row's words."""
MIN_HASHES, BAND_WIDTH, BAND_STEP = 32, 4, 2
MIN_AGREEMENT = 0.4
REGROUPINGS = 4


def repeating_rows(corpus: Corpus, indices: Integers | None = None) -> Mask:
    """Which of the rows at `indices`, by default all, repeat an earlier one of them."""
    originals = find_originals(corpus, np.arange(len(corpus)) if indices is None else indices)
    return originals < np.arange(len(originals))


def find_originals(corpus: Corpus, indices: Integers) -> Integers:
    """For each of the rows at `indices`, the place among them of the first row of its group of repeats.

    Rows whose min-hashes agree on a band are candidates. Each is compared with the band's first row only, which keeps
    the work linear however many rows are alike.
    """
    places = np.arange(len(indices))
    originals = _first_with_same(corpus.text_hashes[indices])
    signatures = np.concatenate([_min_hashes(words) for words in in_batches(corpus, indices)])
    has_words = corpus.word_counts[indices] > 0
    tried: set[tuple[int, int]] = set()
    for start in range(0, MIN_HASHES, BAND_STEP):
        band = signatures.take(range(start, start + BAND_WIDTH), axis=1, mode="wrap").view(np.uint64)[:, 0]
        firsts = _first_with_same(band)
        open_places = np.flatnonzero((firsts < places) & (originals == places) & has_words)
        likely = open_places[(signatures[open_places] == signatures[firsts[open_places]]).mean(axis=1) >= MIN_AGREEMENT]
        for pair in set(zip(likely.tolist(), firsts[likely].tolist(), strict=True)) - tried:
            if _is_light_edit(corpus, indices[pair[0]], indices[pair[1]]):
                originals[pair[0]] = pair[1]
            else:
                tried.add(pair)
    while (originals[originals] != originals).any():
        originals = originals[originals]
    return originals


def find_direct_originals(corpus: Corpus, indices: Integers) -> Integers:
    """Like `find_originals`, but each row is a light edit of its original itself, not through a chain of others."""
    originals = _first_with_same(corpus.text_hashes[indices])
    unplaced = np.flatnonzero(originals == np.arange(len(indices)))
    for _ in range(REGROUPINGS):
        firsts = unplaced[find_originals(corpus, indices[unplaced])]
        pairs = zip(indices[unplaced].tolist(), indices[firsts].tolist(), strict=True)
        placed = np.fromiter((row == first or _is_light_edit(corpus, row, first) for row, first in pairs), bool)
        originals[unplaced[placed]], unplaced = firsts[placed], unplaced[~placed]
    return originals[originals]


def _min_hashes(words: Words) -> NDArray[np.uint16]:
    """Sixteen bits of each, so that a band of four is one 64-bit key."""
    signatures = np.zeros((len(words.counts), MIN_HASHES), np.uint16)
    filled = words.counts > 0
    for column, multiplier in enumerate(scramble(np.arange(1, MIN_HASHES + 1, dtype=np.uint64)) | np.uint64(1)):
        signatures[filled, column] = np.minimum.reduceat(words.hashes * multiplier, words.starts[filled])
    return signatures


def _first_with_same(keys: Hashes) -> Integers:
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[groups]


def _is_light_edit(corpus: Corpus, first: int, second: int) -> bool:
    offsets = corpus.word_offsets
    rows = [corpus.word_hashes[offsets[index] : offsets[index + 1]].tolist() for index in (first, second)]
    allowed = int(MAX_EDITED_SHARE * max(map(len, rows)))
    return Levenshtein.distance(rows[0], rows[1], score_cutoff=allowed) <= allowed
