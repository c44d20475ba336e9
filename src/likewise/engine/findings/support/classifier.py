"""A classifier two-sample test: can a ridge classifier tell one side's rows from the other's?"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from likewise.arrays import Floats, Integers
from likewise.engine.findings.sides import Rows
from likewise.engine.findings.support.graphs import components
from likewise.engine.findings.support.style import Trait, style_of
from likewise.engine.scoring.blas import one_blas_thread

FOLDS = 5
# The L2 penalty grows with the row count, so it shrinks the weights equally at any sample size.
PENALTY_PER_ROW = 0.01


def ridge_scores(training: Floats, targets: Floats, test: Floats, penalty: float) -> Floats:
    """Ridge regression on 0/1 targets: a score for each test row, and for each column of `targets`."""
    from likewise.engine.scoring.libraries import Ridge

    with one_blas_thread():
        scores: Floats = Ridge(alpha=penalty, solver="cholesky").fit(training, targets).predict(test)
    return scores.reshape(len(test), *targets.shape[1:])


def ranks(values: Floats) -> Floats:
    """Mid-ranks, scaled to lie between 0 and 1."""
    from likewise.engine.scoring.libraries import rankdata

    return np.asarray((rankdata(values) - 0.5) / len(values))


def auc(values: Floats, positives: int) -> float:
    """The area under the ROC curve, where the first `positives` values are the positive class."""
    from likewise.engine.scoring.libraries import roc_auc_score

    return float(roc_auc_score(np.arange(len(values)) < positives, values))


@dataclass(frozen=True)
class Contest:
    """A cross-validated classifier that tells the rows of `side` from those of `reference`."""

    side: Rows
    reference: Rows

    @cached_property
    def style(self) -> dict[Trait, Floats]:
        return style_of(self.side, self.reference)

    @property
    def scores(self) -> Floats:
        """Out-of-fold scores, those of `side` first."""
        known = self.side.classifier_scores
        if self.reference not in known:
            known[self.reference] = self._cross_validate()
        return known[self.reference]

    @property
    def auc(self) -> float:
        return auc(self.scores, len(self.side))

    def _cross_validate(self) -> Floats:
        embeddings = np.vstack([self.side.embeddings, self.reference.embeddings])
        # A cubic in each trait's rank lets a linear model see a trait that is too extreme, or too uniform.
        traits = 2 * np.column_stack(list(map(ranks, self.style.values()))) - 1
        features = np.hstack([embeddings, traits, traits**2, traits**3], dtype=np.float32)
        targets = (np.arange(len(features)) < len(self.side)).astype(np.float32)
        folds, scores = _folds(embeddings), np.zeros(len(features))
        for fold in np.unique(folds) if folds.any() else ():
            test = folds == fold
            predicted = ridge_scores(features[~test], targets[~test], features[test], PENALTY_PER_ROW * len(features))
            # The folds are not stratified. Subtracting each training set's base rate makes their scores comparable.
            scores[test] = predicted - targets[~test].mean()
        return scores.round(5)


def _folds(embeddings: Floats) -> Integers:
    """Grouped folds, in which a row stays with its nearest neighbour.

    Otherwise a row's copy on the other side, or another answer to its prompt, is in the training set with the opposite
    label, and the AUC falls far below 0.5.
    """
    similarities = embeddings @ embeddings.T
    np.fill_diagonal(similarities, -np.inf)
    nearest = similarities.argmax(axis=1)
    groups = components(nearest)
    # Each group holds one pair of mutual nearest neighbours. Groups take the folds in turn, in the pairs' order.
    mutual = np.flatnonzero(nearest[nearest] == np.arange(len(nearest)))
    pair_starts = np.full(groups.max() + 1, len(nearest))
    np.minimum.at(pair_starts, groups[mutual], mutual)
    folds: Integers = np.unique(pair_starts, return_inverse=True)[1][groups] % FOLDS
    return folds
