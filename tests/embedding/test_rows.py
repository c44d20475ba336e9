import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from likewise.engine.embedding import embed, rows
from likewise.engine.embedding.windows import split_into_windows

OPENING = "Thank you for writing to the help desk, where we read every message with care. " * 8


class MemoryCache(dict):
    def get(self, keys):
        return {key: self[key] for key in keys if key in self}

    def put(self, vectors):
        self.update(vectors)


class Counting:
    """The real encoder, counting the windows that reach it."""

    def __init__(self, encoder):
        self.encoder = encoder
        self.windows = 0

    def __getattr__(self, name):
        return getattr(self.encoder, name)

    def encode(self, windows):
        self.windows += len(windows)
        return self.encoder.encode(windows)


@given(length=st.integers(0, 2_000), capacity=st.integers(1, 130))
def test_windows_cover_a_row_or_spread_evenly_from_its_start_to_its_end(length, capacity):
    tokens = np.arange(length, dtype=np.int32)
    windows = split_into_windows(tokens, capacity)
    assert 1 <= len(windows) <= 4
    assert np.array_equal(windows[0], tokens[:capacity])
    if length <= 4 * capacity:
        assert np.array_equal(np.concatenate(windows), tokens)
    else:
        assert [len(window) for window in windows] == [capacity] * 4
        assert windows[-1][-1] == length - 1
        assert np.ptp(np.diff([window[0] for window in windows])) <= 1


@settings(max_examples=15)
@given(st.lists(st.text(max_size=20), max_size=4))
def test_any_text_gives_a_unit_vector_whatever_rows_are_beside_it(encoder, texts):
    together = embed(texts, encoder).whole
    assert together.shape == (len(texts), 512)
    assert together.dtype == np.float32
    for text, vector in zip(texts, together, strict=True):
        assert np.linalg.norm(vector) == pytest.approx(1, abs=1e-5)
        np.testing.assert_allclose(vector, embed([text], encoder).whole[0], atol=1e-6)


def test_a_vector_does_not_depend_on_the_rest_of_its_batch(encoder):
    texts = [f"I paid {number} euros" for number in range(80)]
    alone = [embed([text], encoder).whole[0] for text in texts[::16]]
    np.testing.assert_array_equal(embed(texts, encoder).whole[::16], alone)


def test_rows_that_differ_only_after_a_long_opening_are_told_apart(encoder):
    endings = ["The volcano buried the village in ash. " * 12, "Whisk the eggs, then fold in the flour. " * 12]
    result = embed([OPENING + ending for ending in endings], encoder)
    assert np.array_equal(result.first_window[0], result.first_window[1])
    assert result.whole[0] @ result.whole[1] < 0.8


def test_windows_are_weighted_by_their_tokens(encoder):
    full, rest = "water " * 126, "music " * 14
    first, second, both = embed([full, rest, full + rest], encoder).whole
    mean = 126 * first + 14 * second
    np.testing.assert_allclose(both, mean / np.linalg.norm(mean), atol=1e-6)


def test_a_huge_row_is_read_to_its_end(encoder):
    filler = "day " * 249_000
    result = embed([filler + "night " * 200, filler + "bread " * 200, "x" * 1_000_000], encoder)
    assert result.whole[0] @ result.whole[1] < 0.99
    assert np.isfinite(result.whole).all()


def test_rows_without_tokens_have_the_empty_text_s_vector(encoder):
    empty, nul, invisible = embed(["", "\0", "\u200b"], encoder).whole
    assert np.array_equal(empty, nul)
    assert np.array_equal(empty, invisible)


def test_no_window_is_embedded_twice(encoder):
    counting, cache = Counting(encoder), MemoryCache()
    texts = ["same", "same", OPENING + "one", OPENING + "two"]
    fresh = embed(texts, counting, cache)
    assert counting.windows == len(cache) == 4
    assert {(len(key), len(vector)) for key, vector in cache.items()} == {(16, 512 * 4)}

    again = embed([*texts, "new"], counting, cache)
    assert counting.windows == 5
    assert np.array_equal(again.whole[:4], fresh.whole)


def test_a_cancelled_job_keeps_its_work(encoder, monkeypatch):
    monkeypatch.setattr(rows, "WINDOWS_PER_PUT", 2)
    monkeypatch.setattr(rows, "SECONDS_BETWEEN_REPORTS", 0)
    texts = ["go " * length for length in range(1, 13)]
    cache = MemoryCache()

    def cancel(share):
        if share > 0.5:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        embed(texts, encoder, cache, cancel)
    kept = len(cache)
    assert 0 < kept < len(texts)

    counting, shares = Counting(encoder), []
    embed(texts, counting, cache, shares.append)
    assert counting.windows == len(texts) - kept
    assert shares == sorted(shares)
    assert shares[-1] == 1
