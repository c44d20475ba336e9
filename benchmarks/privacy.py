"""How often the privacy checks cry wolf, what they catch, and what they cost.

python -m benchmarks.privacy [clean] [planted] [needle] [growth] [--seeds N] [--held-aside]
"""

import argparse
import random
import time
import tracemalloc
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from benchmarks.defects import load_source, plant
from benchmarks.public_data import read_texts
from likewise.arrays import Integers
from likewise.engine.findings.privacy import check_privacy
from likewise.engine.findings.privacy.distinct import find_distinct
from likewise.engine.findings.support.words import words_of
from likewise.engine.text.corpus import Corpus, build_corpus
from likewise.readers.dataset import Dataset
from likewise.schema.findings import Finding
from likewise.schema.kinds import PRIVACY_KINDS

CORPORA = (
    "corpora/banking77",
    "corpora/medical-abstracts",
    "corpora/long-news-articles",
    "pairs/hotel-reviews-en/real",
    "pairs/hotel-reviews-de/real",
    "pairs/hotel-reviews-zh/real",
    "pairs/math-solutions/real",
)
HELD_ASIDE = ("corpora/math-questions", "pairs/hotel-reviews-es/real")
PLANTED = ("banking77", "medical-abstracts", "hotel-reviews-de", "hotel-reviews-zh")
PLANTED_HELD_ASIDE = ("math-questions", "hotel-reviews-es")
SIZES = ((100, 100), (100, 800), (800, 100), (1000, 1000), (5000, 5000), (500, 5000), (5000, 500))


def dataset_of(texts: Sequence[str]) -> Dataset:
    return Dataset("rows", None, 1, len(texts), texts, range(1, len(texts) + 1))


def corpus_of(texts: Sequence[str]) -> Corpus:
    return build_corpus(dataset_of(texts))


def findings(reference: Corpus, synthetic: Corpus) -> list[Finding]:
    return [outcome.finding for outcome in check_privacy(reference, synthetic, None) if outcome.finding]


def part_of(corpus: Corpus, indices: Integers) -> Corpus:
    """Far cheaper than splitting the rows into words again for every trial."""
    words = words_of(corpus, indices)
    return Corpus(
        dataset_of([corpus.dataset.texts[index] for index in indices]),
        text_hashes=corpus.text_hashes[indices],
        sentence_counts=corpus.sentence_counts[indices],
        word_characters=corpus.word_characters[indices],
        word_hashes=words.hashes,
        word_offsets=np.append(0, np.cumsum(words.counts)),
    )


