"""Confidence intervals by test inversion.

Scores are capped at 100 and distances at 0. Near a cap the estimates are biased, and a percentile bootstrap interval
often misses the true score. So the estimate's sampling distribution is simulated on a grid of hypothesised true scores,
and the interval holds those under which the observed score is not in a tail.
"""

from typing import NamedTuple

import numpy as np

from likewise.arrays import Floats

STEPS = np.linspace(4.5, -4.5, 19)[:, None]
"""The grid: how much further apart the sides are than estimated, in standard errors."""
AS_ESTIMATED = len(STEPS) // 2

# A small sample that happens to lack outliers both scores high and underestimates its variance. So each tail shrinks
# from the nominal 2.5% as the rows get fewer. Set on `benchmarks/intervals.py`, to bring coverage near 95%.
SMALL_SAMPLE_ROWS, SMALL_SAMPLE_TAIL = 250, 0.0125
LARGE_SAMPLE_ROWS, LARGE_SAMPLE_TAIL = 2_000, 0.025
# At a cap, many true scores have the same quantile. This offset picks the one that gives the widest interval.
TIE_BREAK = 1e-6


class Simulation(NamedTuple):
    truths: Floats
    """The hypothesised true value at each step: (steps, 1, ...)."""
    replicates: Floats
    """The simulated estimates at each step: (steps, replicates, ...)."""


def invert(point: float, truths: Floats, replicates: Floats, rows: int) -> tuple[float, float]:
    """The true scores whose replicates have `point` between their tails. `rows` is the smaller side's."""
    tail = np.interp(
        np.log(rows), np.log([SMALL_SAMPLE_ROWS, LARGE_SAMPLE_ROWS]), [SMALL_SAMPLE_TAIL, LARGE_SAMPLE_TAIL]
    )
    lows, highs = np.maximum.accumulate(np.quantile(replicates, [tail, 1 - tail], axis=1), axis=1)
    low, high = np.interp(point - TIE_BREAK, highs, truths), np.interp(point + TIE_BREAK, lows, truths)
    return min(float(low), point), max(float(high), point)
