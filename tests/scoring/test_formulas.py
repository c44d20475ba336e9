import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import jensenshannon

from likewise.engine.scoring.classic import classic_scores
from likewise.engine.scoring.headline import point_scores
from likewise.engine.scoring.projection import project
from likewise.engine.scoring.semantic import corrected_cosine
from likewise.engine.scoring.structure import corrected_distance
from likewise.schema.result import format_score, grade_of
from tests.public_data import DATA_DIR, needs_public_data

features = st.lists(st.integers(1, 6) | st.floats(0, 50), min_size=10, max_size=60).map(lambda v: np.array(v, float))


def unit_rows(count, seed, shift=0.0):
    rows = np.random.default_rng(seed).normal(size=(count, 32)) + 0.4
    rows[:, 0] += shift
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def test_the_cosine_estimates_each_norm_from_distinct_rows():
    first, second = unit_rows(30, 0), unit_rows(45, 1, shift=2)
    norms = [(rows @ rows.T)[~np.eye(len(rows), dtype=bool)].mean() for rows in (first, second)]
    assert corrected_cosine(first, second) == pytest.approx((first @ second.T).mean() / np.sqrt(np.prod(norms)))


def test_rows_with_nothing_in_common_score_nothing():
    assert corrected_cosine(np.eye(20)[:10], np.eye(20)[10:]) == 0


def test_the_distance_is_jensen_shannon_over_deciles_less_chance():
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=300), rng.normal(0.6, size=200)
    edges = np.quantile(np.concatenate([first, second]), np.linspace(0, 1, 11))
    divergence = jensenshannon(np.histogram(first, edges)[0], np.histogram(second, edges)[0], base=2) ** 2
    chance = 9 / (8 * np.log(2)) * (1 / 300 + 1 / 200)
    assert corrected_distance(first, second) == pytest.approx(np.sqrt(divergence - chance))


@pytest.mark.parametrize("odd_value", [1.0, 5.0])
def test_a_difference_shows_even_when_most_rows_share_one_value(odd_value):
    assert corrected_distance(np.full(1000, 3.0), np.r_[np.full(850, 3.0), np.full(150, odd_value)]) > 0.25


@given(features, features)
def test_the_distance_is_symmetric_bounded_and_zero_between_equals(first, second):
    assert 0 <= corrected_distance(first, second) <= 1
    assert corrected_distance(first, second) == pytest.approx(corrected_distance(second, first), abs=1e-6)
    assert corrected_distance(first, first[::-1]) == 0


def test_text_sqs_weighs_its_parts_70_to_30():
    structure = np.random.default_rng(0).gamma(3, size=(200, 3))
    text_sqs, semantic, shape = point_scores(unit_rows(200, 0), structure, unit_rows(200, 1, 2), 1.5 * structure)
    assert max(semantic, shape) < 95
    assert text_sqs == pytest.approx(0.7 * semantic + 0.3 * shape)


@needs_public_data
def test_the_classic_structure_score_matches_gretels_published_report():
    report = json.loads((DATA_DIR / "gretel-report-2023.json").read_text())
    names = ("sentence_count", "words_per_sentence", "chars_per_word")
    real, generated = (np.column_stack([report[name][side] for name in names]) for side in ("train", "synthetic"))
    assert classic_scores(unit_rows(80, 0), real, unit_rows(80, 1), generated).structure_similarity == 55


def test_classic_scores_take_the_smaller_side_and_give_a_copy_100():
    rows, structure = unit_rows(100, 0).astype(np.float32), np.random.default_rng(0).gamma(3, size=(100, 3))
    assert dict(classic_scores(rows, structure, rows[:37], structure[:37])) == {
        "synthetic_data_quality_score": 100,
        "semantic_similarity": 100,
        "structure_similarity": 100,
        "rows": 37,
    }


def test_the_projection_is_the_principal_components_of_both_sides_together():
    first, second = unit_rows(60, 0), unit_rows(40, 1, shift=3)
    pooled = np.vstack([first, second])
    left, singular, _ = np.linalg.svd(pooled - pooled.mean(axis=0), full_matrices=False)
    projection = project(first, second)
    assert projection.variance_shares == pytest.approx((singular**2 / (singular**2).sum())[:4], abs=1e-4)
    assert np.abs(projection.synthetic) == pytest.approx(np.abs(left * singular)[60:, :4], abs=1e-4)


def test_identical_rows_have_no_variance_to_share_out():
    rows = np.repeat(unit_rows(1, 0).astype(np.float32), 20, axis=0)
    projection = project(rows, rows)
    assert projection.variance_shares == [0, 0, 0, 0]
    assert not np.any(projection.reference)


@pytest.mark.parametrize(
    ("score", "grade", "shown"),
    [
        (0, "Very Poor", "0.0"),
        (20, "Poor", "20.0"),
        (59.99, "Moderate", "59.9"),
        (78.26, "Good", "78.3"),
        (100, "Excellent", "100.0"),
    ],
)
def test_grades_and_their_display_agree(score, grade, shown):
    assert (grade_of(score), format_score(score)) == (grade, shown)
