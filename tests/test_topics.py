import csv
import json

import numpy as np
import pyarrow.parquet
import pytest

import likewise
from likewise.engine.topics.supply import Shares
from likewise.errors import InputError
from tests.texts import EXAMPLES, example_rows, example_texts

REFERENCE = EXAMPLES / "reference.csv"


def slow(test):
    return pytest.mark.slow(pytest.mark.usefixtures("remembered_vectors")(test))


def test_a_thin_group_lacks_what_would_restore_its_share():
    shares = Shares(np.array([100, 100, 100, 100]), np.array([0, 20, 100, 300]))
    assert list(map(shares.supply, range(4))) == ["missing", "thin", "even", "overdone"]
    assert Shares(np.array([100, 100, 200]), np.array([0, 100, 200])).lacking(3_000).tolist() == [1_000, 0, 0]


def test_samples_of_one_mix_seldom_have_a_thin_group():
    rng = np.random.default_rng(0)
    assert sum(Shares(*rng.multinomial(600, [0.05] * 20, 2)).is_thin.any() for _ in range(200)) <= 6


@slow
def test_gaps_name_a_missing_label_in_phrases_that_many_real_rows_hold(tmp_path):
    label = example_rows("reference")[0]["label"]
    ours = [row for row in example_rows("run-3") if row["label"] != label]

    gaps = likewise.gaps(REFERENCE, ours, tmp_path / "gaps.txt", label_column="label")

    assert (gaps[0].label, gaps[0].synthetic_share) == (label, 0)
    assert gaps[0].rows_lacking / (len(ours) + gaps[0].rows_lacking) == pytest.approx(gaps[0].reference_share, abs=0.02)
    assert (tmp_path / "gaps.txt").read_text(encoding="utf-8").splitlines() == [f"- {gap.prompt}" for gap in gaps]
    result = likewise.evaluate(REFERENCE, [row for row in example_rows("run-3") if row["label"] == label])
    phrases = [phrase.casefold() for each in (*gaps, *result.topics) for phrase in each.phrases]
    assert phrases
    assert all(sum(phrase in text.casefold() for text in example_texts("reference")) >= 10 for phrase in phrases)
    assert sum(topic.synthetic_share for topic in result.topics) == pytest.approx(1, abs=0.001)
    assert {"missing", "overdone"} <= {topic.supply for topic in result.topics}


@slow
def test_the_row_table_has_every_row_and_no_text_unless_asked(tmp_path):
    real, formula = example_texts("reference"), '=HYPERLINK("x") is where my parcel went'
    copied = max(real, key=len)
    ours = [copied, "", formula, *example_texts("run-3")]

    result = likewise.evaluate(real, ours, sample_size=60)
    frame = result.row_table.to_frame()
    assert frame["row"].tolist() == list(range(1, len(ours) + 1))
    assert (frame["findings"][0], frame["leaked_reference_row"][0]) == (["copied_rows"], real.index(copied) + 1)
    assert frame["sampled"].sum() == frame["closeness"].count() == 60
    assert frame["typicality"].dropna().between(0, 1).all()
    assert not any(text in frame.to_csv() for text in (*real, *filter(None, ours)))

    table = likewise.evaluate(real, ours, include_text=True).row_table
    first = next(iter(table))
    assert (first["closeness"], first["nearest_reference_row"]) == (1, first["leaked_reference_row"])
    assert first["text"] == first["reference_text"] == copied
    for ending in ("csv", "jsonl", "parquet"):
        table.save(tmp_path / f"rows.{ending}")
    lines = (tmp_path / "rows.jsonl").read_text(encoding="utf-8").splitlines()
    assert (
        list(map(json.loads, lines)) == pyarrow.parquet.read_table(tmp_path / "rows.parquet").to_pylist() == list(table)
    )
    with (tmp_path / "rows.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [line["text"] for line in csv.DictReader(file)][:3] == [copied, "", f"'{formula}"]


def test_an_unknown_format_is_refused_before_the_work(tmp_path):
    with pytest.raises(InputError, match=r"\.jsonl"):
        likewise.gaps("absent.csv", "absent.csv", tmp_path / "gaps.docx")
