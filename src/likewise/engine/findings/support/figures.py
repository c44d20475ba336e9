"""From a value for each real row to a figure with its interval."""

import hashlib
from collections.abc import Sequence

import numpy as np

from likewise.arrays import Floats, Hashes
from likewise.engine.scoring.randomness import row_keys, sampling_noise
from likewise.schema.figures import Figure

FIGURES_VERSION = 3
"""Raise this with any change that moves utility or coverage. Text SQS has its own version, and keeps its series."""
NORMAL_QUANTILE = 1.96


def noise_of(values: Floats, text_hashes: Hashes) -> Floats:
    """Replicates of the error in the mean of `values`. It cancels between runs that share their real rows."""
    return sampling_noise(values[:, None], row_keys(text_hashes, "reference"))[:, 0]


def to_figure(share: float, noise: Floats, rows: int, real_share: float, basis: object) -> Figure:
    """`basis` is what two runs must share for their figures to mean the same."""
    low, high = _wilson_interval(share, float(noise.var()), rows)
    return Figure(
        score=round(100 * share, 2),
        interval=(round(100 * low, 2), round(100 * high, 2)),
        real_score=round(100 * real_share, 2),
        series=_digest((FIGURES_VERSION, basis)),
        noise=np.round(100 * noise, 3).tolist(),
    )


def mean_figure(columns: Sequence[Figure | None]) -> Figure | None:
    """The columns describe the same rows, so their errors are taken to move together."""
    figures = [figure for figure in columns if figure]
    if len(figures) < len(columns):
        return None
    if len(figures) == 1:
        return figures[0]
    score, low, high, real = np.mean([(f.score, *f.interval, f.real_score) for f in figures], axis=0).round(2)
    noise = np.sum([figure.noise for figure in figures], axis=0) / np.sqrt(len(figures))
    series = _digest(sorted(figure.series for figure in figures))
    return Figure(score=score, interval=(low, high), real_score=real, series=series, noise=noise.round(3).tolist())


def _wilson_interval(share: float, variance: float, rows: int) -> tuple[float, float]:
    """At the effective sample size that `variance` implies. Unlike a normal interval, it has a width at 0 and at 1."""
    spread = share * (1 - share)
    pull = NORMAL_QUANTILE**2 * (variance / spread if variance and spread else 1 / rows)
    centre, reach = share + pull / 2, (pull * spread + pull**2 / 4) ** 0.5
    return max(0.0, (centre - reach) / (1 + pull)), min(1.0, (centre + reach) / (1 + pull))


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
