"""How often the privacy checks cry wolf, what they catch, what `clean` keeps, and what it all costs.

python -m benchmarks.privacy clean|random|copied|reworded|needle|growth [--seeds N] [--only NAME ...] [--show]
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from random import Random

import numpy as np

from benchmarks.findings import embeddings_of
from benchmarks.public_data import read_texts
from benchmarks.splits import CORPORA, Rows, load_corpus, random_split, text_of, twin_free_split, twin_groups
from benchmarks.table import print_table
from likewise.engine.cleaning import find_reasons, summarise
from likewise.engine.findings.privacy.audit import Audit, audit
from likewise.engine.findings.privacy.fields import read_files
from likewise.engine.findings.privacy.leaks import Leak, by_kind
from likewise.engine.findings.privacy.matching import Matcher
from likewise.engine.scoring.sample import Sample, draw
from likewise.engine.text.counting import Counted, count_rows
from likewise.engine.text.memo import keep_nothing
from likewise.engine.text.segmentation import split_words
from likewise.readers.inputs import read_pairings, select_parts
from likewise.schema.options import Columns, Options
from likewise.schema.progress import Tracker, ignore_progress
from likewise.settings import Settings

SIZES = (150, 1_000, 5_000)
REWRITES = ("mixed-gpt4o", "mixed-llama3", "news-de", "news-zh", "math-questions")
# The rows of each side, and how many of the synthetic ones are rewrites of reference rows.
PLANTINGS = ((150, 150), (600, 600), (400, 20), (600, 30), (400, 8), (150, 0), (600, 0))


def counted(reference: Rows, synthetic: Rows, column: Columns = None) -> list[Counted]:
    pairings = read_pairings(select_parts(reference, synthetic, None, column, None), Options(), Settings())
    return count_rows(pairings, Tracker(ignore_progress))


def audited(columns: Sequence[Counted], *, as_score: bool = False) -> Audit:
    samples = {part: [_sample(column, part) for column in columns] for part in columns[0]} if as_score else None
    return audit(columns, Options(), lambda _part, texts, _: embeddings_of(texts), samples)


def _sample(column: Counted, part: str) -> Sample:
    indices = draw(column[part], Options().row_limit, 0, part)
    return Sample(column[part], indices, embeddings_of([column[part].dataset.texts[index] for index in indices]))


def matches(columns: Sequence[Counted]) -> list[Leak]:
    files = read_files(columns, [], keep_nothing)
    return [leak for leak in Matcher(files["reference"], None).find(files["synthetic"].cells) if leak.is_distinctive]


def sizes_of(rows: Rows) -> list[int]:
    return sorted({min(size, len(rows) // 2) for size in SIZES})


def splits(names: Sequence[str], seeds: int, show: bool, *, twin_free: bool) -> Iterator[Sequence[object]]:
    for name in names:
        rows, column = load_corpus(name)
        groups, shown = twin_groups(rows), set()
        for size in sizes_of(rows):
            kinds, failed, kept = Counter(), 0, []
            for rng in (Random(f"{size} {seed}") for seed in range(seeds)):
                sides = twin_free_split(groups, size, size, rng) if twin_free else random_split(len(rows), size, rng)
                columns = counted(*([rows[n] for n in side] for side in sides), column)
                found = audited(columns)
                failed += bool(found.leaks)
                kinds.update({leak.kind for leak in found.leaks})
                kept.append(1 - len(find_reasons(columns, found)) / len(sides[1]))
                for leak in (each[0] for each in by_kind(found.leaks).values() if each and show):
                    if (pair := frozenset((leak.copy.text, leak.source.text))) not in shown:
                        shown.add(pair)
                        print(f"  {leak.kind} {leak.strength:.2f}", *(f"\n    {text[:200]!r}" for text in pair))
            yield (
                name,
                f"{size:,}",
                f"{failed} of {seeds}",
                f"{np.mean(kept):.1%}",
                f"{min(kept):.1%}",
                dict(kinds) or "",
            )


def copied(names: Sequence[str], seeds: int) -> Iterator[Sequence[object]]:
    """The reference keeps its own repeats, and holds each copied record up to five times.

    A row's fate depends on the reference alone, so one file can try many copies.
    """
    for name in names:
        rows, column = load_corpus(name)
        by_text = {text_of(row): row for row in rows}
        long = [text for text in by_text if len(split_words(text)) >= 20]
        for size in sizes_of(rows):
            failed = tried = 0
            for rng in (Random(f"{size} {seed}") for seed in range(seeds)):
                texts, (ours, theirs) = rng.sample(long, min(size // 10, len(long))), random_split(len(rows), size, rng)
                reference = [rows[n] for n in ours if text_of(rows[n]) not in texts]
                reference += [by_text[text] for text in texts for _ in range(rng.randint(1, 5))]
                synthetic = [*map(by_text.get, texts), *(rows[n] for n in theirs[:20])]
                found = {leak.copy.row for leak in matches(counted(reference, synthetic, column))}
                failed, tried = failed + sum(row <= len(texts) for row in found), tried + len(texts)
            yield name, f"{size:,}", f"{failed:,} of {tried:,}"


def reworded(names: Sequence[str], seeds: int) -> Iterator[Sequence[object]]:
    for name in names:
        sources, rewrites = (read_texts(f"rewrites/{name}", field) for field in ("source", "text"))
        groups = twin_groups(sources)
        cases = [(size, size, planted) for size, planted in PLANTINGS]
        for reference_size, size, planted in cases + [(20_000, 150, 150), (20_000, 600, 600)] * name.startswith("news"):
            trials = []
            for rng in (Random(f"{size} {planted} {seed}") for seed in range(seeds if size == reference_size else 3)):
                ours, theirs = twin_free_split(groups, size, size, rng)
                reference = [sources[n] for n in ours] + _filler()[: reference_size - size]
                columns = counted(reference, [rewrites[n] for n in ours[:planted] + theirs[planted:]])
                trials.append(_reworded_trial(columns, min(planted, len(ours))))
            named, failed, caught, innocent, left, estimate = np.mean(trials, axis=0)
            shares = (f"{share:.0%}" for share in (named, failed, caught))
            yield name, f"{reference_size:,}", size, planted, *shares, f"{innocent:.1f}", f"{left:.1f} ({estimate:.1f})"


def _reworded_trial(columns: Sequence[Counted], planted: int) -> Sequence[float]:
    scored, whole = audited(columns, as_score=True), audited(columns)
    reasons = find_reasons(columns, whole)
    caught = sum(row <= planted for row in reasons)
    estimate = summarise(whole, reasons).reworded_rows_left or 0
    named = bool(by_kind(scored.leaks)["reworded_copies"])
    return named, bool(scored.leaks), caught / max(planted, 1), len(reasons) - caught, planted - caught, estimate


@cache
def _filler() -> list[str]:
    names = ("corpora/banking77", "generators/headlines/real", "pairs/hotel-reviews-en/real", "corpora/math-questions")
    return [text for name in names for text in read_texts(name)]


def made_up_rows(count: int, words: int, seed: int) -> list[str]:
    """Words drawn by Zipf's law, so that short phrases recur as they do in real text."""
    weights = 1 / np.arange(1, 50_001)
    letters = str.maketrans("0123456789", "aeioubdkmt")
    vocabulary = np.array([f"w{number}".translate(letters) for number in range(len(weights))], dtype=object)
    return list(
        map(" ".join, np.random.default_rng(seed).choice(vocabulary, (count, words), p=weights / weights.sum()))
    )


