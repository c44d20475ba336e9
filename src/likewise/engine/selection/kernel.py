"""How alike two rows are in meaning and in structure, over all their scored columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from likewise.arrays import Floats, Integers, Mask
from likewise.engine.scoring.sample import Sample

# These were set on `benchmarks/selecting.py`.
SHARPNESS = 2
STRUCTURE_WEIGHT = 0.2
QUANTILES, QUANTILE_WIDTH = np.linspace(0, 1, 11), 0.07
COSINES_AT_ONCE = 2**22


@dataclass(frozen=True)
class Features:
    """One line for each row. A column that the row leaves empty is zeros."""

    meaning: Floats
    """The columns' embeddings end to end, so that a dot product is their mean cosine."""
    structure: Floats
    """Each structure feature as bumps along its quantiles in the reference."""

    def __len__(self) -> int:
        return len(self.meaning)

    def __getitem__(self, rows: Integers | Mask) -> Features:
        return Features(self.meaning[rows], self.structure[rows])

    def likeness_to(self, row: int) -> Floats:
        likeness: Floats = _kernel(self.meaning @ self.meaning[row]) + self.structure @ self.structure[row]
        return likeness

    def mean_likeness(self, real: Features) -> Floats:
        """Each row's nearest real row is left out, so that lying near one record gains nothing."""
        step, means = max(1, COSINES_AT_ONCE // len(real)), []
        for start in range(0, len(self), step):
            likeness = _kernel(self.meaning[start : start + step] @ real.meaning.T)
            means.append((likeness.sum(axis=1) - likeness.max(axis=1)) / max(len(real) - 1, 1))
        mean: Floats = np.concatenate(means) + self.structure @ real.structure.mean(axis=0)
        return mean


def features_of(columns: Sequence[Sample], rows: Integers, real: Sequence[Sample]) -> Features:
    """`rows` are ascending row numbers, and take in those of all the `columns`."""
    scale = len(columns) ** -0.5
    meaning = np.zeros((len(rows), len(columns), columns[0].embeddings.shape[1]), np.float32)
    structure = np.zeros((len(rows), len(columns), real[0].structure.shape[1] * len(QUANTILES)), np.float32)
    for place, (column, real_column) in enumerate(zip(columns, real, strict=True)):
        lines = np.searchsorted(rows, column.row_numbers)
        meaning[lines, place] = column.embeddings
        structure[lines, place] = np.hstack(list(map(_bumps, column.structure.T, real_column.structure.T, strict=True)))
    meaning *= scale
    structure *= scale * STRUCTURE_WEIGHT**0.5
    return Features(meaning.reshape(len(rows), -1), structure.reshape(len(rows), -1))


def _kernel(cosines: Floats) -> Floats:
    return np.exp(SHARPNESS * (cosines - 1))


def _bumps(values: Floats, real: Floats) -> Floats:
    ordered = np.sort(real)
    quantiles = (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")) / (2 * len(real))
    bumps = np.exp(-(((quantiles[:, None] - QUANTILES) / QUANTILE_WIDTH) ** 2) / 2)
    unit: Floats = bumps / np.linalg.norm(bumps, axis=1, keepdims=True)
    return unit
