"""What `select` gains over random rows, judged on real rows that it never saw.

python -m benchmarks.selecting [--seeds N] [--large]
"""

import argparse
import json
import resource
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.findings import embeddings_of
from benchmarks.made_up import made_up
from benchmarks.public_data import DATA_DIR
from benchmarks.table import print_table
from benchmarks.timing import seconds, write_rows
from likewise.engine.embedding import RowEmbeddings, embed
from likewise.engine.findings.privacy.membership import infer_membership
from likewise.engine.scoring.sample import Sample, draw
from likewise.engine.selection.choosing import Side, choose, measure_gain, set_aside
from likewise.engine.sifting import select
from likewise.engine.text.corpus import build_corpus
from likewise.readers import read_datasets
from likewise.settings import Settings

Rows = Sequence[dict[str, Any]]


def read_rows(name: str) -> Rows:
    with (DATA_DIR / f"{name}.jsonl").open(encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def sources() -> Iterator[tuple[str, Rows, Rows]]:
    for name in ("pairs/hotel-reviews-en", "pairs/hotel-reviews-zh"):
        yield name.split("/")[1], read_rows(f"{name}/real"), read_rows(f"{name}/synthetic-gpt4")
    # Of the 32, two for each model and one for each prompt.
    paths = sorted((DATA_DIR / "generators/headlines").glob("synthetic-*.jsonl"))
    for path in (paths[8 * (prompt % 4) + prompt] for prompt in range(8)):
        sides = (read_rows(f"generators/headlines/{name}") for name in ("real", path.stem))
        yield path.stem.removeprefix("synthetic-"), *sides


def side_of(rows: Rows, seed: int, label_column: str | None = None) -> Side:
    (dataset,) = read_datasets(rows, columns=["text"], label_column=label_column, settings=Settings())
    corpus = build_corpus(dataset)
    indices = draw(corpus, None, seed, "side")
    return Side([Sample(corpus, indices, embeddings_of([dataset.texts[index] for index in indices]))])


def macro_f1(training: Rows, test: Rows) -> float:
    model = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC())
    model.fit([row["text"] for row in training], [str(row["label"]) for row in training])
    predicted = model.predict([row["text"] for row in test])
    return 100 * f1_score([str(row["label"]) for row in test], predicted, average="macro")


def trial(real: Rows, synthetic: Rows, seed: int, label_column: str | None) -> list[float]:
    """The gains in Text SQS and in macro-F1, and the membership AUC."""
    shuffled = Random(seed).sample(real, len(real))
    seen, unseen = shuffled[: len(real) // 2], shuffled[len(real) // 2 :]
    matched, ours = set_aside(side_of(seen, seed, label_column))[0], side_of(synthetic, seed, label_column)
    judges, count = side_of(unseen, seed), len(ours.rows) // 4
    chosen = choose(matched, ours, ours.rows, count)
    gain = measure_gain(judges, ours, chosen, ours.rows, seed)
    vectors = ours.only(chosen).columns[0].embeddings
    nearness = ((side.columns[0].embeddings @ vectors.T).max(axis=1) for side in (matched, judges))
    f1_gain = np.nan
    if label_column:
        draws = [[synthetic[row - 1] for row in chosen], *(Random(n).sample(synthetic, count) for n in range(3))]
        selected, *random = (macro_f1(rows, unseen) for rows in draws)
        f1_gain = selected - np.mean(random)
    return [gain.selected_score - gain.random_score, f1_gain, infer_membership(*nearness).auc]


def gains(seeds: int) -> Iterator[list[object]]:
    table = []
    for name, real, synthetic in sources():
        sqs, _, auc = np.mean([trial(real, synthetic, seed, None) for seed in range(seeds)], axis=0)
        labelled = [[np.nan] * 3]
        if "hotel" not in name:
            labelled = [trial(real, synthetic, seed, "label") for seed in range(seeds)]
        table.append([sqs, *np.mean(labelled, axis=0)[:2], auc])
        yield [name, *_cells(table[-1])]
    yield ["Mean", *_cells(np.nanmean(table, axis=0))]


def _cells(figures: Sequence[float]) -> list[str]:
    return [*("" if np.isnan(gain) else f"{gain:+.1f}" for gain in figures[:3]), f"{figures[3]:.2f}"]


def large(rows: int = 100_000) -> Iterator[list[object]]:
    """Embedding is timed inside the one run, as the first call for the synthetic rows."""
    calls = []

    def timed_embed(texts: Sequence[str], *others: Any) -> RowEmbeddings:
        started = time.perf_counter()
        vectors = embed(texts, *others)
        calls.append((len(texts), time.perf_counter() - started))
        return vectors

    with TemporaryDirectory() as folder, patch("likewise.engine.cleaning.embed", timed_embed):
        source = write_rows(Path(folder, "in.jsonl"), made_up(rows, 1, words=8))
        total = seconds(lambda: select(made_up(2_000, 0, words=8), source, Path(folder, "out.jsonl"), count=rows // 10))
    embedding = next(taken for count, taken in calls if count > rows / 2)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    yield [f"{rows:,}", f"{embedding:.0f} s", f"{total:.0f} s", f"{total / embedding:.2f}", f"{peak:.2f} GB"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--large", action="store_true", help="time selecting a tenth of 100,000 rows")
    chosen = parser.parse_args()
    if chosen.large:
        print_table(["Rows", "Embedding", "Selecting", "Ratio", "Peak memory"], large())
    else:
        print_table(["Rows", "Text SQS", "With labels: Text SQS", "Macro-F1", "Membership AUC"], gains(chosen.seeds))
