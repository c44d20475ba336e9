import csv
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewise.engine.embedding.encoder import unit_length
from likewise.engine.evaluate import evaluate
from likewise.engine.selection import herding
from likewise.engine.selection.kernel import Features
from likewise.engine.selection.shares import even_shares
from likewise.engine.sifting import clean, select
from likewise.errors import InputError
from likewise.schema.kinds import PRIVACY_KINDS
from tests.texts import EXAMPLES, example_rows

REFERENCE = EXAMPLES / "reference.csv"
with_the_model = pytest.mark.usefixtures("remembered_vectors")


def around(*counts, seed=0):
    """So many rows near each axis."""
    axes = np.repeat(np.arange(len(counts)), counts)
    vectors = unit_length(np.eye(64)[axes] + np.random.default_rng(seed).normal(0, 0.08, (len(axes), 64)))
    return Features(vectors, np.zeros((len(axes), 1), np.float32)), axes


def write(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def read(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("comparisons", [10**7, 10**4])
def test_the_chosen_rows_have_the_real_mix_in_one_block_or_several(monkeypatch, comparisons):
    monkeypatch.setattr(herding, "MAX_COMPARISONS", comparisons)
    (real, _), (ours, axes) = around(100, 100), around(500, 100, 200, seed=1)
    chosen = list(herding.herd(ours, np.random.default_rng(0).permutation(800), real, 61))
    assert len(set(chosen)) == 61
    assert np.bincount(axes[chosen], minlength=3) == pytest.approx([30, 30, 0], abs=3)


def test_lying_near_one_record_gains_nothing():
    real, ours = around(40)[0], around(400, seed=1)[0]
    both = Features(np.vstack([real.meaning, ours.meaning]), np.zeros((440, 1), np.float32))
    chosen = np.array(list(herding.herd(both, np.arange(440), real, 44)))
    assert np.count_nonzero(chosen < 40) <= 8  # Chance gives 4.


@given(st.lists(st.integers(0, 50), max_size=8), st.integers(0, 300))
def test_shares_are_as_even_as_the_rows_allow(available, count):
    available = np.array(available, np.int64)
    shares = even_shares(available, count)
    assert shares.sum() == min(count, available.sum())
    assert (shares <= available).all()
    assert (shares[shares < available] >= shares.max(initial=0) - 1).all()


@pytest.mark.slow
@with_the_model
def test_selected_rows_are_whole_fit_and_the_same_each_time(tmp_path):
    rows = [{"id": f"00{n}", **row} for n, row in enumerate(example_rows("run-1") + example_rows("run-2"))]
    source, output = write(tmp_path / "in.csv", rows), tmp_path / "out.csv"

    selected = select(REFERENCE, source, output, count=40, column="text", label_column="label")

    assert read(output) == [rows[row - 1] for row in selected.rows]
    assert len(selected.rows) == 40
    assert selected.cleaned.dropped["copied_rows"]
    assert set(selected.rows).isdisjoint(row for dropped in selected.cleaned.dropped.values() for row in dropped)
    counts = Counter(row["label"] for row in read(output)).values()
    assert max(counts) - min(counts) <= 1
    assert selected.gain.selected_score > selected.gain.random_score
    assert not {finding.kind for finding in evaluate(REFERENCE, output, column="text").findings} & set(PRIVACY_KINDS)
    assert select(REFERENCE, source, output, count=40, column="text", label_column="label") == selected


@pytest.mark.slow
@with_the_model
def test_too_few_fit_rows_are_all_written_and_that_is_said(tmp_path):
    selected = select(REFERENCE, EXAMPLES / "run-2.csv", tmp_path / "out.csv", count=500)
    assert len(read(tmp_path / "out.csv")) == selected.cleaned.rows_kept < 120
    assert selected.describe() == [f"Only {len(selected.rows)} rows are fit, and 500 were asked for; generate more."]


@pytest.mark.slow
@with_the_model
@pytest.mark.parametrize("rows_in_a_part", [2_000, 70])
def test_clean_drops_any_findings_rows_on_request(tmp_path, monkeypatch, rows_in_a_part):
    monkeypatch.setattr("likewise.engine.flagging.MAX_COMPARED_ROWS", rows_in_a_part)
    rows = example_rows("run-3")
    cut = range(0, len(rows), 2)
    for place in cut:
        rows[place]["text"] = " ".join(rows[place]["text"].split()[:5]).rstrip(".,?!") + " and the"
    source, output = write(tmp_path / "in.csv", rows), tmp_path / "out.csv"

    assert "truncated_rows" not in clean(REFERENCE, source, output).dropped
    dropped = clean(REFERENCE, source, output, drop="truncated_rows").dropped["truncated_rows"]
    (finding,) = (each for each in evaluate(REFERENCE, source).findings if each.kind == "truncated_rows")
    assert len(dropped) >= 0.9 * len(cut)
    assert set(dropped) <= set(finding.rows)


@pytest.mark.parametrize(("kind", "cause"), [("missing_topics", "no synthetic rows"), ("of_topic", "off_topic")])
def test_a_kind_that_cannot_be_dropped_is_refused_at_once(tmp_path, kind, cause):
    with pytest.raises(InputError, match=cause):
        clean(REFERENCE, EXAMPLES / "run-2.csv", tmp_path / "out.csv", drop=[kind])
