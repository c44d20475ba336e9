"""Intervals, by asking which true scores could have given the estimate.

Scores are capped at 100 and distances at 0, so near there every estimate errs the same way, and the spread of a
bootstrap misses the truth. Instead, the gap between the sides is narrowed and widened in steps, and other samples are
simulated at each.
"""

from typing import NamedTuple

import numpy as np

from likewise.arrays import Floats

STEPS = np.linspace(4.5, -4.5, 19)[:, None]
"""How far the gap is widened, in standard errors."""
AS_ESTIMATED = len(STEPS) // 2


class Simulation(NamedTuple):
    truths: Floats
    """The true value at each step: (steps, 1, ...)."""
    replicates: Floats
    """What samples would estimate at each step: (steps, replicates, ...)."""


def invert(point: float, truths: Floats, replicates: Floats, rows: int) -> tuple[float, float]:
    """The true scores whose samples have the point within their middle 95%, or 97.5% if the `rows` are few."""
    # A small sample that happens to lack its odd rows both scores high and underrates its own noise.
    tail = np.interp(np.log(rows), np.log([250, 2_000]), [0.0125, 0.025])
    lows, highs = np.maximum.accumulate(np.quantile(replicates, [tail, 1 - tail], axis=1), axis=1)
    # The nudges pick the far end of a flat stretch, where the scores sit at a cap.
    low, high = np.interp(point - 1e-6, highs, truths), np.interp(point + 1e-6, lows, truths)
    return min(float(low), point), max(float(high), point)
