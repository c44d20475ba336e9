"""How often wrong labels and mismatched pairs are named, how well their rows are picked, and the false alarms.

python -m benchmarks.fitness labels|pairs|clean [--held-out] [--seeds N] [--only NAME ...]
"""

import argparse
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Any

import numpy as np

from benchmarks.defects import sentences_of
from benchmarks.findings import embeddings_of, sample_of
from benchmarks.public_data import read_texts
from likewise.engine.findings import diagnose
from likewise.engine.findings.quality import language_shift
from likewise.engine.findings.quality.mismatched_pairs import check_mismatched_pairs
from likewise.engine.findings.quality.wrong_labels import check_wrong_labels
from likewise.engine.findings.sides import Comparison, Rows
from likewise.engine.findings.support.exchanges import Prompts
from likewise.engine.scoring.sample import Sample
from likewise.schema.findings import SIDES, Finding

Row = tuple[str, ...]
"""Its text columns, and then its label if the corpus has labels."""
Spoil = Callable[[list[Row], Random], list[Row]]


@dataclass(frozen=True)
class Task:
    name: str
    fields: Sequence[str]
    """Each is `file` or `file:field`."""
    size: int
    """Rows a side."""
    classes: int | None = None
    """Each trial keeps only this many labels."""
    is_held_out: bool = False
    every: int = 1
    """Only every so many rows of the corpus are used, to save embedding."""

    @property
    def has_labels(self) -> bool:
        return self.fields[-1].endswith(":label")

    def split(self, rng: Random, sizes: Sequence[int] = ()) -> tuple[list[Row], list[Row]]:
        rows, (first, second) = read_rows(*self.fields)[:: self.every], sizes or (self.size, self.size)
        if self.classes:
            kept = rng.sample(sorted({row[-1] for row in rows}), self.classes)
            rows = [row for row in rows if row[-1] in kept]
        drawn = rng.sample(rows, first + second)
        return drawn[:first], drawn[first:]


def labelled(name: str, file: str, size: int, **details: Any) -> Task:
    return Task(name, (file, f"{file}:label"), size, **details)


TASKS = (
    labelled("banking77", "corpora/banking77", 1_000, every=3),
    labelled("banking77-10-intents", "corpora/banking77", 200, classes=10, every=3),
    labelled("headlines", "generators/headlines/real", 1_000),
    labelled("hotel-reviews-en", "pairs/hotel-reviews-en/real", 500),
    labelled("hotel-reviews-es", "pairs/hotel-reviews-es/real", 250, is_held_out=True, every=2),
    Task("math-solutions", ("rewrites/math-questions:source", "pairs/math-solutions/real"), 160, every=4),
    Task("instructions", [f"corpora/instructions:{field}" for field in ("instruction", "input", "output")], 209),
    Task("instructions-without-input", ("corpora/instructions:instruction", "corpora/instructions:output"), 209),
    Task("abstracts-and-titles", ("corpora/medical-abstracts:opening",), 160, is_held_out=True, every=3),
)


@cache
def read_rows(*fields: str) -> list[Row]:
    """The field `opening` gives two columns: a text's first sentence, and its next two."""
    file, _, field = fields[0].partition(":")
    if field == "opening":
        split = map(sentences_of, dict.fromkeys(read_texts(file)[:1_000]))
        return [(first, " ".join(rest[:2])) for first, *rest in split if rest]
    return list(zip(*(map(str, read_texts(*field.split(":"))) for field in fields), strict=True))


def columns_of(task: Task, sides: Sequence[Sequence[Row]], seed: int) -> list[tuple[Sample, Sample, Prompts]]:
    columns, earlier = [], []
    for column in range(len(sides[0][0]) - task.has_labels):
        reference, synthetic = (
            sample_of([row[column] for row in rows], side, seed, [row[-1] for row in rows] if task.has_labels else None)
            for side, rows in zip(SIDES, sides, strict=True)
        )
        columns.append((reference, synthetic, Prompts(earlier, lambda _part, texts, _progress: embeddings_of(texts))))
        earlier = [*earlier, {"reference": reference.corpus, "synthetic": synthetic.corpus}]
    return columns


def finding_in(task: Task, sides: Sequence[Sequence[Row]], seed: int) -> Finding | None:
    reference, synthetic, prompts = columns_of(task, sides, seed)[-1]
    check = check_wrong_labels if task.has_labels else check_mismatched_pairs
    return check(Comparison(Rows.of(reference, seed), Rows.of(synthetic, seed), None, seed, prompts)).finding