def needle() -> Iterator[Sequence[object]]:
    reference, synthetic = made_up_rows(100_000, 20, 0), made_up_rows(100_000, 20, 1)
    reference[7] += " call +1 (415) 555-0132"
    planted = {
        "A whole row": {1_000 * n: reference[999 * n + 100] for n in range(1, 100)} | {0: reference[50]},
        "A row after word 600 of another": {99_999: f"{made_up_rows(1, 600, 2)[0]} {reference[31_415]}"},
        "A reformatted phone number": {77_777: f"{synthetic[77_777]} on 415.555.0132"},
    }
    texts = {row: text for each in planted.values() for row, text in each.items()}
    found = {
        leak.copy.row - 1 for leak in matches(counted(reference, [texts.get(*row) for row in enumerate(synthetic)]))
    }
    yield from ((what, f"{len(found & rows.keys())} of {len(rows)}") for what, rows in planted.items())
    yield "Other rows", len(found - texts.keys())


def growth() -> Iterator[Sequence[object]]:
    opening = made_up_rows(1, 20, 3)[0]
    shapes = {
        "12 words a row": lambda count, seed: made_up_rows(count, 12, seed),
        "A verbatim copy": lambda count, seed: made_up_rows(count, 12, 0),
        "Every row edited": lambda count, seed: [f"{row} {seed}" for row in made_up_rows(count, 12, 0)],
        "One shared opening": lambda count, seed: [f"{opening} {row}" for row in made_up_rows(count, 4, seed)],
        "One row repeated": lambda count, seed: [opening] * count,
        "Ten long rows": lambda count, seed: [f"{seed} {row}" for row in made_up_rows(10, count, 0)],
    }
    for shape, make in shapes.items():
        seconds = []
        for count in (10_000, 100_000):
            columns, start = counted(make(count, 0), make(count, 1)), time.process_time()
            matches(columns)
            seconds.append(f"{time.process_time() - start:.2f} s")
        yield shape, *seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["clean", "random", "copied", "reworded", "needle", "growth"])
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--only", nargs="+", help="corpora, or files of rewrites")
    parser.add_argument("--show", action="store_true", help="print the rows that fail a split")
    chosen = parser.parse_args()
    corpora = chosen.only or list(CORPORA)
    match chosen.part:
        case "clean" | "random":
            rows = splits(corpora, chosen.seeds, chosen.show, twin_free=chosen.part == "clean")
            print_table(["Corpus", "Rows a side", "Fail", "`clean` keeps", "At worst", "Kinds"], rows)
        case "copied":
            print_table(["Corpus", "Reference rows", "Fail"], copied(corpora, chosen.seeds))
        case "reworded":
            headings = ["Rewrites", "Reference", "Synthetic", "Planted", "Named", "Fail", "Dropped", "Others dropped"]
            print_table([*headings, "Left (estimate)"], reworded(chosen.only or REWRITES, chosen.seeds))
        case "needle":
            print_table(["Among 100,000 rows a side", "Fail"], needle())
        case "growth":
            print_table(["CPU time without the model", "10,000 rows a side", "100,000"], growth())


if __name__ == "__main__":
    main()
