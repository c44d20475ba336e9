import json
import random

import pandas as pd
import pytest

import likewise
from benchmarks.made_up import made_up
from likewise.schema.result import Scores
from tests.public_data import DATA_DIR, needs_public_data
from tests.texts import EXAMPLES, example_rows, example_texts


@pytest.fixture(scope="module")
def leaky():
    return likewise.evaluate(EXAMPLES / "reference.csv", EXAMPLES / "run-2.csv", label_column="label", sample_size=60)


def without_row_numbers(value):
    if isinstance(value, dict):
        return {key: without_row_numbers(item) for key, item in value.items() if key not in ("rows", "name")}
    return list(map(without_row_numbers, value)) if isinstance(value, list) else value


def test_row_order_changes_nothing(leaky):
    sides = [random.Random(0).sample(rows, len(rows)) for rows in map(example_rows, ("reference", "run-2"))]
    shuffled = likewise.evaluate(*map(pd.DataFrame, sides), label_column="label", sample_size=60)
    assert without_row_numbers(shuffled.model_dump()) == without_row_numbers(leaky.model_dump())
    assert shuffled.charts == leaky.charts


def test_rows_that_differ_only_after_a_long_opening_are_told_apart():
    opening = " ".join(example_texts("reference")[:8])
    cooking = [f"{opening} " + f"Simmer the onions and garlic in butter for {n} minutes. " * 20 for n in range(10)]
    law = [f"{opening} " + f"The court dismissed the appeal under section {n} of the act. " * 20 for n in range(10)]
    result = likewise.evaluate(cooking, law)
    assert result.classic.semantic_similarity == 100
    assert result.semantic_similarity.score < 80


def test_statistics_take_every_row_and_not_the_sample():
    reference = [f"Row number {n}. Fine." for n in range(100, 140)] + ["Caf\u00e9 au lait."] * 2
    synthetic = ["  Cafe\u0301 au lait.\r\n", None, " ", float("nan"), "NA", *reference[:7], *made_up(8, 0)]
    statistics = likewise.evaluate(reference, synthetic, sample_size=10).statistics
    assert (statistics.reference.row_count, statistics.reference.unique_values, statistics.reference_repeats) == (
        42,
        41,
        1,
    )
    assert statistics.reference.average_character_count == pytest.approx((40 * 21 + 2 * 13) / 42, abs=1e-4)
    assert statistics.reference.average_word_count == pytest.approx((40 * 4 + 2 * 3) / 42, abs=1e-4)
    assert statistics.reference.average_sentence_count == pytest.approx((40 * 2 + 2) / 42, abs=1e-4)
    assert statistics.reference.average_words_per_sentence == pytest.approx((40 * 2 + 2 * 3) / 42, abs=1e-4)
    assert statistics.reference.average_characters_per_word == pytest.approx((40 * 4 + 2 * 10 / 3) / 42, abs=1e-4)
    synthetic = statistics.synthetic
    assert (synthetic.row_count, synthetic.missing_values, synthetic.training_lines_duplicated) == (20, 3, 8)


def test_text_is_shown_only_when_asked_for(leaky):
    copied = set(example_texts("reference")) & set(example_texts("run-2"))
    shown = leaky.model_dump_json() + leaky.to_html() + leaky._repr_html_() + repr(leaky)
    assert leaky.verdict == "fail"
    assert not [text for text in example_texts("reference") if len(text) > 30 and text[:30] in shown]
    with_text = likewise.evaluate(EXAMPLES / "reference.csv", EXAMPLES / "run-2.csv", sample_size=10, include_text=True)
    assert copied & {
        example.reference.text for each in with_text.evidence for example in each.examples if example.reference
    }


def test_several_columns_give_their_mean_and_the_worst_verdict():
    real = pd.DataFrame({"question": made_up(30, 1), "answer": made_up(30, 2)})
    generated = pd.DataFrame({"q": made_up(30, 3, words=12), "a": real["answer"]})
    result = likewise.evaluate(real, generated, column=["question", "answer"], synthetic_column=["q", "a"])
    alone = likewise.evaluate(real, generated, column="question", synthetic_column="q")
    scores = [column.synthetic_data_quality_score.score for column in result.columns]
    assert scores == [alone.synthetic_data_quality_score.score, 100]
    assert result.synthetic_data_quality_score.score == pytest.approx(sum(scores) / 2, abs=0.01)
    assert [column.verdict == "fail" for column in result.columns] == [False, True]
    assert result.verdict == "fail"
    assert (result.findings[0].kind, result.findings[0].column) == ("copied_rows", "a")


@pytest.mark.parametrize(
    "synthetic", [["same"] * 10, ["!?"] * 10, [f"pin\0code \ud800 {n}" for n in range(10)], [True, *range(9)]]
)
def test_odd_rows_give_a_whole_result(synthetic):
    result = likewise.evaluate(["same"] * 10, synthetic)
    low, high = result.synthetic_data_quality_score.interval
    assert 0 <= low <= result.synthetic_data_quality_score.score <= high <= 100
    json.dumps(result.model_dump(), allow_nan=False)
    assert "nan" not in result.to_html().lower().split()


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"sample_size": 3}, "at least 10, or 'all'"),
        ({"seed": -1}, "seed is not valid"),
        ({"column": ["text", "label"], "synthetic_column": "text"}, "name as many on each side"),
    ],
)
def test_bad_options_get_a_sentence(options, complaint):
    with pytest.raises(likewise.InputError, match=complaint):
        likewise.evaluate(EXAMPLES / "reference.csv", EXAMPLES / "run-1.csv", **options)


def test_progress_only_moves_forward():
    seen = []
    likewise.evaluate(made_up(20, 0), made_up(20, 1), holdout=made_up(20, 2), on_stage=lambda *step: seen.append(step))
    stages, shares = zip(*seen, strict=True)
    assert list(dict.fromkeys(stages)) == ["reading", "counting", "embedding", "scoring", "checking", "done"]
    assert [round(share, 9) for share in shares] == sorted(round(share, 9) for share in shares)


@needs_public_data
def test_gpt4_hotel_reviews_score_about_78():
    folder = DATA_DIR / "pairs" / "hotel-reviews-en"
    result = likewise.evaluate(folder / "real.jsonl", folder / "synthetic-gpt4.jsonl", sample_size=250)
    for score, expected in zip(Scores.model_fields, (78, 89, 52), strict=True):
        low, high = getattr(result, score).interval
        assert low - 1 < expected < high + 1 < low + 15


def test_a_role_is_refused_where_nothing_is_a_chat():
    with pytest.raises(likewise.InputError, match="leave out --role"):
        likewise.evaluate(EXAMPLES / "reference.csv", EXAMPLES / "run-1.csv", role="user")


def test_a_holdouts_labels_are_the_test_of_utility_if_it_has_any():
    real = example_rows("reference")

    def accuracy(holdout):
        options = {"holdout": holdout, "label_column": "label", "sample_size": 60}
        return likewise.evaluate(real[::2], example_rows("run-3"), **options).labels.utility.real_accuracy

    mislabelled = [row | {"label": real[0]["label"]} for row in real[1::2]]
    assert accuracy(mislabelled) < 0.4 < accuracy([row["text"] for row in real[1::2]])
