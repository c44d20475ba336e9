from random import Random

import numpy as np
import pytest

from likewise.engine.findings import diagnose
from likewise.engine.findings.labels import compare_labels
from likewise.engine.findings.quality.variety import vendi_score
from tests.findings.invented import HOME_TOPICS, diagnose_texts, labelled_rows, rows, sample_of

REFERENCE, REFERENCE_LABELS = labelled_rows(400, 1)


def measures_of(synthetic, holdout=None):
    return {each.name: each for each in diagnose_texts(REFERENCE, synthetic, holdout).measures}


def labels_of(texts, labels, reference_labels=REFERENCE_LABELS, reference=REFERENCE):
    return compare_labels(
        sample_of(reference, "reference", reference_labels), sample_of(texts, "synthetic", labels), None
    )


@pytest.mark.parametrize("holdout", [None, rows(200, 3)])
def test_real_text_measures_like_real_text(holdout):
    measures = measures_of(rows(400, 2), holdout)
    assert len(measures) == 6
    assert all(each.value == pytest.approx(each.real_value, abs=0.1) for each in measures.values())


def test_narrow_text_has_less_coverage_and_diversity():
    measures = measures_of(rows(400, 2, HOME_TOPICS[:2]))
    for name in ("coverage", "vendi_ratio", "distinct_ngrams"):
        assert measures[name].value < 0.8 * measures[name].real_value
    assert measures["classifier_auc"].value > 0.75


def test_a_copy_is_as_close_as_can_be_and_not_told_apart():
    measures = measures_of(REFERENCE)
    assert measures["closeness"].value == 1
    assert measures["classifier_auc"].value == pytest.approx(0.5, abs=0.02)


def test_the_vendi_score_counts_different_rows():
    assert vendi_score(np.repeat(np.eye(8)[:3], 5, axis=0)) == pytest.approx(3)


def test_no_labels_without_a_label_column():
    assert labels_of(rows(50, 2), None) is None


def test_a_missing_label_comes_first_and_then_the_worst():
    texts, labels = labelled_rows(400, 2, HOME_TOPICS[1:])
    texts = [
        rows(1, text, ["sport"])[0] if label == "ships" else text for text, label in zip(texts, labels, strict=True)
    ]
    compared = labels_of(texts, labels)
    assert [each.label for each in compared.scores[:2]] == ["fruit", "ships"]
    assert (compared.scores[0].score, compared.scores[0].synthetic_share) == (None, 0)
    assert compared.imbalance == pytest.approx(
        sum(abs(s.reference_share - s.synthetic_share) for s in compared.scores) / 2
    )


def test_a_text_column_given_as_the_label_shows_nothing():
    reference, synthetic = REFERENCE + ["a secret, said often"] * 30, rows(100, 2)
    compared = labels_of(synthetic, synthetic, reference, reference=reference)
    assert [each.label for each in compared.scores] == ["(other labels)"]


def test_an_identifier_is_never_a_labels_name():
    owners = ["maria@okafor.example", "2024", None, "class_12"] * 100
    names = {each.label for each in labels_of(rows(400, 2), owners, owners).scores}
    assert names == {"(other labels)", "(no label)", "2024", "class_12"}


@pytest.mark.parametrize(("labels", "phrases"), [("abc", []), ("ab", [["c"]])])
def test_a_dropped_label_is_a_missing_topic_even_if_its_rows_read_like_the_rest(labels, phrases):
    reference = sample_of(REFERENCE, "reference", Random(0).choices("abc", k=400))
    synthetic = sample_of(rows(400, 2), "synthetic", Random(1).choices(labels, k=400))
    assert [each.phrases for each in diagnose(reference, synthetic, None, 0).findings] == phrases
