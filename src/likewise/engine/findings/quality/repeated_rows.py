"""Rows that repeat other rows of the same file, exactly or lightly edited."""

from dataclasses import replace

import numpy as np

from likewise.arrays import Integers
from likewise.engine.findings.sides import Comparison, Rows
from likewise.engine.findings.support.excerpts import excerpt, row_numbers
from likewise.engine.findings.support.outcome import Outcome, clear, not_run, raised
from likewise.engine.findings.support.repeats import find_originals, repeating_rows
from likewise.schema.findings import Example, Finding
from likewise.schema.wording import percent

# Real text has many chance pairs but few large groups, so a collapse may show only among the latter.
LARGE_GROUP = 4
GROUP_SIZES = (2, LARGE_GROUP)
TRIES = 20
MIN_SURPLUS_OF_WHOLE_FILE = 0.2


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
    if _is_written_over_again(synthetic, comparison.reference):
        return _raise(comparison, 2, len(synthetic.corpus), shares[2].share, shares[2].expected)
    return clear("repeated_rows", shares[2].share, shares[2].expected)


def _is_written_over_again(synthetic: Rows, reference: Rows) -> bool:
    """A few rows of a large file seldom hold both of a pair, so its exact repeats are also counted over all of it."""
    ours, real = (
        np.unique(side.corpus.text_hashes[side.kept], return_counts=True)[1] for side in (synthetic, reference)
    )
    chance_of_a_pair = (real * (real - 1)).sum() / (real.sum() * (real.sum() - 1))
    surplus, expected = 1 - len(ours) / ours.sum(), chance_of_a_pair * (ours.sum() - 1) / 2
    return bool(ours.sum() > real.sum() and surplus >= max(MIN_SURPLUS_OF_WHOLE_FILE, 3 * expected))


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
