"""Rows that repeat other rows of the same file, exactly or lightly edited."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from likewise.arrays import Hashes, Integers, Mask
from likewise.corpus import Corpus
from likewise.diagnosis import Example, Finding
from likewise.findings.check import Outcome, clear, excerpt, not_run, percent, raised, row_numbers
from likewise.findings.comparison import Comparison
from likewise.findings.words import Words, in_batches
from likewise.scoring.randomness import scramble

MAX_EDITED_SHARE = 0.25
"""Of a row's words."""
MIN_HASHES, BAND_WIDTH, BAND_STEP = 32, 4, 2
MIN_AGREEMENT = 0.4
# Real text has many chance pairs but few large groups, so a collapse may show only among the latter.
LARGE_GROUP = 4
GROUP_SIZES = (2, LARGE_GROUP)
TRIES = 20


def check_repeated_rows(comparison: Comparison) -> Outcome:
    """Repeats grow with the row count, so equally many rows of each side are compared."""
    synthetic = comparison.synthetic
    count = min(int(side.kept.sum()) for side in (synthetic, comparison.reference))
    if count < 10:
        return not_run("repeated_rows", "It needs 10 rows a side that no other finding explains.")
    if comparison.real.kept.sum() < count:
        comparison = replace(comparison, holdout=None)
    groups = {side: find_originals(side.corpus, side.among(side.kept)[:count]) for side in comparison.sides}
    shares = {
        least: comparison.excess({side: _group_sizes(groups[side]) >= least for side in groups})
        for least in GROUP_SIZES
    }
    # The test counts only the rows that bring a group to that size or past it, which do not come in clumps.
    surpluses = (
        comparison.excess({side: _earlier_repeats(groups[side]) >= least - 1 for side in groups}, TRIES)
        for least in GROUP_SIZES
    )
    if any(surplus.matters(gap=0.01, ratio=1.75) for surplus in surpluses):
        least = LARGE_GROUP if shares[LARGE_GROUP].gap > 0.7 * shares[2].gap else 2
        return _raise(comparison, least, count, shares[least].share, shares[least].expected)
    return clear("repeated_rows", shares[2].share, shares[2].expected)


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


def _group_sizes(originals: Integers) -> Integers:
    return np.bincount(originals)[originals]


def _earlier_repeats(originals: Integers) -> Integers:
    """For each row, in no particular order, how many rows of its group come before it."""
    ordered = np.sort(originals)
    return np.arange(len(ordered)) - np.searchsorted(ordered, ordered)


def _raise(comparison: Comparison, least: int, count: int, compared_share: float, expected: float) -> Outcome:
    synthetic = comparison.synthetic
    corpus, indices = synthetic.corpus, synthetic.among(synthetic.kept)
    originals = find_originals(corpus, indices)
    sizes = _group_sizes(originals)
    repeated, is_original = sizes >= least, originals == np.arange(len(indices))
    largest_first = np.argsort(-sizes, kind="stable")
    groups = largest_first[(repeated & is_original)[largest_first]]
    share = float(repeated.sum() / len(corpus))
    texts = "one text" if len(groups) == 1 else f"{len(groups):,} texts"
    contrast = f", against {percent(expected)} of real rows"
    if count < len(indices):
        contrast = f". Among {count:,} rows of each side the share is {percent(compared_share)}{contrast}"
    finding = Finding(
        kind="repeated_rows",
        message=f"{percent(share)} of rows are just {texts}, repeated exactly or with light edits up to "
        f"{sizes.max():,} times{contrast}.",
        share=share,
        expected_share=expected,
        rows=row_numbers(corpus, indices[repeated]),
        advice="Raise the temperature, vary the prompt and the seed from row to row, and check that no cache or retry "
        "returns the same reply. `likewise clean` drops the repeats.",
    )
    examples = (Example(synthetic=excerpt(corpus, index)) for index in indices[groups])
    # Real repeats go too, or they would be left with too few synthetic counterparts.
    natural = {side: side.order[repeating_rows(side.corpus, side.order)] for side in comparison.sides[1:]}
    return raised(finding, examples, natural | {synthetic: indices[~is_original]})
