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
from likewise.arrays import Floats
from likewise.engine.embedding import Encoder, embed, load_encoder
from likewise.engine.embedding.encoder import unit_length
from likewise.engine.scoring.headline import SEMANTIC_WEIGHT
from likewise.engine.scoring.semantic import corrected_cosine, semantic_score
from likewise.settings import load_settings

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

Vectors = tuple[Floats, Floats]
"""The same rows from stock, and from the engine."""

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
PAIR_ROWS = 80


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


def measure_speed(encoder: Encoder, stock: SentenceTransformer) -> list[Vectors]:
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


def score_shift(reference: Vectors, synthetic: Vectors) -> float:
    """Only the semantic part of Text SQS depends on the engine."""
    expected, actual = semantic_score(np.array(list(map(corrected_cosine, reference, synthetic, strict=True))))
    return float(SEMANTIC_WEIGHT * abs(actual - expected))


def from_both(source: str, rows: int, encoder: Encoder, stock: SentenceTransformer) -> Vectors:
    texts = read_texts(source)
    texts = texts[:: max(1, len(texts) // rows)][:rows]
    return stock.encode(texts, batch_size=4, normalize_embeddings=True), embed(texts, encoder).first_window


def report_accuracy(
    workloads: Sequence[Vectors], encoder: Encoder, stock: SentenceTransformer, rows_per_locale: int
) -> None:
    print(f"\nShift in Text SQS (target: at most {MAX_SCORE_SHIFT})")
    for pair in sorted((DATA_DIR / "pairs").iterdir()):
        real = from_both(f"pairs/{pair.name}/real", PAIR_ROWS, encoder, stock)
        for path in sorted(pair.glob("synthetic-*.jsonl")):
            synthetic = from_both(f"pairs/{pair.name}/{path.stem}", PAIR_ROWS, encoder, stock)
            print(f"  {pair.name}, {path.stem}: {score_shift(real, synthetic):.3f}", flush=True)
    unrelated = sorted(score_shift(*sides) for sides in combinations(workloads, 2))
    print("  unrelated corpora:", ", ".join(f"{shift:.3f}" for shift in unrelated))

    worst = {
        path.stem: np.vecdot(*from_both(f"languages/{path.stem}", rows_per_locale, encoder, stock)).min()
        for path in (DATA_DIR / "languages").glob("*.jsonl")
    }
    print(f"\nWorst cosine to stock (target: at least {MIN_COSINE})")
    print(" ", ", ".join(f"{locale} {worst[locale]:.4f}" for locale in sorted(worst, key=worst.__getitem__)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows-per-locale", type=int, default=15, help="62 takes every row")
    rows_per_locale = parser.parse_args().rows_per_locale

    settings = load_settings()
    encoder = load_encoder(settings)
    from sentence_transformers import SentenceTransformer  # after load_encoder has turned off usage reports

    stock = SentenceTransformer(settings.model)
    stock.encode(["warm up"] * 32)
    print(f"{settings.model}, {encoder.identity.precision}\n")

    report_accuracy(measure_speed(encoder, stock), encoder, stock, rows_per_locale)


if __name__ == "__main__":
    main()