def flip(share: float) -> Spoil:
    def spoil(rows: list[Row], rng: Random) -> list[Row]:
        labels, count = sorted({row[-1] for row in rows}), round(share * len(rows))
        flipped = [(*row[:-1], rng.choice([each for each in labels if each != row[-1]])) for row in rows[:count]]
        return flipped + rows[count:]

    return spoil


def swap(rows: list[Row], rng: Random) -> list[Row]:
    first, second = rng.sample(sorted({row[-1] for row in rows}), 2)
    return [(*row[:-1], {first: second, second: first}.get(row[-1], row[-1])) for row in rows]


def shift(share: float) -> Spoil:
    """The rows are in random order, so each takes the last column of a random other."""

    def spoil(rows: list[Row], _: Random) -> list[Row]:
        count = round(share * len(rows))
        return [(*row[:-1], rows[(place + 1) % count][-1]) for place, row in enumerate(rows[:count])] + rows[count:]

    return spoil


LABEL_FAULTS = {"None": flip(0), "10% flipped": flip(0.1), "Two swapped": swap, "Shuffled": shift(1)}
PAIR_FAULTS = {"None": shift(0), "A tenth": shift(0.1), "A fifth": shift(0.2), "All": shift(1)}


def planted(tasks: Sequence[Task], faults: dict[str, Spoil], seeds: int) -> None:
    print("| Corpus | Rows | Fault | Named | Pair named | Fails | Precision | Recall |\n" + "|---" * 8 + "|")
    for task in tasks:
        for fault, spoil in faults.items():
            counts, picks = Counter(), []
            for seed in range(seeds):
                rng = Random(f"{fault}{seed}")
                reference, right = task.split(rng)
                spoilt = spoil(right, rng)
                if finding := finding_in(task, (reference, spoilt), seed):
                    counts.update(named=1, pair=int("Confused" in finding.message), fails=int(finding.severe))
                    wrong = {n for n, (row, before) in enumerate(zip(spoilt, right, strict=True), 1) if row != before}
                    hits = len(wrong.intersection(finding.rows))
                    picks.append((hits / max(len(finding.rows), 1), hits / max(len(wrong), 1)))
            cells = [f"{counts[key]}/{seeds}" for key in ("named", "pair", "fails")]
            cells += [f"{mean:.2f}" for mean in np.mean(picks, axis=0)] if picks else ["", ""]
            print(f"| {task.name} | {task.size:,} | {fault} | {' | '.join(cells)} |", flush=True)


def clean(tasks: Sequence[Task], seeds: int) -> None:
    """Every quality check, on every column, with the labels."""
    language_shift.language_of = cache(language_shift.language_of)
    print("| Corpus | Reference rows | Synthetic rows | Pairs | Any finding | Unsure |\n" + "|---" * 6 + "|")
    for task in tasks:
        few = min(100, task.size // 2)
        for sizes in (task.size, task.size), (few, few), (task.size, few), (few, task.size):
            found = [
                [
                    check
                    for *samples, prompts in columns_of(task, task.split(Random(f"{sizes}{seed}"), sizes), seed)
                    for check in diagnose(*samples, None, seed, prompts=prompts).checks
                    if check.status == "raised" or check.rows
                ]
                for seed in range(seeds)
            ]
            raised, unsure = (
                sum(any(check.status == status for check in checks) for checks in found)
                for status in ("raised", "clear")
            )
            cells = f"| {task.name} | {sizes[0]:,} | {sizes[1]:,} | {seeds} | {raised} | {unsure} |"
            print(
                cells, *(check.kind + "?" * (check.status == "clear") for each in found for check in each), flush=True
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["labels", "pairs", "clean"])
    parser.add_argument("--held-out", action="store_true", help="the corpora that no threshold was set on")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--only", nargs="+", default=[], help="corpora")
    options = parser.parse_args()
    tasks = [task for task in TASKS if task.name in options.only] or [
        task for task in TASKS if task.is_held_out == options.held_out
    ]
    match options.part:
        case "labels":
            planted([task for task in tasks if task.has_labels], LABEL_FAULTS, options.seeds)
        case "pairs":
            planted([task for task in tasks if not task.has_labels], PAIR_FAULTS, options.seeds)
        case "clean":
            clean(tasks, options.seeds)


if __name__ == "__main__":
    main()