def clean(corpora: Sequence[str], seeds: int) -> None:
    print("Clean splits that fail, by the rows of each side")
    failed = trials = 0
    for name in corpora:
        corpus = corpus_of([text.strip() for text in read_texts(name)])
        half = min(1000, len(corpus) // 2)
        for sizes in sorted({(half, half), *(sizes for sizes in SIZES if sum(sizes) <= len(corpus))}):
            draws = (np.random.default_rng([seed, *sizes]).permutation(len(corpus)) for seed in range(seeds))
            found = [
                findings(part_of(corpus, drawn[: sizes[0]]), part_of(corpus, drawn[-sizes[1] :])) for drawn in draws
            ]
            kinds = Counter(finding.kind for each in found for finding in each)
            failed, trials = failed + sum(map(bool, found)), trials + seeds
            print(f"  {name:30} {sizes[0]:5} {sizes[1]:5} {sum(map(bool, found)):4} of {seeds}", dict(kinds) or "")
    print(f"  all: {failed} of {trials} ({failed / trials:.2%})")


def planted(corpora: Sequence[str], seeds: int) -> None:
    print(f"Defects named in {seeds} trials at 1,000 rows a side (and trials that named another privacy kind)")
    for name in corpora:
        source = load_source(name)
        firsts = np.sort(find_distinct(corpus_of(source.texts)).indices)
        cases = [(kind, kind, source) for kind in PRIVACY_KINDS]
        cases.append(("without repeats", "copied_rows", replace(source, texts=[source.texts[row] for row in firsts])))
        cells = []
        for title, kind, rows in cases:
            pairs = (plant(kind, rows, random.Random(seed)) for seed in range(seeds))
            named = [{finding.kind for finding in findings(*map(corpus_of, pair))} for pair in pairs]
            cells.append(f"{title} {sum(kind in kinds for kinds in named)} ({sum(kinds > {kind} for kinds in named)})")
        print(f"  {name:20}", *cells, sep="  ")


def made_up_rows(count: int, words: int, seed: int) -> list[str]:
    """Words drawn by Zipf's law, so that short phrases recur as they do in real text."""
    weights = 1 / np.arange(1, 50_001)
    vocabulary = np.array([f"w{number}" for number in range(len(weights))], dtype=object)
    return list(
        map(" ".join, np.random.default_rng(seed).choice(vocabulary, (count, words), p=weights / weights.sum()))
    )


def needle() -> None:
    print("One leak among 100,000 rows a side")
    reference, synthetic = made_up_rows(100_000, 32, 0), made_up_rows(100_000, 32, 1)
    reference[7] += " call +1 (415) 555-0132"
    corpus, passage = corpus_of(reference), " ".join(reference[31_415].split()[1:31])
    for what, row, text in [
        ("nothing", 0, synthetic[0]),
        ("a passage in the first row", 0, f"{passage} {synthetic[0]}"),
        ("a passage after word 600 of the last row", 99_999, f"{made_up_rows(1, 600, 2)[0]} {passage}"),
        ("a whole row", 54_321, reference[99]),
        ("a phone number", 77_777, f"{synthetic[77_777]} on 415.555.0132"),
    ]:
        found = findings(corpus, corpus_of([*synthetic[:row], text, *synthetic[row + 1 :]]))
        print(f"  {what:42}", [(finding.kind, finding.rows) for finding in found])


def growth() -> None:
    print("Cost of the checks: CPU seconds, microseconds for each row of a side, and extra memory")
    opening = made_up_rows(1, 20, 3)[0]
    shapes: dict[str, Callable[[int, int], list[str]]] = {
        "12 words a row": lambda count, seed: made_up_rows(count, 12, seed),
        "a verbatim copy": lambda count, seed: made_up_rows(count, 12, 0),
        "one shared opening": lambda count, seed: [f"{opening} {row}" for row in made_up_rows(count, 4, seed)],
        "one row repeated": lambda count, seed: [opening] * count,
        "ten long rows": lambda count, seed: [f"{seed} {row}" for row in made_up_rows(10, 2 * count, 0)],
    }
    findings(corpus_of([opening]), corpus_of([f"{opening} too"]))
    for shape, make in shapes.items():
        for count in (2_000, 10_000, 100_000, 1_000_000)[: 4 if shape == "12 words a row" else 3]:
            sides = [corpus_of(make(count, seed)) for seed in (0, 1)]
            start = time.process_time()
            findings(*sides)
            seconds = time.process_time() - start
            tracemalloc.start()
            findings(*sides)
            megabytes = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            print(f"  {shape:20} {count:9,} {seconds:7.2f} s {seconds / count * 1e6:6.1f} µs {megabytes:6.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["clean", "planted", "needle", "growth"])
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--held-aside", action="store_true", help="use the corpora that no limit was chosen on")
    arguments = parser.parse_args()
    corpora = HELD_ASIDE if arguments.held_aside else CORPORA
    parts: dict[str, Callable[[], None]] = {
        "clean": lambda: clean(corpora, arguments.seeds),
        "planted": lambda: planted(PLANTED_HELD_ASIDE if arguments.held_aside else PLANTED, arguments.seeds),
        "needle": needle,
        "growth": growth,
    }
    for part in arguments.parts:
        parts[part]()


if __name__ == "__main__":
    main()
