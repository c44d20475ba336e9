"""Semantic similarity: the cosine of the two sides' mean embeddings."""

import numpy as np

from likewise.arrays import Floats, Hashes
from likewise.engine.scoring.randomness import sampling_noise
from likewise.engine.scoring.simulation import STEPS, Simulation

# The corrected cosine of a tiny sample can lie far outside -1 to 1. Clipping keeps such outliers from setting the step.
MAX_REPLICATE = 2


def semantic_score(cosine: Floats | float) -> Floats:
    return np.asarray(np.clip(100 * cosine, 0, 100))


def plain_cosine(reference: Floats, synthetic: Floats) -> float:
    return float(_direction(_mean(reference)) @ _direction(_mean(synthetic)))


def corrected_cosine(reference: Floats, synthetic: Floats) -> float:
    """The cosine with unbiased squared norms. The plain cosine is biased low, the more so the smaller the sample."""
    return float(_mean(reference) @ _mean(synthetic) / np.sqrt(_squared_norm(reference) * _squared_norm(synthetic)))


def simulate_cosine(reference: Floats, synthetic: Floats, reference_keys: Hashes, synthetic_keys: Hashes) -> Simulation:
    """Each hypothesised cosine rotates the two means, in the plane that they span, before sampling noise is added."""
    first, second = _direction(_mean(reference)), _direction(_mean(synthetic))
    plane = np.stack([_direction(first + second), _direction(first - second)])
    noises = sampling_noise(reference, reference_keys), sampling_noise(synthetic, synthetic_keys)
    in_plane = [plane @ noise.T for noise in noises]
    squared_noises = [(noise**2).sum(axis=1) for noise in noises]
    crossed_noise = (noises[0] * noises[1]).sum(axis=1)
    lengths = np.sqrt(_squared_norm(reference)), np.sqrt(_squared_norm(synthetic))

    def replicate(cosines: Floats) -> Floats:
        half = np.arccos(cosines) / 2
        a, b = (
            lengths[0] * np.hstack([np.cos(half), np.sin(half)]),
            lengths[1] * np.hstack([np.cos(half), -np.sin(half)]),
        )
        dots = lengths[0] * lengths[1] * cosines + a @ in_plane[1] + b @ in_plane[0] + crossed_noise
        norms = [
            _without_noise(length**2 + 2 * mean @ noise + squared, squared.mean())
            for length, mean, noise, squared in zip(lengths, (a, b), in_plane, squared_noises, strict=True)
        ]
        return np.asarray(dots / np.sqrt(norms[0] * norms[1]))

    centre = np.clip([[corrected_cosine(reference, synthetic)]], -1, 1)
    truths = np.clip(centre - STEPS * replicate(centre).clip(-MAX_REPLICATE, MAX_REPLICATE).std(), -1, 1)
    return Simulation(truths, replicate(truths))


def _squared_norm(embeddings: Floats) -> Floats:
    """An unbiased estimate of the true mean's squared norm: the mean dot product of distinct unit rows."""
    squared = _mean(embeddings) @ _mean(embeddings)
    return _without_noise(squared, (1 - squared) / (len(embeddings) - 1))


def _without_noise(squared_norm: Floats, noise: Floats | np.floating) -> Floats:
    # With a few unrelated rows the unbiased estimate can be negative. The plain norm, used then, shrinks the cosine.
    return np.where(squared_norm > noise, squared_norm - noise, np.maximum(squared_norm, np.finfo(np.float32).tiny))


def _mean(embeddings: Floats) -> Floats:
    mean: Floats = embeddings.mean(axis=0, dtype=np.float64)
    return mean


def _direction(vector: Floats) -> Floats:
    return vector / (np.linalg.norm(vector) or 1.0)
