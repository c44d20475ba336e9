"""Labels that do not fit their text are named, and the reference's own noise is not."""

import json
from random import Random

import pytest

import likewise
from likewise.engine.findings.quality.wrong_labels import check_wrong_labels
from likewise.engine.findings.sides import Comparison, Rows
from likewise.engine.findings.support import label_noise
from likewise.readers import read_datasets
from likewise.schema.kinds import verdict_of
from likewise.settings import Settings
from tests.findings.invented import HOME_TOPICS, OTHER_TOPIC, labelled_rows, rows, sample_of
from tests.texts import EXAMPLES

REAL, FRESH = labelled_rows(400, 1), labelled_rows(400, 2)


def check(synthetic, real=REAL):
    samples = (sample_of(texts, "side", labels) for texts, labels in (real, synthetic))
    return check_wrong_labels(Comparison(*(Rows.of(sample, 0) for sample in samples), None, 0))


def flipped(side, count):
    texts, labels = side
    rng, known = Random(0), sorted(set(labels))
    return texts, [rng.choice([each for each in known if each != label]) for label in labels[:count]] + labels[count:]


def renamed(side, names):
    return side[0], [names.get(label, label) for label in side[1]]


@pytest.mark.parametrize("batch", [5_000, 70])
def test_flipped_labels_are_listed_in_the_finding_and_in_the_check(batch, monkeypatch):
    monkeypatch.setattr(label_noise, "ROWS_PER_BATCH", batch)
    monkeypatch.setattr(label_noise, "MAX_TRAINING_ROWS", 4 * batch)
    outcome = check(flipped(FRESH, 40))
    hits = sum(row <= 40 for row in outcome.finding.rows)
    assert hits >= 0.85 * max(40, len(outcome.finding.rows))
    assert outcome.check.rows == outcome.finding.rows
    assert verdict_of([outcome.finding]) == "review"
    assert f"Has “{flipped(FRESH, 40)[1][outcome.examples[0].synthetic.row - 1]}”" in outcome.examples[0].note


@pytest.mark.parametrize("noise", [0, 60])
def test_as_much_noise_as_the_reference_has_is_no_finding(noise):
    outcome = check(flipped(FRESH, noise), flipped(REAL, noise))
    assert (outcome.check.status, outcome.check.rows) == ("clear", [])


@pytest.mark.parametrize("names", [{"fruit": "ships", "ships": "fruit"}, {"fruit": "ships"}])
def test_swapped_or_merged_labels_are_named_as_a_pair(names):
    finding = check(renamed(FRESH, names)).finding
    assert "with “ships” read as “fruit”" in finding.message
    assert finding.message.count("(real: ") == len(names)
    moved = {row for row, label in enumerate(FRESH[1], 1) if label in names}
    assert len(moved.symmetric_difference(finding.rows)) < 0.15 * len(moved)


def test_a_label_that_holds_an_identifier_is_not_shown():
    names = {"fruit": "ann.lee@example.com"}
    outcome = check(renamed(FRESH, {"ships": names["fruit"], "fruit": "ships"}), renamed(REAL, names))
    assert "ann.lee" not in repr((outcome.finding, outcome.examples))


@pytest.mark.parametrize("topics", [HOME_TOPICS, HOME_TOPICS[:2], [*["fruit"] * 5, "ships"]])
def test_shuffled_labels_fail_even_where_most_are_right_by_luck(topics):
    texts, labels = labelled_rows(300, 2, topics)
    finding = check((texts, Random(0).sample(labels, 300)), labelled_rows(300, 1, topics)).finding
    assert verdict_of([finding]) == "fail"
    assert "at random" in finding.message


def test_labels_that_are_mostly_wrong_fail():
    assert [check(flipped(FRESH, count)).finding.severe for count in (150, 240)] == [False, True]


def test_a_label_written_in_its_own_way_is_not_wrong():
    """Its rows share words with another label's real rows, and yet can be told from that label's."""
    texts, labels = FRESH
    others = iter(zip(rows(400, 3, ["ships"]), rows(400, 4, ["fruit"]), strict=True))
    mixed = [
        "{} {} Quite so, quite so.".format(*next(others)) if label == "fruit" else text
        for text, label in zip(texts, labels, strict=True)
    ]
    assert check((mixed, labels)).check.status == "clear"


def test_another_mix_of_labels_and_labels_that_the_reference_lacks_are_not_wrong():
    assert check(labelled_rows(400, 2, [*["fruit"] * 9, "ships", OTHER_TOPIC])).check.status == "clear"


@pytest.mark.parametrize(
    "labels", [None, ["one"] * 400, [f"id {n}" for n in range(400)], Random(0).choices("abc", k=400)]
)
def test_labels_that_cannot_be_learnt_are_not_judged(labels):
    assert check((FRESH[0], labels), (REAL[0], labels)).check.status == "not_run"


@pytest.mark.slow
@pytest.mark.usefixtures("remembered_vectors")
def test_the_example_with_its_labels_shuffled_fails(tmp_path):
    (run,) = read_datasets(EXAMPLES / "run-3.csv", label_column="label", settings=Settings())
    shuffled = zip(run.texts, Random(0).sample(run.labels, len(run.labels)), strict=True)
    synthetic = tmp_path / "run.json"
    synthetic.write_text(json.dumps([{"text": text, "label": label} for text, label in shuffled]))
    result = likewise.evaluate(EXAMPLES / "reference.csv", synthetic, label_column="label")
    assert (result.verdict, result.findings[0].kind) == ("fail", "wrong_labels")
