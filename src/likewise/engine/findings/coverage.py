"""Coverage: the share of real rows that have a synthetic row nearby. After Naeem and others, 2020."""

import numpy as np

from likewise.arrays import Floats, Mask
from likewise.engine.findings.sides import Rows
from likewise.engine.findings.support.figures import noise_of, to_figure
from likewise.schema.figures import Figure

NEIGHBOURS = 5
ROUNDING = 1e-5
# Neighbouring rows are covered or missed together, so the error is larger than that of independent rows. Set on
# `benchmarks/ranking.py`, to bring the intervals near 95%.
NOISE_FACTOR = 1.5


def is_covered(real: Rows, embeddings: Floats) -> Mask:
    """Whether each real row has one of `embeddings` as near as its fifth-nearest real row."""
    count = _neighbours(real)
    radii = np.partition(real.similarities, -count, axis=1)[:, -count]
    covered: Mask = (real.embeddings @ embeddings.T).max(axis=1, initial=-np.inf) >= radii - ROUNDING
    return covered


def measure_coverage(reference: Rows, original: Rows) -> Figure:
    """The radii follow from the reference alone, so that a file cannot gain by having fewer rows."""
    covered = is_covered(reference, original.embeddings)
    noise = NOISE_FACTOR * noise_of(covered.astype(float), reference.corpus.text_hashes[reference.indices])
    # Among rows from one source, every order of nearness is equally likely, so the chance of a miss is hypergeometric.
    others = len(reference) - 1 - np.arange(_neighbours(reference))
    real_share = 1 - float(np.prod(others / (others + original.sampled)))
    return to_figure(float(covered.mean()), noise, len(reference), real_share, len(reference))


def _neighbours(real: Rows) -> int:
    return min(NEIGHBOURS, len(real) - 1)
