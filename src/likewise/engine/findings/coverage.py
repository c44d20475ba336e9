"""Coverage: the share of real rows that have a synthetic row nearby. After Naeem and others, 2020."""

import numpy as np

from likewise.arrays import Floats, Mask
from likewise.engine.findings.sides import Rows
from likewise.engine.findings.support.figures import noise_of, to_figure
from likewise.schema.figures import Figure

# A row's neighbourhood holds 1% of the reference, within these limits. On large references 10 predicted a trained
# model's F1 better than Naeem's 5; on a small one, 10 reach so far that almost any file covers it.
NEIGHBOUR_SHARE, MIN_NEIGHBOURS, MAX_NEIGHBOURS = 0.01, 3, 10
ROUNDING = 1e-5
# Neighbouring rows are covered or missed together, so the error is larger than that of independent rows. Set on
# `benchmarks/ranking.py`, to bring the intervals near 95%.
NOISE_FACTOR = 1.25


def is_covered(real: Rows, embeddings: Floats, neighbours: int) -> Mask:
    """Whether each real row has one of `embeddings` as near as the furthest of its nearest real `neighbours`."""
    count = min(neighbours, len(real) - 1)
    radii = np.partition(real.similarities, -count, axis=1)[:, -count]
    covered: Mask = (real.embeddings @ embeddings.T).max(axis=1, initial=-np.inf) >= radii - ROUNDING
    return covered


def measure_coverage(reference: Rows, original: Rows) -> Figure:
    """The radii follow from the reference alone, so that a file cannot gain by having fewer rows."""
    neighbours = min(max(MIN_NEIGHBOURS, round(NEIGHBOUR_SHARE * len(reference))), MAX_NEIGHBOURS)
    covered = is_covered(reference, original.embeddings, neighbours)
    noise = NOISE_FACTOR * noise_of(covered.astype(float), reference.corpus.text_hashes[reference.indices])
    # Among rows from one source, every order of nearness is equally likely, so the chance of a miss is hypergeometric.
    others = len(reference) - 1 - np.arange(neighbours)
    real_share = 1 - float(np.prod(others / (others + original.sampled)))
    return to_figure(float(covered.mean()), noise, len(reference), real_share, len(reference))
