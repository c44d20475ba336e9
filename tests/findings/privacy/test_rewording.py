"""The stand-in model gives a row and its rewrite nearly one vector. The last tests use the real one."""

import json

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import likewise
from likewise.engine.embedding.encoder import unit_length
from likewise.engine.findings.privacy.membership import infer_membership
from tests.findings.privacy.rows import audited, found, outcomes, rows, unrelated_vectors
from tests.public_data import needs_public_data, read_texts

REFERENCE, FRESH, REWRITES = rows(300, 1), rows(300, 2), rows(300, 3)
SOURCES = dict(zip(REWRITES, REFERENCE, strict=True))
SUMMARIES = dict(zip(REFERENCE, rows(300, 6), strict=True))


def embed(part, texts, on_progress):
    meanings = unrelated_vectors(part, [SOURCES.get(text, text) for text in texts], on_progress)
    return unit_length(meanings + 0.6 * unrelated_vectors(part, [f"{text}." for text in texts], on_progress))


def assert_names_the_first(count, findings):
    """At most 2% of the other rows go with them."""
    assert list(findings) == ["reworded_copies"]
    assert findings["reworded_copies"][:count] == list(range(1, count + 1))
    assert len(findings["reworded_copies"]) <= count + 6


@pytest.mark.parametrize("count", [15, 150, 300])
def test_rewrites_are_named_and_other_rows_are_not(count):
    assert_names_the_first(count, found(REFERENCE, REWRITES[:count] + FRESH[count:], embed=embed))


def test_rewrites_are_found_in_any_field_and_after_a_template():
    opening = rows(1, 4, words=60)[0]
    synthetic = [
        {"text": text, "hint": f"{opening} {hint}"}
        for text, hint in zip(rows(300, 5), REWRITES[:20] + FRESH[20:], strict=True)
    ]
    assert_names_the_first(20, found(REFERENCE, synthetic, embed=embed))


def test_copies_alone_are_not_called_rewording():
    assert list(found(REFERENCE, REFERENCE[:40] + FRESH[40:], embed=embed)) == ["copied_rows"]


def test_alike_fields_of_one_record_hide_no_rewording():
    reference = [{"text": text, "summary": SUMMARIES[text]} for text in REFERENCE]
    meaning = {again: text for text, again in SUMMARIES.items()}

    def embed_summaries(part, texts, on_progress):
        return embed(part, [meaning.get(text, text) for text in texts], on_progress)

    assert list(found(reference, REWRITES[:30] + FRESH[30:], embed=embed_summaries)) == ["reworded_copies"]


def test_the_check_says_when_it_could_not_run():
    assert outcomes(rows(20, 1, words=2), rows(20, 2, words=2))["reworded_copies"].check.status == "not_run"


def test_membership_is_inferred_only_from_rows_that_were_used():
    holdout = rows(200, 7)
    low, high = audited(REFERENCE, FRESH, holdout, embed=embed).meaning.membership.interval
    assert low < 0.5 < high
    assert audited(REFERENCE, REWRITES[:150], holdout, embed=embed).meaning.membership.auc == pytest.approx(
        0.75, abs=0.05
    )


def test_the_interval_of_the_auc_covers_the_truth():
    rng, truth = np.random.default_rng(0), 0.6382  # The normal distribution function at 0.5 / sqrt(2).
    draws = [(rng.normal(0.5, size=150), rng.normal(size=60)) for _ in range(400)]
    estimates = [infer_membership(*draw) for draw in draws]
    assert estimates[0].auc == pytest.approx(roc_auc_score([1] * 150 + [0] * 60, np.concatenate(draws[0])), abs=1e-4)
    assert 0.92 <= np.mean([each.interval[0] <= truth <= each.interval[1] for each in estimates]) <= 0.98


@needs_public_data
@pytest.mark.parametrize("name", ["mixed-llama3", "news-zh"])
def test_real_rewrites_fail_and_are_cleaned_away(tmp_path, name):
    sources, rewrites = (read_texts(f"rewrites/{name}", field)[::7][:150] for field in ("source", "text"))
    path = tmp_path / "rewrites.jsonl"
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in rewrites), encoding="utf-8")
    assert "reworded_copies" in [finding.kind for finding in likewise.evaluate(sources, path).findings]
    cleaned = likewise.clean(sources, path, tmp_path / "cleaned.jsonl")
    assert cleaned.rows_kept <= 7
    assert cleaned.reworded_rows_left is not None
