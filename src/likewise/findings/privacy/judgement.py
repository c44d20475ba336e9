"""Whether a side's matches are more than real data shows by itself.

They are if there are too many of them, if one of them is unlike any overlap between real rows, or if they make up the
bulk of a side. docs/privacy.md gives the reasons for each limit.
"""

import numpy as np

from likewise.arrays import Floats, Mask
from likewise.diagnosis import PrivacyKind
from likewise.findings.check import FALSE_ALARM_RATE
from likewise.findings.privacy.natural import Natural, count_from
from likewise.findings.privacy.overlap import Overlap
from likewise.findings.privacy.replays import PERSONAL_BITS

THRESHOLDS = np.append(0, 20 * 2 ** (np.arange(9) / 2))
MIN_EXCESS = 1.5
# Stands in for a count of no natural matches, which would make any match significant.
MIN_NATURAL_COUNT = 0.3
SMALL_COUNT = 3
SMALL_COUNT_SLACK = 1.4

COMMONPLACE_BITS = 50
DISTINCTIVE_BITS = 160
"""About 20 words of prose, or 27 of the most ordinary words."""
MIN_PRECEDENT = 0.25

LARGE_REFERENCE_TEXTS, LARGE_TOTAL_TEXTS = 950, 20_000
MAX_ENTERED_TWICE = 2


def judge(kind: PrivacyKind, overlap: Overlap, natural: Natural) -> float | None:
    """The bits from which matches belong to a finding, or None if there is no finding."""
    if len(overlap.matches[kind]) == 0:
        return None
    if kind == "copied_rows" and is_mostly_copied(overlap, natural.own):
        return 0
    observed = count_from(THRESHOLDS, overlap.matches[kind].bits)
    exceeds = observed >= MIN_EXCESS * natural.rate(kind, THRESHOLDS) * overlap.side.count
    bits = min(
        THRESHOLDS[exceeds & _is_significant(kind, observed, overlap, natural)].min(initial=np.inf),
        _unprecedented(kind, overlap, natural).min(initial=np.inf),
    )
    if bits == np.inf:
        return None
    # Weaker matches belong to the finding for as long as real data has clearly fewer.
    return float(THRESHOLDS[exceeds].min(initial=bits))


def is_mostly_copied(overlap: Overlap, own: Overlap) -> bool:
    """So much of a side is in the reference that no repeats within the reference excuse it."""
    copied = len(overlap.texts("copied_rows"))
    return (
        copied >= 0.95 * min(overlap.side.count, own.side.count)
        or len(overlap.texts("copied_rows", COMMONPLACE_BITS)) >= 0.25 * overlap.side.count
    )


def _is_significant(kind: PrivacyKind, observed: Floats, overlap: Overlap, natural: Natural) -> Mask:
    from scipy.special import betainc

    # Where real data has only a few matches, somewhat weaker ones count too, so that luck cannot clear the field.
    nearly = np.minimum(natural.count(kind, THRESHOLDS / SMALL_COUNT_SLACK), SMALL_COUNT)
    count = np.maximum(natural.count(kind, THRESHOLDS), nearly).clip(MIN_NATURAL_COUNT)
    # The negative binomial's tail: a Poisson count whose rate is known only from another count.
    p_values = betainc(observed.clip(1), count, overlap.side.count / (overlap.side.count + natural.trials))
    # On counts as small as 1 the test is about ten times as cautious as its level says.
    return (observed > 0) & (p_values < FALSE_ALARM_RATE * np.clip(10 / count, 1, 10))


def _unprecedented(kind: PrivacyKind, overlap: Overlap, natural: Natural) -> Floats:
    """The bits of matches that are a leak by themselves."""
    bits = overlap.matches[kind].bits
    if kind == "replayed_identifiers":
        is_usual = natural.count(kind, np.array([PERSONAL_BITS]))[0] >= SMALL_COUNT
        return bits[(bits >= PERSONAL_BITS) & (not is_usual)]
    # A record entered twice is no precedent for a passage lifted from one.
    whole: list[PrivacyKind] = [] if kind == "copied_spans" else ["copied_rows"]
    bits = bits[bits >= _limit_of_precedent(*natural.matches("near_copies", "copied_spans", *whole))]
    distinctive = bits[bits >= DISTINCTIVE_BITS]
    if kind == "copied_spans" or len(distinctive) > _entered_twice(overlap, natural.own):
        return distinctive
    if natural.own.side.count + overlap.side.count >= LARGE_TOTAL_TEXTS:
        return bits[bits >= 2 * COMMONPLACE_BITS]
    may_be_entered_twice = kind == "copied_rows" and natural.own.side.count < LARGE_REFERENCE_TEXTS
    return bits[(bits >= 2 * DISTINCTIVE_BITS) & (not may_be_entered_twice)]


def _limit_of_precedent(bits: Floats, weights: Floats) -> float:
    """The bits beyond which real matches set no precedent. It takes one at 70%, four at half or 20 at a third."""
    ladder = COMMONPLACE_BITS * 1.05 ** np.arange(50)
    for limit in ladder:
        near = bits >= limit / 3
        if weights[near] @ np.minimum(bits[near] / limit, 1) ** 4 < MIN_PRECEDENT:
            return float(limit)
    return np.inf


def _entered_twice(overlap: Overlap, own: Overlap) -> float:
    """How many whole rows may match because a collection holds some records twice, though the reference shows none."""
    side = overlap.side
    # A small reference seldom holds both of a pair. A larger side that comes from the same collection does.
    is_pair = (side.copies == 2) & (side.lengths >= 20) & ~np.isin(side.keys, own.side.keys)
    expected = 2 * int(is_pair.sum()) * own.side.count / side.count
    return min(MAX_ENTERED_TWICE + 2 * expected, 0.15 * min(side.count, own.side.count))
