import numpy as np
import pytest

from likewise.engine.findings.sides import Rows
from likewise.engine.findings.support import classifier
from likewise.engine.findings.support.classifier import Contest, auc, ranks, ridge_scores
from tests.findings.invented import rows, sample_of


def test_ties_share_a_rank_and_count_half_in_the_auc():
    values = np.array([3.0, 2.0, 2.0, 1.0])
    assert ranks(values).tolist() == [0.875, 0.5, 0.5, 0.125]
    assert auc(values, positives=2) == 0.875


def test_a_single_label_still_gets_a_column_of_scores():
    features = np.eye(4, dtype=np.float32)
    assert ridge_scores(features, np.ones((4, 1), np.float32), features[:3], 1).tolist() == [[1], [1], [1]]


def test_a_copy_of_the_reference_scores_at_chance():
    texts = rows(200, 0)
    copy, reference = (Rows.of(sample_of(texts, side), 0) for side in ("synthetic", "reference"))
    assert Contest(copy, reference).auc == pytest.approx(0.5, abs=0.01)


def test_the_same_sides_are_fitted_once_and_other_sides_afresh(monkeypatch):
    side, reference = (Rows.of(sample_of(rows(60, seed), "reference"), 0) for seed in (0, 1))
    fits = []
    monkeypatch.setattr(classifier, "ridge_scores", lambda *arguments: fits.append(1) or ridge_scores(*arguments))
    assert Contest(side, reference).auc == Contest(side, reference).auc
    assert len(fits) == classifier.FOLDS
    assert len(Contest(side, reference.only(slice(40))).scores) == 100
