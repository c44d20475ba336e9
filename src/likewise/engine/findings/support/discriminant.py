"""Linear discriminant analysis of embeddings, cross-validated and calibrated: how likely is each label for a row?"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from likewise.arrays import Floats, Integers
from likewise.engine.findings.support.classifier import FOLDS
from likewise.engine.scoring.blas import one_blas_thread

# How far the covariance is shrunk towards a sphere. Anything from 0.5 to 0.95 found wrong labels about equally well.
SHRINKAGE = 0.8
# The scores are multiplied by at most this. Where no real row is misread, the likelihood would grow without bound.
MAX_SHARPNESS = 2
MIN_VARIANCE = 1e-6


@dataclass(frozen=True)
class Discriminant:
    """Scores are logits, with every label equally likely beforehand."""

    weights: Floats
    intercepts: Floats
    held_out: Floats
    """The scores of the training rows, each from the fold that did not see it."""

    @classmethod
    def fit(cls, embeddings: Floats, codes: Integers) -> Self:
        """Every code from 0 up needs at least two rows, so that each stratified fold has one to learn from."""
        from scipy.optimize import minimize_scalar
        from scipy.special import log_softmax

        folds = np.argsort(np.argsort(codes, kind="stable")) % FOLDS
        held_out = np.empty((len(codes), codes.max() + 1), np.float32)
        with one_blas_thread():
            fits = [_fit(embeddings[folds != fold], codes[folds != fold]) for fold in range(FOLDS)]
            for fold, (weights, intercepts) in enumerate(fits):
                held_out[folds == fold] = embeddings[folds == fold] @ weights + intercepts

        def balanced_log_loss(sharpness: float) -> float:
            own = log_softmax(sharpness * held_out, axis=1)[np.arange(len(codes)), codes]
            return float(-(own / np.bincount(codes)[codes]).sum())

        # Temperature scaling, which is how the reference's own noise enters the probabilities.
        sharpness = float(minimize_scalar(balanced_log_loss, bounds=(0, MAX_SHARPNESS)).x)
        weights, intercepts = (sharpness * np.mean(each, axis=0) for each in zip(*fits, strict=True))
        return cls(weights, intercepts, sharpness * held_out)

    def scores(self, embeddings: Floats) -> Floats:
        return np.asarray(embeddings @ self.weights + self.intercepts)


def _fit(embeddings: Floats, codes: Integers) -> tuple[Floats, Floats]:
    """scikit-learn's keeps a covariance for each label, which is far slower with many labels."""
    members = np.eye(codes.max() + 1, dtype=np.float32)[codes]
    means = members.T @ embeddings / members.sum(axis=0)[:, None]
    residuals = embeddings - means[codes]
    covariance = residuals.T @ residuals / len(codes)
    sphere = max(covariance.diagonal().mean(), MIN_VARIANCE) * np.eye(len(covariance))
    weights = np.linalg.solve((1 - SHRINKAGE) * covariance + SHRINKAGE * sphere, means.T).astype(np.float32)
    return weights, -(means * weights.T).sum(axis=1) / 2
