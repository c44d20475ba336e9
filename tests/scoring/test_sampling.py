import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.embedding_cache import cached_embed
from benchmarks.made_up import made_up
from likewise.engine.scoring.headline import estimate, point_scores
from likewise.engine.scoring.sample import Sample, draw, draw_rows, structure_of
from likewise.engine.scoring.structure import corrected_distance, structure_score
from likewise.engine.text.corpus import build_corpus, hash_texts
from likewise.judging.differences import Sampled, judge
from likewise.readers.dataset import Dataset
from tests.public_data import needs_public_data, read_texts


def corpus_of(texts):
    return build_corpus(Dataset("rows", None, 1, len(texts), texts, range(1, len(texts) + 1)))


def simulated_pool(seed, words, shift):
    vectors = np.random.default_rng(seed).normal(size=(5_000, 64)) + 0.3
    vectors[:, :8] += shift
    return corpus_of(made_up(5_000, seed, words)), vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def hotel_pool(name):
    texts = read_texts(f"pairs/hotel-reviews-en/{name}")
    return corpus_of(texts), cached_embed(texts).whole


@pytest.fixture(scope="module", params=["simulated", pytest.param("hotels", marks=needs_public_data)])
def pools(request):
    if request.param == "hotels":
        return hotel_pool("real"), hotel_pool("synthetic-gpt4")
    return simulated_pool(0, 8, 0), simulated_pool(1, 10, 0.5)


def sample_of(pool, size, seed, side):
    corpus, vectors = pool
    rows = draw(corpus, size, seed, side)
    return Sample(corpus, rows, vectors[rows])


def samples_of(pools, size, seed):
    return [sample_of(pool, size, seed, side) for pool, side in zip(pools, ("reference", "synthetic"), strict=True)]


def text_sqs(reference, synthetic):
    return point_scores(reference.embeddings, reference.structure, synthetic.embeddings, synthetic.structure)[0]


@given(
    st.lists(st.tuples(st.sampled_from("abcdef"), st.sampled_from("xyz")), min_size=1), st.randoms(), st.integers(1, 9)
)
def test_the_sample_does_not_depend_on_row_order(rows, random, size):
    def drawn(rows):
        texts, labels = zip(*rows, strict=True)
        return [rows[index] for index in draw_rows(hash_texts(texts), labels, size, 0, "reference")]

    assert drawn(rows) == drawn(random.sample(rows, len(rows)))


def test_sides_seeds_and_repeats_are_drawn_independently():
    hashes = hash_texts([f"row {number}" for number in range(5_000)] + ["again"] * 5_000)
    first, other_side, other_seed = (
        set(draw_rows(hashes, None, 1_000, seed, side))
        for seed, side in [(0, "reference"), (0, "synthetic"), (1, "reference")]
    )
    assert 60 < len(first & other_side) < 140
    assert 60 < len(first & other_seed) < 140
    assert 440 < sum(row >= 5_000 for row in first) < 560


def test_the_headline_score_does_not_grow_with_the_row_count(pools):
    small, large = (np.mean([text_sqs(*samples_of(pools, size, seed)) for seed in range(60)]) for size in (80, 1_000))
    assert 60 < large < 90
    assert small == pytest.approx(large, abs=2.5)


@pytest.mark.slow
def test_intervals_hold_the_whole_pools_score_and_are_not_too_wide(pools):
    truth = text_sqs(*samples_of(pools, None, 0))
    estimates = [estimate(*samples_of(pools, 150, seed)) for seed in range(100)]
    lows, highs = np.array([each.intervals for each in estimates])[:, :, 0].T
    spread = np.ptp(np.quantile([each.points[0] for each in estimates], [0.025, 0.975]))
    assert np.mean((lows <= truth) & (truth <= highs)) >= 0.88
    assert np.mean(highs - lows) < 1.5 * spread


def test_the_shared_reference_adds_no_noise_to_a_comparison(pools):
    reference, synthetic = samples_of(pools, 200, 0)
    larger = sample_of(pools[1], 205, 0, "synthetic")
    before, after = estimate(reference, synthetic), estimate(reference, larger)
    gap = judge(*(Sampled(run.points[0], run.replicates[:, 0]) for run in (before, after)))
    assert gap.outcome == "too_close"
    assert np.ptp(gap.interval) < 0.5 * np.ptp(before.to_scores().synthetic_data_quality_score.interval)


def test_three_runaway_rows_barely_move_the_structure_score(pools):
    real, generated = (list(corpus.dataset.texts[:1_000]) for corpus, _ in pools)
    runaways = ["It goes on. " * 3_000, "and on " * 5_000, "x" * 20_000]

    def score(texts):
        return structure_score(
            np.mean(list(map(corrected_distance, *(structure_of(corpus_of(t)).T for t in (real, texts)), strict=True)))
        )

    assert score(generated) < 90
    assert abs(score(generated[3:] + runaways) - score(generated)) < 2
