"""Rows that repeat other rows of the same file, exactly or lightly edited."""

from dataclasses import replace

import numpy as np

from likewise.arrays import Integers
from likewise.engine.findings.sides import Comparison, Rows
from likewise.engine.findings.support.excerpts import excerpt, row_numbers
from likewise.engine.findings.support.outcome import Outcome, clear, not_run, raised, unsure
from likewise.engine.findings.support.repeats import find_originals, repeating_rows
from likewise.schema.findings import Example, Finding
from likewise.schema.wording import percent

# The thresholds here were set on the corpora of `benchmarks/findings.py`.
MIN_ROWS = 10
MIN_GAP, MIN_RATIO = 0.01, 1.75
# Real text has many chance pairs but few large groups, so mode collapse may show only in the large groups.
PAIR, LARGE_GROUP = 2, 4
GROUP_SIZES = (PAIR, LARGE_GROUP)
# Only the large groups are listed when they account for over this share of the gap.
LARGE_GROUPS_SHARE_OF_GAP = 0.7
# Repeats come in clusters, so their counts vary more than Fisher's test assumes. Its level is divided by this.
TRIES = 20
# For a file larger than the reference: the least share of exact repeats, and its least ratio to the expected share.
MIN_SURPLUS_OF_WHOLE_FILE, MIN_RATIO_OF_WHOLE_FILE = 0.2, 3


def check_repeated_rows(comparison: Comparison) -> Outcome:
    """Repeats grow with the row count, so equally many rows of each side are compared."""
    synthetic = comparison.synthetic
    count = min(int(side.kept.sum()) for side in (synthetic, comparison.reference))
    if count < MIN_ROWS:
        return not_run("repeated_rows", f"It needs {MIN_ROWS} rows a side that no other finding explains.")
    if comparison.real.kept.sum() < count:
        comparison = replace(comparison, holdout=None)
    groups = {side: find_originals(side.corpus, side.among(side.kept)[:count]) for side in comparison.sides}
    shares = {
        least: comparison.excess({side: _group_sizes(groups[side]) >= least for side in groups})
        for least in GROUP_SIZES
    }
    # The test skips a group's first `least - 1` rows. Otherwise one more repeat would add `least` rows at once.
    surpluses = [
        comparison.excess({side: _earlier_repeats(groups[side]) >= least - 1 for side in groups}, TRIES)
        for least in GROUP_SIZES
    ]
    if any(surplus.matters(MIN_GAP, MIN_RATIO) for surplus in surpluses):
        least = LARGE_GROUP if shares[LARGE_GROUP].gap > LARGE_GROUPS_SHARE_OF_GAP * shares[PAIR].gap else PAIR
        return _raise(comparison, least, count, shares[least].share, shares[least].expected)
    if _is_written_over_again(synthetic, comparison.reference):
        return _raise(comparison, PAIR, len(synthetic.corpus), shares[PAIR].share, shares[PAIR].expected)
    if any(surplus.may_matter(MIN_GAP, MIN_RATIO) for surplus in surpluses):
        repeated = synthetic.among(synthetic.kept)[:count][_group_sizes(groups[synthetic]) >= PAIR]
        rows = row_numbers(synthetic.corpus, repeated)
        return unsure("repeated_rows", shares[PAIR].share, shares[PAIR].expected, rows)
    return clear("repeated_rows", shares[PAIR].share, shares[PAIR].expected)


def _is_written_over_again(synthetic: Rows, reference: Rows) -> bool:
    """A small sample of a large file seldom holds both rows of a pair, so count exact repeats in the whole file."""
    ours, real = (
        np.unique(side.corpus.text_hashes[side.kept], return_counts=True)[1] for side in (synthetic, reference)
    )
    chance_of_a_pair = (real * (real - 1)).sum() / (real.sum() * (real.sum() - 1))
    surplus, expected = 1 - len(ours) / ours.sum(), chance_of_a_pair * (ours.sum() - 1) / 2
    return bool(
        ours.sum() > real.sum() and surplus >= max(MIN_SURPLUS_OF_WHOLE_FILE, MIN_RATIO_OF_WHOLE_FILE * expected)
    )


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
    # Real repeats are set aside too. Left in, they would lack synthetic counterparts and look like missing topics.
    natural = {side: side.order[repeating_rows(side.corpus, side.order)] for side in comparison.sides[1:]}
    return raised(finding, examples, natural | {synthetic: indices[~is_original]})
