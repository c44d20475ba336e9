"""Does a comparison call real gaps, and only those?"""

import sys
from collections import Counter
from collections.abc import Iterator

import numpy as np
from scipy.optimize import brentq

from benchmarks.pools import Pool, mixture, pool_of, shuffled, true_scores
from benchmarks.table import print_table
from likewise.engine.scoring.headline import estimate
from likewise.engine.scoring.sample import Sample
from likewise.judging.differences import Sampled, judge

GAP = 2.0


def outcome(reference: Sample, baseline: Sample, candidate: Sample) -> str:
    before, after = estimate(reference, baseline), estimate(reference, candidate)
    return judge(*(Sampled(run.points[0], run.replicates[:, 0]) for run in (before, after))).outcome


def same_source(
    name: str, reference: Pool, source: Pool, sizes: list[tuple[int, int]], trials: int
) -> Iterator[list[object]]:
    for first, second in sizes:
        rng = np.random.default_rng([first, second])
        outcomes: Counter[str] = Counter()
        for _ in range(trials):
            rows = rng.permutation(len(source))
            real = reference.draw(min(2_000, len(reference)), rng)
            outcomes[outcome(real, source.take(rows[:first]), source.take(rows[first : first + second]))] += 1
        yield [name, f"{first:,} and {second:,}", f"{outcomes['too_close'] / trials:.1%}"]


def no_gap(trials: int) -> Iterator[list[object]]:
    for folder, generator in [
        ("hotel-reviews-en", "gpt4"),
        ("hotel-reviews-zh", "gpt4"),
        ("math-solutions", "gpt3-6b-finetuning"),
    ]:
        real, generated = (pool_of(shuffled(f"pairs/{folder}/{name}")) for name in ("real", f"synthetic-{generator}"))
        yield from same_source(f"{folder}, {generator}", real, generated, [(500, 500), (100, 900)], trials)
    banking, maths = shuffled("corpora/banking77"), shuffled("corpora/math-questions")
    for share in (0, 0.3):
        source = pool_of(mixture(banking[6_000:], maths, share))
        sizes = [(80, 80), (2_000, 2_000), (100, 2_000)]
        yield from same_source(
            f"banking77, {share:.0%} math-questions", pool_of(banking[:6_000]), source, sizes, trials
        )


def true_gap(name: str, other_name: str, share: float, trials: int) -> list[object]:
    main, other = shuffled(f"corpora/{name}"), shuffled(f"corpora/{other_name}")
    reference, rest = pool_of(main[:2_000]), main[2_000:]
    baseline = pool_of(mixture(rest, other, share))
    score = true_scores(reference, baseline)[0]
    larger = brentq(
        lambda more: score - true_scores(reference, pool_of(mixture(rest, other, more)))[0] - GAP,
        share,
        share + 0.15,
        xtol=5e-4,
    )
    candidate = pool_of(mixture(rest, other, larger))
    rng = np.random.default_rng(0)
    real = reference.take(np.arange(len(reference)))
    called = sum(outcome(real, baseline.draw(2_000, rng), candidate.draw(2_000, rng)) == "worse" for _ in range(trials))
    scores = f"{score:.1f} and {true_scores(reference, candidate)[0]:.1f}"
    return [f"{name}, {share:.0%} and {larger:.1%} {other_name}", scores, f"{called / trials:.1%}"]


if __name__ == "__main__":
    count = int(next(iter(sys.argv[1:]), 200))
    print_table(["One source", "Rows", "Too close"], no_gap(count))
    cases = [("banking77", "math-questions", share) for share in (0, 0.1, 0.3)]
    cases += [("math-questions", "medical-abstracts", share) for share in (0, 0.2)]
    print_table(["Two sources, 2,000 rows each", "True scores", "Called"], (true_gap(*case, count) for case in cases))
