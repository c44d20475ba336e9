"""Structure similarity: how alike the sides are in sentence count, words per sentence and characters per word.

`reference` and `synthetic` are one feature's value for each row.
"""

import math

import numpy as np

from likewise.arrays import Floats, Hashes
from likewise.engine.scoring.randomness import sampling_noise
from likewise.engine.scoring.simulation import STEPS, Simulation

DECILES = np.arange(1, 10) / 10
# The quadratic from a distance to a score, highest power first. From NVIDIA NeMo Safe Synthesizer.
SCORE_CURVE = (74.4, -166.46, 103.05)


def structure_score(distance: Floats | float) -> Floats:
    return np.asarray(np.clip(np.polyval(SCORE_CURVE, distance), 0, 100))


def plain_distance(reference: Floats, synthetic: Floats) -> float:
    edges = np.histogram_bin_edges(np.concatenate([reference, synthetic]), bins="doane")
    first, second = (np.histogram(values, edges)[0] / len(values) for values in (reference, synthetic))
    return float(np.sqrt(_divergence(first, second)))


def corrected_distance(reference: Floats, synthetic: Floats) -> float:
    """The Jensen-Shannon distance over decile bins, less the divergence's small-sample bias."""
    first, second = _memberships(reference, synthetic)
    return float(_corrected(first.mean(axis=0), second.mean(axis=0), len(first), len(second)))


def simulate_distance(
    reference: Floats, synthetic: Floats, reference_keys: Hashes, synthetic_keys: Hashes
) -> Simulation:
    """Each hypothesised distance moves the histograms along the line through both, before sampling noise is added."""
    first, second = _memberships(reference, synthetic)
    p, q = first.mean(axis=0), second.mean(axis=0)
    sizes = len(first), len(second)
    distances = np.maximum(0, _corrected(p, q, *sizes) + STEPS * np.sqrt(_bias_per_bin(*sizes)))
    offsets = distances[..., None] / (np.sqrt(_divergence(p, q)) or 1.0) * (p - q) / 2
    true_p, true_q = _as_shares((p + q) / 2 + offsets), _as_shares((p + q) / 2 - offsets)
    drawn_p = _as_shares(true_p + sampling_noise(first, reference_keys))
    drawn_q = _as_shares(true_q + sampling_noise(second, synthetic_keys))
    return Simulation(np.sqrt(_divergence(true_p, true_q)), _corrected(drawn_p, drawn_q, *sizes))


def _memberships(reference: Floats, synthetic: Floats) -> tuple[Floats, Floats]:
    """Each side's values, one-hot encoded by decile bin. Empty bins are left out."""
    pooled = np.concatenate([reference, synthetic])
    # A bin holds its upper edge. An edge at the maximum would separate no rows, so it moves just below.
    edges = np.minimum(np.quantile(pooled, DECILES), np.nextafter(pooled.max(), -np.inf))
    bins = np.searchsorted(edges, pooled)
    memberships = (bins[:, None] == np.unique(bins)).astype(np.float64)
    return memberships[: len(reference)], memberships[len(reference) :]


def _corrected(p: Floats, q: Floats, n: int, m: int) -> Floats:
    distance: Floats = np.sqrt(np.maximum(0, _divergence(p, q) - (p.shape[-1] - 1) * _bias_per_bin(n, m)))
    return distance


def _bias_per_bin(n: int, m: int) -> float:
    """The expected divergence of two samples from one source, per degree of freedom (chi-squared approximation)."""
    return (1 / n + 1 / m) / (8 * math.log(2))


def _divergence(p: Floats, q: Floats) -> Floats:
    """Jensen-Shannon, in bits, along the last axis."""
    divergence: Floats = np.maximum(0, _entropy((p + q) / 2) - (_entropy(p) + _entropy(q)) / 2)
    return divergence


def _entropy(shares: Floats) -> Floats:
    entropy: Floats = -(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1)
    return entropy


def _as_shares(histograms: Floats) -> Floats:
    clipped = np.maximum(histograms, 0)
    shares: Floats = clipped / clipped.sum(axis=-1, keepdims=True)
    return shares
