"""Whether a difference between two scores is beyond sampling noise."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from likewise.arrays import Floats
from likewise.schema.responses import Difference

# Each tail of a 95% interval. It is under 2.5% because replicates keep the histograms' bins fixed, and so understate
# the variance a little. Set on `benchmarks/comparisons.py`.
TAIL = 0.015


class Sampled(NamedTuple):
    score: float
    replicates: Floats
    """The score as other samples might have given it."""

    @classmethod
    def from_noise(cls, score: float, noise: Sequence[float]) -> Sampled:
        return cls(score, score + np.array(noise))


def judge(baseline: Sampled, candidate: Sampled) -> Difference:
    """A paired comparison: a row that both runs scored has the same noise in both, which cancels in the gaps."""
    difference, replicate_gaps = candidate.score - baseline.score, candidate.replicates - baseline.replicates
    tails = [TAIL, 1 - TAIL]
    centred = difference + np.quantile(replicate_gaps - np.median(replicate_gaps), tails)
    # Near 100 a small sample's score is biased low. The basic (reverse percentile) bootstrap interval corrects for
    # that, and the result spans both intervals.
    mirrored = 2 * difference - np.quantile(replicate_gaps, tails)
    low, high = np.round(np.sort([*centred, *mirrored])[[0, -1]], 2)
    return Difference(
        difference=round(difference, 2),
        interval=(low, high),
        outcome="better" if low > 0 else "worse" if high < 0 else "too_close",
    )
