"""A linear classifier in closed form, which is quick to fit and to import."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from likewise.arrays import Floats, Integers
from likewise.engine.findings.sides import Rows
from likewise.engine.findings.support.style import Trait, style_of

FOLDS = 5
PENALTY_PER_ROW = 0.01


def ridge_scores(training: Floats, targets: Floats, test: Floats, penalty: float) -> Floats:
    centre = training.mean(axis=0)
    centred = training - centre
    gram = centred.T @ centred + penalty * np.eye(len(centre), dtype=centred.dtype)
    scores: Floats = (test - centre) @ np.linalg.solve(gram, centred.T @ targets) + targets.mean(axis=0)
    return scores


def ranks(values: Floats) -> Floats:
    """From 0 to 1, with ties at their middle."""
    ordered = np.sort(values)
    return (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")) / (2 * len(values))


def auc(values: Floats, positives: int) -> float:
    """The chance that one of the first `positives` values is above one of the rest."""
    ranked = ranks(values)
    return float(ranked[:positives].mean() - ranked[positives:].mean() + 0.5)


@dataclass(frozen=True)
class Contest:
    """A classifier's attempt to pick out the rows of `side` from those of `reference`."""

    side: Rows
    reference: Rows

    @cached_property
    def style(self) -> dict[Trait, Floats]:
        return style_of(self.side, self.reference)

    @cached_property
    def scores(self) -> Floats:
        """Each from a model that was not trained on its row. Those of `side` come first."""
        embeddings = np.vstack([self.side.embeddings, self.reference.embeddings])
        traits = 2 * np.column_stack(list(map(ranks, self.style.values()))) - 1
        features = np.hstack([embeddings, traits, traits**2, traits**3], dtype=np.float32)
        targets = (np.arange(len(features)) < len(self.side)).astype(np.float32)
        folds, scores = _folds(embeddings), np.zeros(len(features))
        for fold in np.unique(folds) if folds.any() else ():
            test = folds == fold
            predicted = ridge_scores(features[~test], targets[~test], features[test], PENALTY_PER_ROW * len(features))
            # A fold rich in one side leaves a training set poor in it, which must not show in the scores.
            scores[test] = predicted - targets[~test].mean()
        return scores.round(5)

    @property
    def auc(self) -> float:
        return auc(self.scores, len(self.side))


def _folds(embeddings: Floats) -> Integers:
    """A row shares its fold with its nearest neighbour. Else a copy, or another answer to the same prompt, teaches the
    model the opposite of the truth about it, and the AUC falls far below one half."""
    similarities = embeddings @ embeddings.T
    np.fill_diagonal(similarities, -np.inf)
    nearest = similarities.argmax(axis=1)
    roots = nearest
    for _ in range(len(nearest).bit_length()):
        roots = roots[roots]
    folds: Integers = np.unique(np.minimum(roots, nearest[roots]), return_inverse=True)[1] % FOLDS
    return folds
