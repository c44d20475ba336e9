"""Semantic similarity: the cosine of the two sides' mean embeddings."""

import numpy as np

from likewise.arrays import Floats, Hashes
from likewise.scoring.randomness import sampling_noise


def semantic_score(cosine: Floats | float) -> Floats:
    return np.asarray(np.clip(100 * cosine, 0, 100))


def plain_cosine(reference: Floats, synthetic: Floats) -> float:
    return float(_direction(_mean(reference)) @ _direction(_mean(synthetic)))


def corrected_cosine(reference: Floats, synthetic: Floats) -> float:
    return float(_mean(reference) @ _mean(synthetic) / np.sqrt(_squared_norm(reference) * _squared_norm(synthetic)))


def replicate_cosine(reference: Floats, synthetic: Floats, reference_keys: Hashes, synthetic_keys: Hashes) -> Floats:
    """The corrected cosine of other samples, were the true means as far apart as the corrected cosine says."""
    half_angle = np.arccos(np.clip(corrected_cosine(reference, synthetic), -1, 1)) / 2
    first, second = _direction(_mean(reference)), _direction(_mean(synthetic))
    middle, offset = np.cos(half_angle) * _direction(first + second), np.sin(half_angle) * _direction(first - second)
    reference_means, reference_norms = _replicate_means(reference, reference_keys, middle + offset)
    synthetic_means, synthetic_norms = _replicate_means(synthetic, synthetic_keys, middle - offset)
    cosines: Floats = (reference_means * synthetic_means).sum(axis=1) / np.sqrt(reference_norms * synthetic_norms)
    return cosines


def _replicate_means(embeddings: Floats, keys: Hashes, direction: Floats) -> tuple[Floats, Floats]:
    noise = sampling_noise(embeddings, keys)
    means = np.sqrt(_squared_norm(embeddings)) * direction + noise
    return means, _without_noise((means**2).sum(axis=1), (noise**2).sum(axis=1).mean())


def _squared_norm(embeddings: Floats) -> Floats:
    """The mean dot product of distinct unit rows: the mean's squared norm, less what sampling adds to it."""
    squared = _mean(embeddings) @ _mean(embeddings)
    return _without_noise(squared, (1 - squared) / (len(embeddings) - 1))


def _without_noise(squared_norm: Floats, noise: Floats) -> Floats:
    # A few rows with nothing in common can leave no positive estimate; the plain norm is then the cautious one.
    return np.where(squared_norm > noise, squared_norm - noise, np.maximum(squared_norm, np.finfo(np.float32).tiny))


def _mean(embeddings: Floats) -> Floats:
    mean: Floats = embeddings.mean(axis=0, dtype=np.float64)
    return mean


def _direction(vector: Floats) -> Floats:
    return vector / (np.linalg.norm(vector) or 1.0)
