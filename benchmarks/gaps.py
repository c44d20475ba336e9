"""Whether the gaps point at what a file lacks, and only at that.

python -m benchmarks.gaps [--seeds N] [--show]
"""

import argparse
from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from benchmarks.selecting import Rows, read_rows, side_of
from benchmarks.table import print_table
from likewise.engine.findings import sides
from likewise.engine.findings.coverage import measure_coverage
from likewise.engine.scoring.sample import Sample
from likewise.engine.topics.clusters import cluster
from likewise.engine.topics.survey import survey
from likewise.schema.topics import Gap

ROWS = 2_000


def sample_of(rows: Rows, seed: int, label_column: str | None = None) -> Sample:
    return side_of(rows, seed, label_column).columns[0]


def rows_asked_for(gaps: Sequence[Gap], reference: Sample, spare: Rows, seed: int) -> Rows:
    """Real rows stand in for what a generator would write for each gap."""
    pool = sample_of(spare, seed)
    topics = cluster(reference.embeddings, seed).topics_of(pool.embeddings) + 1
    placed = [(spare[row - 1], topic) for row, topic in zip(pool.row_numbers, topics, strict=True)]
    fitting = ([row for row, topic in placed if gap.topic == topic or gap.label == row["label"]] for gap in gaps)
    return [row for gap, rows in zip(gaps, fitting, strict=True) for row in rows[: gap.rows_lacking]]


def trial(seed: int, label_column: str | None, show: bool) -> list[float]:
    rng, corpus = Random(seed), read_rows("corpora/banking77")
    # The same rows in every trial, since embedding them takes most of the time.
    rows = rng.sample(Random(0).sample(corpus, 3 * ROWS), 3 * ROWS)
    real, fresh, spare = rows[:ROWS], rows[ROWS : 2 * ROWS], rows[2 * ROWS :]
    removed = rng.sample(intents := sorted({row["label"] for row in rows}), len(intents) // 4)
    ours, reference = [row for row in fresh if row["label"] not in removed], sample_of(real, seed, label_column)
    gaps = survey(reference, sample_of(ours, seed, label_column), seed).gaps
    if show:
        print(sorted(removed), *(gap.prompt for gap in gaps), sep="\n")
    added = rows_asked_for(gaps, reference, spare, seed)
    files = (ours, [*ours, *added], [*ours, *spare[: len(added)]])
    real_rows, *file_rows = (sides.Rows.of(each, seed) for each in (reference, *(sample_of(f, seed) for f in files)))
    coverages = [measure_coverage(real_rows, each).score / 100 for each in file_rows]
    false_gaps = survey(reference, sample_of(fresh, seed, label_column), seed).gaps
    return [len(added), np.mean([row["label"] in removed for row in added]), *coverages, bool(false_gaps)]


def results(seeds: int, show: bool) -> Iterator[list[str]]:
    for name, label_column in (("Without labels", None), ("With labels", "label")):
        added, *shares = np.mean([trial(seed, label_column, show and not seed) for seed in range(seeds)], axis=0)
        yield [name, f"{added:.0f}", *(f"{share:.0%}" for share in shares)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--show", action="store_true", help="print the first trial's gaps")
    chosen = parser.parse_args()
    headings = [
        "Rows added",
        "Of a removed intent",
        "Coverage before",
        "By the gaps",
        "At random",
        "Clean files with a gap",
    ]
    print_table(["banking77", *headings], results(chosen.seeds, chosen.show))
