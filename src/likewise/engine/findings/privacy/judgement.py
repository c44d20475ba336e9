"""Whether a side's matches are more than real data shows by itself.

They are if there are too many of them, if one of them is unlike any overlap between real rows, or if they make up the
bulk of a side. docs/privacy.md gives the reasons for each limit.
"""

import numpy as np

from likewise.arrays import Floats, Mask
from likewise.engine.findings.privacy.distinct import Distinct
from likewise.engine.findings.privacy.natural import Natural, count_from
from likewise.engine.findings.privacy.overlap import Overlap
from likewise.engine.findings.privacy.replays import PERSONAL_BITS
from likewise.engine.findings.support.significance import FALSE_ALARM_RATE
from likewise.schema.findings import PrivacyKind

THRESHOLDS = np.append(0, 20 * 2 ** (np.arange(9) / 2))
MIN_EXCESS = 1.5
MIN_COMMONPLACE_SHARE = 0.006
# Stands in for a count of no natural matches, which would make any match significant.
MIN_NATURAL_COUNT = 0.3
SMALL_COUNT = 3
SMALL_COUNT_SLACK = 1.4

COMMONPLACE_BITS = 50
RECORD_BITS = 100
"""Two people do not write a row this surprising by chance."""
DISTINCTIVE_BITS = 160
"""A row of about 20 words of prose, or a passage of 27."""
MIN_PRECEDENT = 0.25

LARGE_REFERENCE_TEXTS, LARGE_TOTAL_TEXTS = 950, 20_000
MAX_ENTERED_TWICE = 2
MAX_SHARE_ENTERED_TWICE = 0.15


def judge(kind: PrivacyKind, overlap: Overlap, natural: Natural) -> float | None:
    """The bits from which matches belong to a finding, or None if there is no finding."""
    if len(overlap.matches[kind]) == 0:
        return None
    if kind == "copied_rows" and is_mostly_copied(overlap, natural.own):
        return 0
    observed = count_from(THRESHOLDS, overlap.matches[kind].bits)
    exceeds = observed >= MIN_EXCESS * natural.rate(kind, THRESHOLDS) * overlap.side.count
    matters = (THRESHOLDS >= COMMONPLACE_BITS) | (observed >= MIN_COMMONPLACE_SHARE * overlap.side.count)
    bits = min(
        THRESHOLDS[exceeds & matters & _is_significant(kind, observed, overlap, natural)].min(initial=np.inf),
        _unprecedented(kind, overlap, natural).min(initial=np.inf),
    )
    if bits == np.inf:
        return None
    # Weaker matches belong to the finding for as long as real data has clearly fewer.
    return float(THRESHOLDS[exceeds].min(initial=bits))


def is_mostly_copied(overlap: Overlap, own: Overlap) -> bool:
    """So much of a side is in the reference that no repeats within the reference excuse it."""
    copies, fewest = overlap.matches["copied_rows"], min(overlap.side.count, own.side.count)
    return len(copies) >= 0.95 * fewest or len(copies.reaching(COMMONPLACE_BITS)) >= 0.25 * fewest


def _is_significant(kind: PrivacyKind, observed: Floats, overlap: Overlap, natural: Natural) -> Mask:
    from scipy.special import betainc

    # Where real data has only a few matches, somewhat weaker ones count too, so that luck cannot clear the field.
    nearly = np.minimum(natural.count(kind, THRESHOLDS / SMALL_COUNT_SLACK), SMALL_COUNT)
    count = np.maximum(natural.count(kind, THRESHOLDS), nearly).clip(MIN_NATURAL_COUNT)
    # The negative binomial's tail: a Poisson count whose rate is known only from another count.
    p_values = betainc(observed.clip(1), count, overlap.side.count / (overlap.side.count + natural.trials))
    # Against one natural match or none, the test is about ten times as cautious as its level says.
    levels = FALSE_ALARM_RATE * np.where((count <= 1) & (observed >= 2 * SMALL_COUNT), 10, 1)
    return (observed > SMALL_COUNT) & (np.asarray(p_values, float) < levels)


def _unprecedented(kind: PrivacyKind, overlap: Overlap, natural: Natural) -> Floats:
    """The bits of matches that are a leak however few they are."""
    bits = overlap.matches[kind].bits
    if kind == "replayed_identifiers":
        is_usual = natural.count(kind, np.array([PERSONAL_BITS]))[0] >= SMALL_COUNT
        return bits[(bits >= PERSONAL_BITS) & (not is_usual)]
    bits = bits[bits >= _limit_of_precedent(kind, natural)]
    distinctive = bits[bits >= DISTINCTIVE_BITS]
    if kind == "copied_spans" or len(distinctive) > _entered_twice(kind, overlap.side, natural.own.side):
        return distinctive
    return bits[bits >= _bits_of_a_lone_leak(kind, overlap.side.count, natural.own.side.count)]


def _limit_of_precedent(kind: PrivacyKind, natural: Natural) -> float:
    """The bits beyond which real matches set no precedent. It takes one at 70%, four at half or 20 at a third."""
    # Short shared passages are mere phrases, and a record entered twice is no precedent for a passage lifted from one.
    precedents = [natural.matches("near_copies"), natural.matches("copied_spans", 0.8 * DISTINCTIVE_BITS)]
    if kind != "copied_spans":
        precedents.append(natural.matches("copied_rows"))
    # A collection that holds one record twice may hold any twice, whatever its length.
    if kind == "copied_rows" and (precedents[-1][0] >= RECORD_BITS).any():
        return np.inf
    bits, weights = np.concatenate(precedents, axis=1)
    for limit in np.geomspace(COMMONPLACE_BITS, 2.5 * DISTINCTIVE_BITS, 50):
        near = bits >= limit / 3
        if weights[near] @ np.minimum(bits[near] / limit, 1) ** 4 < MIN_PRECEDENT:
            return float(limit)
    return np.inf


def _entered_twice(kind: PrivacyKind, side: Distinct, reference: Distinct) -> float:
    """How many distinctive rows may match because real collections hold some records twice, as is or reworded."""
    if kind == "near_copies":
        allowed = 2 * MAX_ENTERED_TWICE * max(1, side.count / reference.count) ** 0.5
    else:
        # A small reference seldom holds both rows of a pair, but a larger side from the same collection does.
        pairs = np.sum((side.copies == 2) & (side.lengths >= 20) & ~np.isin(side.keys, reference.keys))
        expected = 2 * pairs * reference.count / side.count
        allowed = MAX_ENTERED_TWICE + 2 * expected
    return float(min(allowed, MAX_SHARE_ENTERED_TWICE * min(side.count, reference.count)))


def _bits_of_a_lone_leak(kind: PrivacyKind, texts: int, reference_texts: int) -> float:
    """The more rows there are without a record entered twice, the less one match can be put down to that."""
    is_large_reference = reference_texts >= LARGE_REFERENCE_TEXTS
    if reference_texts + texts >= LARGE_TOTAL_TEXTS:
        return RECORD_BITS if is_large_reference or kind == "copied_rows" else DISTINCTIVE_BITS
    if kind == "near_copies":
        return 4 * DISTINCTIVE_BITS
    return 2 * DISTINCTIVE_BITS if is_large_reference else np.inf
