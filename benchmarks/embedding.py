"""The default engine against stock sentence-transformers: speed on the same tokens, and accuracy.

python -m benchmarks.embedding [--rows-per-locale N]
"""

import argparse
import statistics
import time
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from benchmarks.public_data import DATA_DIR, read_texts
from likewise.embedding import Encoder, embed, load_encoder
from likewise.embedding.encoder import unit_length
from likewise.scoring.headline import SEMANTIC_WEIGHT
from likewise.scoring.semantic import corrected_cosine, semantic_score
from likewise.settings import load_settings

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

ROUNDS = 3
MIN_COSINE = 0.995
MAX_SCORE_SHIFT = 0.1
# Name, file and rows in a round.
WORKLOADS = [
    ("short", "corpora/banking77", 1_000),
    ("medium", "corpora/math-questions", 200),
    ("long", "corpora/medical-abstracts", 60),
    ("Chinese", "pairs/hotel-reviews-zh/synthetic-gpt4", 100),
]


def first_windows(texts: Sequence[str], encoder: Encoder) -> list[str]:
    """Distinct rows, cut to what stock reads, so that both engines do the same work."""
    cut = []
    for text, encoding in zip(texts, encoder.tokenizer.encode_batch(texts, add_special_tokens=False), strict=True):
        cut.append(text[: encoding.offsets[: encoder.frame.capacity][-1][1]])
    return list(dict.fromkeys(cut))


def timed(work: Callable[..., object], *arguments: object) -> tuple[float, object]:
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def measure_speed(encoder: Encoder, stock: "SentenceTransformer") -> list[tuple[np.ndarray, np.ndarray]]:
    """Prints each workload's medians, and returns its vectors from stock and from the engine."""
    print("| Text | Stock, tokens/s | Likewise, tokens/s | Ratio | Worst cosine |\n|---|---:|---:|---:|---:|")
    vectors = []
    for name, source, size in WORKLOADS:
        rows = read_texts(source)
        rounds, expected, actual = [], [], []
        for number in range(ROUNDS):
            texts = first_windows(rows[number + 1 :: len(rows) // size][:size], encoder)
            tokens = sum(len(encoding) for encoding in encoder.tokenizer.encode_batch(texts))
            stock_seconds, stock_vectors = timed(stock.encode, texts)
            seconds, embeddings = timed(embed, texts, encoder)
            rounds.append((tokens / stock_seconds, tokens / seconds, stock_seconds / seconds))
            expected.append(unit_length(stock_vectors))
            actual.append(embeddings.first_window)
        slow, fast, ratio = map(statistics.median, zip(*rounds, strict=True))
        vectors.append((np.concatenate(expected), np.concatenate(actual)))
        print(f"| {name} | {slow:,.0f} | {fast:,.0f} | {ratio:.2f} | {np.vecdot(*vectors[-1]).min():.4f} |", flush=True)
    return vectors


def largest_score_shift(vectors: Sequence[tuple[np.ndarray, np.ndarray]]) -> float:
    """Over every pair of half-workloads, from alike to unrelated. Only the semantic score depends on the engine."""
    halves = [(expected[half::2], actual[half::2]) for expected, actual in vectors for half in (0, 1)]
    shifts = []
    for reference, synthetic in combinations(halves, 2):
        expected, actual = semantic_score(np.array(list(map(corrected_cosine, reference, synthetic))))
        shifts.append(SEMANTIC_WEIGHT * abs(actual - expected))
    return float(max(shifts))


def worst_cosine_by_locale(encoder: Encoder, stock: "SentenceTransformer", rows: int) -> dict[str, float]:
    worst = {}
    for path in sorted((DATA_DIR / "languages").glob("*.jsonl")):
        texts = read_texts(f"languages/{path.stem}")
        texts = texts[:: max(1, len(texts) // rows)][:rows]
        expected = stock.encode(texts, batch_size=2, normalize_embeddings=True)
        worst[path.stem] = float(np.vecdot(expected, embed(texts, encoder).first_window).min())
    return dict(sorted(worst.items(), key=lambda item: item[1]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows-per-locale", type=int, default=20, help="62 takes every row")
    rows_per_locale = parser.parse_args().rows_per_locale

    settings = load_settings()
    encoder = load_encoder(settings)
    from sentence_transformers import SentenceTransformer  # after load_encoder has turned off usage reports

    stock = SentenceTransformer(settings.model)
    stock.encode(["warm up"] * 32)
    print(f"{settings.model}, {encoder.identity.precision}\n")

    vectors = measure_speed(encoder, stock)
    shift = largest_score_shift(vectors)
    print(f"\nLargest shift in Text SQS: {shift:.3f}", flush=True)
    by_locale = worst_cosine_by_locale(encoder, stock, rows_per_locale)
    print("Worst cosine by locale:", ", ".join(f"{locale} {cosine:.4f}" for locale, cosine in by_locale.items()))
    worst = min(*by_locale.values(), *(np.vecdot(*pair).min() for pair in vectors))
    if worst < MIN_COSINE or shift > MAX_SCORE_SHIFT:
        raise SystemExit(f"Every cosine must reach {MIN_COSINE}, and Text SQS may shift by at most {MAX_SCORE_SHIFT}.")


if __name__ == "__main__":
    main()
