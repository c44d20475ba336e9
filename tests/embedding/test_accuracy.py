import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from likewise.engine.embedding import embed
from likewise.engine.embedding.int8.rounding import round_weights
from tests.public_data import DATA_DIR, needs_public_data, read_texts

# Model-written, and not among the probes that the engine is calibrated on.
TEXTS = [
    "My new card has not arrived, and the old one expires on Friday.",
    "Die Heizung im dritten Stock ist seit Montag kaputt.",
    "房间很干净，可是早餐太贵了。",
    "Поезд задерживается на двадцать минут.",
    "هل يمكنني تغيير موعد الرحلة؟",
    "ကျွန်တော် မနက်ဖြန် ဈေးသွားမယ်။",
    "SELECT name FROM pets WHERE age > 3;",
    "a\0b [SEP] 👍",
    "?",
    "",
    "and so on " * 100,
]


@pytest.fixture(scope="module")
def stock(encoder):
    from likewise.engine.embedding.stock import StockEncoder

    return StockEncoder(encoder.identity.name)


def cosines_to_stock(texts, encoder, stock):
    return np.vecdot(embed(texts, encoder).first_window, stock.model.encode(texts, normalize_embeddings=True))


def test_the_default_engine_agrees_with_sentence_transformers(encoder, stock):
    assert encoder.identity.precision == "int8"
    assert encoder.identity.digest == stock.identity.digest
    assert cosines_to_stock(TEXTS, encoder, stock).min() >= 0.995


def test_the_stock_engine_s_first_window_is_what_encode_gives(stock):
    assert cosines_to_stock(TEXTS, stock, stock).min() >= 0.9999


@needs_public_data
def test_every_locale_agrees_with_sentence_transformers(encoder, stock):
    texts = [read_texts(f"languages/{path.stem}")[12][:80] for path in (DATA_DIR / "languages").glob("*.jsonl")]
    assert len(texts) == 52
    assert cosines_to_stock(texts, encoder, stock).min() >= 0.995


def assert_no_pair_can_overflow_16_bits(levels):
    for sign in (1, -1):
        pairs = np.add.reduceat(np.maximum(sign * levels.astype(int), 0), np.arange(0, len(levels), 2))
        assert 255 * pairs.max() < 2**15


@given(data=st.data(), width=st.integers(1, 9))
def test_rounded_weights_keep_the_mean_product(data, width):
    values = st.floats(-8, 8, width=32)
    weight, inputs = (data.draw(arrays(np.float32, shape, elements=values)) for shape in ((width, 3), (5, width)))
    levels, steps, offset = round_weights(weight, inputs)
    np.testing.assert_allclose((inputs @ (levels * steps) + offset).mean(0), (inputs @ weight).mean(0), atol=1e-3)
    assert_no_pair_can_overflow_16_bits(levels)


@pytest.mark.parametrize("seed", range(3))
def test_rounding_errors_cancel_on_fresh_inputs_and_no_pair_can_overflow_16_bits(seed):
    rng = np.random.default_rng(seed)
    weight = rng.normal(size=(64, 4_000))
    probes, fresh = np.split(rng.normal(size=(600, 8)) @ rng.normal(size=(8, 64)), 2)
    levels, steps, _ = round_weights(weight, probes)
    nearest = np.rint(weight / steps)
    assert np.std(fresh @ (levels * steps - weight)) < 0.6 * np.std(fresh @ (nearest * steps - weight))
    assert_no_pair_can_overflow_16_bits(levels)
