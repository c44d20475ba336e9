"""Rounds weights to 8 bits so that their errors cancel on real text.

Rounding each weight to its nearest level moves all the rows of a topic the same way, which moves the score. Here each
input's weights make up for the errors of earlier inputs that vary with it, as in GPTQ (Frantar and others, 2022).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from likewise.arrays import Floats

MAX_LEVEL = 127
# Without VNNI, x86 adds the products of neighbouring inputs in 16 bits. With each pair's levels kept to this sum that
# never overflows, so one graph is exact on every CPU.
MAX_PAIR_SUM = 128
# The probes are few, so their correlations are only partly believed, and no input is taken for constant.
DAMPING, VARIANCE_FLOOR = 0.2, 0.02


class Rounded(NamedTuple):
    levels: NDArray[np.int8]
    steps: Floats
    """The size of a level in each column."""
    offset: Floats
    """What the average input's product loses by the rounding."""


def round_weights(weight: Floats, inputs: Floats) -> Rounded:
    """`weight` is inputs by outputs, and `inputs` has a row for each token of the probes."""
    pairs = np.add.reduceat(weight, np.arange(0, len(weight), 2))
    steps = np.maximum(np.abs(weight).max(axis=0), np.abs(pairs).max(axis=0)).clip(min=1e-9) / MAX_LEVEL
    exact, feedback = weight / steps, _feedback(inputs)
    levels, errors = np.zeros_like(exact), np.zeros(exact.shape, np.float32)
    for row in range(len(exact)):
        neighbour = levels[row - 1] * (row % 2)
        lowest = np.maximum(-MAX_LEVEL, -MAX_PAIR_SUM - neighbour)
        highest = np.minimum(MAX_LEVEL, MAX_PAIR_SUM - neighbour)
        levels[row] = np.rint(exact[row] + feedback[row, :row] @ errors[:row]).clip(lowest, highest)
        errors[row] = exact[row] - levels[row]
    return Rounded(levels.astype(np.int8), steps, inputs.mean(axis=0) @ errors * steps)


def _feedback(inputs: Floats) -> Floats:
    """How much of each earlier input's error an input takes on, from the triangular factor of their covariance."""
    centred = inputs - inputs.mean(axis=0, dtype=np.float64)
    covariance = centred.T @ centred
    variances = covariance.diagonal()
    covariance += np.diag(DAMPING * variances + VARIANCE_FLOOR * np.median(variances) + 1e-9)
    factor = np.linalg.cholesky(covariance[::-1, ::-1])[::-1, ::-1]
    return np.ascontiguousarray((factor / factor.diagonal()).T, np.float32)
