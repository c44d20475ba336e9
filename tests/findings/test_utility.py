from random import Random

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import Ridge
from sklearn.metrics import f1_score

from likewise.engine.findings import diagnose
from likewise.engine.findings.label_column import obvious_label_column
from likewise.engine.findings.privacy.audit import audit
from likewise.engine.findings.privacy.outcomes import privacy_outcomes
from likewise.engine.findings.support.label_model import predict
from likewise.engine.findings.utility import Marks, _examples, train_and_test
from likewise.readers import read_datasets
from likewise.schema.options import Options
from likewise.settings import Settings
from tests.findings.invented import HOME_TOPICS, kinds_of, labelled_rows, rows, sample_of
from tests.findings.privacy.rows import unrelated_vectors

REAL, FRESH = labelled_rows(200, 1), labelled_rows(200, 2)


def side(name, texts, labels):
    return sample_of(texts, name, labels)


def diagnosis_of(synthetic, reference=REAL, holdout=None, **options):
    sides = side("reference", *reference), side("synthetic", *synthetic)
    corpora = {"reference": sides[0].corpus, "synthetic": sides[1].corpus}
    leaks = privacy_outcomes(audit([corpora], Options(**options), unrelated_vectors))
    return diagnose(*sides, holdout and side("holdout", *holdout), 0, leaks)


def utility_of(synthetic, reference=REAL):
    is_original = np.ones(len(synthetic[0]), bool)
    trial = train_and_test(side("reference", *reference), side("synthetic", *synthetic), None, is_original)
    return trial and trial.figure


@pytest.mark.parametrize("holdout", [None, labelled_rows(100, 3)])
def test_fresh_rows_are_as_useful_as_real_ones(holdout):
    diagnosis = diagnosis_of(FRESH, holdout=holdout)
    assert kinds_of(diagnosis) == []
    for figure in (diagnosis.utility, diagnosis.coverage):
        assert figure.interval[0] <= figure.score <= figure.interval[1]
        assert figure.interval[0] < figure.interval[1]
        assert figure.score == pytest.approx(figure.real_score, abs=4)


def test_shuffled_labels_teach_nothing():
    diagnosis = diagnosis_of((FRESH[0], Random(0).sample(FRESH[1], 200)))
    assert "low_utility" in kinds_of(diagnosis)
    assert diagnosis.utility.score < 25 < 90 < diagnosis.utility.real_score
    assert diagnosis.labels.utility.synthetic_accuracy < 0.25 < 0.9 < diagnosis.labels.utility.real_accuracy


def test_low_utility_names_the_label_that_was_not_learnt():
    diagnosis = diagnosis_of(labelled_rows(200, 2, HOME_TOPICS[1:]))
    (finding,) = (each for each in diagnosis.findings if each.kind == "low_utility")
    assert "loses most on the labels “fruit”" in finding.message
    assert diagnosis.coverage.interval[1] < diagnosis.coverage.real_score


@pytest.mark.parametrize("public_reference", [False, True])
@pytest.mark.parametrize("ending", ["", " Thanks."])
def test_a_copied_row_earns_neither_utility_nor_coverage(ending, public_reference):
    few = labelled_rows(40, 2, HOME_TOPICS[:2])
    padded = few[0] + [text + ending for text in REAL[0]], few[1] + REAL[1]
    alone, with_copies = (diagnosis_of(each, public_reference=public_reference) for each in (few, padded))
    assert (with_copies.utility.score, with_copies.coverage.score) == (alone.utility.score, alone.coverage.score)


def test_stock_replies_that_real_people_repeat_are_no_copies():
    replies = dict.fromkeys(["Yes", "Sure", "OK"], "agree") | dict.fromkeys(["No", "Nope", "Never"], "refuse")
    reference, fresh = ((texts + [*replies] * 20, labels + [*replies.values()] * 20) for texts, labels in (REAL, FRESH))
    diagnosis = diagnosis_of(fresh, reference)
    assert "low_utility" not in kinds_of(diagnosis)
    assert diagnosis.utility.score > 90
    assert diagnosis.coverage.interval[1] > diagnosis.coverage.real_score


def test_the_commonest_label_alone_earns_little_when_labels_are_unbalanced():
    topics = ["fruit"] * 18 + ["ships", "music"]
    reference = labelled_rows(300, 1, topics)
    assert utility_of(labelled_rows(300, 2, ["fruit"]), reference).score < 34
    assert utility_of(labelled_rows(300, 2, topics), reference).score > 95


def test_a_candidate_with_none_of_the_references_labels_gets_a_low_figure_in_the_same_series():
    renamed = utility_of((FRESH[0], [label.upper() for label in FRESH[1]]))
    assert (renamed.score < 5, renamed.series) == (True, utility_of(FRESH).series)
    assert utility_of(FRESH, (REAL[0], REAL[1][::-1])).series != renamed.series


@pytest.mark.parametrize("labels", [REAL[0], ["one"] * 200, None], ids=["ids", "one label", "no labels"])
def test_no_utility_without_classes_to_learn(labels):
    assert utility_of((FRESH[0], labels), (REAL[0], labels)) is None


def test_row_order_changes_nothing():
    assert utility_of((FRESH[0][::-1], FRESH[1][::-1]), (REAL[0][::-1], REAL[1][::-1])) == utility_of(FRESH)


def test_the_classifier_and_its_marks_agree_with_scikit_learn():
    codes = {"a": 0, "b": 1, "c": 2}
    training, test = (
        _examples(side("synthetic", rows(90, seed), Random(seed).choices("abc", [6, 3, 1], k=90)), codes)
        for seed in (1, 2)
    )
    vocabulary = np.unique(training.terms.indices)
    tfidf = TfidfTransformer(sublinear_tf=True).fit(training.terms[:, vocabulary])
    first, second = (
        np.c_[each.embeddings, tfidf.transform(each.terms[:, vocabulary]).toarray(), np.ones(90)]
        for each in (training, test)
    )
    weights = 30 / np.bincount(training.codes)[training.codes]
    expected = Ridge(fit_intercept=False).fit(first, np.eye(3)[training.codes], weights).predict(second).argmax(axis=1)
    assert predict(training, test).tolist() == expected.tolist()
    assert Marks.of(expected, test, 3).macro_f1 == pytest.approx(f1_score(test.codes, expected, average="macro"))


@pytest.mark.parametrize(
    ("real_name", "our_name", "values", "hinted"),
    [
        ("label", "label", ["a", "b"], "label"),
        ("Sentiment", "sentiment", [0, 1, 2], "Sentiment"),
        ("label", "label", [True, False], "label"),
        ("label", "source", ["a", "b"], None),
        ("label", "label", ["a"], None),
        ("label", "label", range(40), None),
        ("model", "model", ["a", "b"], None),
    ],
)
def test_an_obvious_label_column_is_noticed(real_name, our_name, values, hinted):
    files = (
        [{"text": text, name: values[number % len(values)]} for number, text in enumerate(rows(40, 1))]
        for name in (real_name, our_name)
    )
    assert obvious_label_column(*(read_datasets(file, settings=Settings())[0] for file in files)) == hinted
