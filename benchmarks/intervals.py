"""Do the 95% intervals hold the true score, without being wider than they need be?"""

import sys
from collections.abc import Iterator

import numpy as np

from benchmarks.pools import Pool, mixture, pool_of, score_draw, shuffled, true_scores
from benchmarks.table import print_table

SIZES = (80, 250, 1_000)
PAIRS = [
    *((f"hotel-reviews-{language}", "gpt4") for language in ("en", "de", "es", "zh")),
    ("math-solutions", "gpt3-6b-finetuning"),
    ("math-solutions", "gpt3-175b-verification"),
]


def pairs_of_pools() -> Iterator[tuple[str, Pool, Pool]]:
    for folder, generator in PAIRS:
        real, generated = (pool_of(shuffled(f"pairs/{folder}/{name}")) for name in ("real", f"synthetic-{generator}"))
        yield f"{folder}, {generator}", real, generated
    banking, maths, medical = (
        shuffled(f"corpora/{name}") for name in ("banking77", "math-questions", "medical-abstracts")
    )
    for name, main, other_name, other, shares in [
        ("banking77", banking, "math-questions", maths, (0.1, 0.3, 0.6)),
        ("math-questions", maths, "medical-abstracts", medical, (0.15, 0.4)),
    ]:
        half = len(main) // 2
        for share in shares:
            yield f"{name}, {share:.0%} {other_name}", pool_of(main[:half]), pool_of(mixture(main[half:], other, share))
    for name, texts in (("banking77", banking), ("math-questions", maths)):
        pool = pool_of(texts)
        yield f"{name} against itself", pool, pool


def measure(draws: int) -> Iterator[list[object]]:
    for name, reference, synthetic in pairs_of_pools():
        truth = true_scores(reference, synthetic).round(2)
        for size in (size for size in SIZES if 4 * size <= min(len(reference), len(synthetic))):
            rng = np.random.default_rng(size)
            estimates = (score_draw(reference, synthetic, size, rng) for _ in range(draws))
            outcomes = np.array([[each.points, *each.intervals] for each in estimates])
            points, lows, highs = outcomes.round(2).transpose(1, 0, 2)
            covered = ((lows <= truth) & (truth <= highs)).mean(axis=0)
            spread = np.subtract(*np.quantile(points, [0.975, 0.025], axis=0))
            widths = (highs - lows).mean(axis=0) / np.maximum(spread, 0.01)
            yield [
                name,
                size,
                f"{truth[0]:.1f}",
                f"{points[:, 0].mean():.1f}",
                " / ".join(f"{share:.0%}" for share in covered),
                " / ".join(f"{ratio:.2f}" for ratio in widths),
            ]


if __name__ == "__main__":
    print("Coverage and width are for Text SQS / semantic / structure.")
    print_table(
        ["Pools", "Rows", "True", "Mean", "Coverage", "Width ratio"], measure(int(next(iter(sys.argv[1:]), 200)))
    )
