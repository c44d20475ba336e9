"""Does the ranking agree with models trained on each candidate, do its intervals hold, and how fast is it?

python -m benchmarks.ranking headlines|made|intervals|speed
"""

import json
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from scipy.stats import spearmanr
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline

from benchmarks.embedding_cache import cached_embed, encoder_and_cache
from benchmarks.public_data import DATA_DIR, read_texts
from benchmarks.table import print_table
from benchmarks.timing import LIKEWISE
from likewise.engine.findings.coverage import measure_coverage
from likewise.engine.findings.sides import Rows
from likewise.engine.findings.utility import train_and_test
from likewise.engine.pipeline import analyse
from likewise.engine.scoring.sample import Sample
from likewise.engine.text.corpus import build_corpus
from likewise.judging.differences import Sampled, judge
from likewise.judging.ranking import rank_results
from likewise.readers import Source, read_datasets
from likewise.readers.inputs import read_pairings, select_parts
from likewise.schema.analysis import Analysis
from likewise.schema.figures import RANKED_BY, Figure
from likewise.schema.options import Options
from likewise.schema.wording import TITLES
from likewise.settings import Settings

HEADLINES = DATA_DIR / "generators/headlines"
# Rows of the reference, and of a full candidate.
CORPORA = {"corpora/banking77": 1_500, "corpora/medical-abstracts": 500, "generators/headlines/real": 600}
TEST_ROWS, TRIALS = 3_000, 100

Labelled = list[dict[str, Any]]


def score_all(reference: Source, candidates: Mapping[str, Source], **options: Any) -> dict[str, Analysis]:
    """As `likewise.rank` does, but with the vectors that are kept on disk."""
    (encoder, vectors), chosen, results = encoder_and_cache(), Options(**options), {}
    for name, source in candidates.items():
        selections = select_parts(reference, source, None, "text", None)
        pairings = read_pairings(selections, chosen, Settings())
        results[name] = analyse(pairings, chosen, encoder, dict.fromkeys(selections, vectors))
    return results


def agreement(task: str, results: Mapping[str, Analysis], truth: Mapping[str, float]) -> list[str]:
    """Spearman's correlation for each figure, for the order with failures last, and for the ranks with their ties."""
    cells = [task, str(len(results)), str(sum(result.verdict == "fail" for result in results.values()))]
    for by in RANKED_BY:
        runs = rank_results(results, by).runs
        actual = [truth[run.name] for run in runs]
        rankings = [getattr(run, by) for run in runs], range(len(runs), 0, -1), [-run.rank for run in runs]
        cells.append(", ".join(f"{spearmanr(values, actual).statistic:.2f}" for values in rankings))
    return cells


def headlines() -> Iterator[list[str]]:
    truth = json.loads((HEADLINES / "downstream-f1.json").read_bytes())
    files = {name: HEADLINES / f"{name}.jsonl" for name in truth}
    yield agreement("32 generators", score_all(HEADLINES / "real.jsonl", files, label_column="label"), truth)


@cache
def labelled(corpus: str) -> Labelled:
    """Each text once, in a fixed random order."""
    labels = dict(zip(read_texts(corpus), read_texts(corpus, "label"), strict=True))
    return [{"text": text, "label": labels[text]} for text in Random(0).sample(list(labels), len(labels))]


def candidates_from(fresh: Labelled) -> dict[str, Labelled]:
    rng, size, labels = Random(1), len(fresh), sorted({row["label"] for row in fresh})

    def repeated(rows: Labelled, share: float) -> Labelled:
        return rng.choices(rows[: round(share * len(rows))], k=size)

    def without(rows: Labelled, share: float) -> Labelled:
        dropped = rng.sample(labels, min(max(1, round(share * len(labels))), len(labels) - 2))
        return [row for row in rows if row["label"] not in dropped]

    def noisy(rows: Labelled, share: float) -> Labelled:
        return [row | {"label": rng.choice(labels)} if rng.random() < share else row for row in rows]

    return {
        **{f"fresh, {share:.0%} as many": fresh[-round(share * size) :] for share in (1, 0.5, 0.25, 0.1)},
        **{f"{share:.0%} repeated": repeated(fresh, share) for share in (0.3, 0.05)},
        **{f"{share:.0%} of classes missing": without(fresh, share) for share in (0.2, 0.5)},
        "repeated, and classes missing": repeated(without(fresh, 0.2), 0.2),
        **{f"noisy labels, {share:.0%}": noisy(fresh, share) for share in (0.1, 0.3, 0.6, 1)},
        "noisy labels, and classes missing": noisy(without(fresh, 0.3), 0.2),
        "noisy labels, and repeated": repeated(noisy(fresh, 0.3), 0.2),
    }


def yardstick(training: Labelled, test: Labelled) -> float:
    """Logistic regression on character n-grams. It shares no feature, code or test row with utility."""
    model = make_pipeline(
        TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), sublinear_tf=True, max_features=10_000),
        LogisticRegression(alpha=0.1, class_weight="balanced", max_iter=300),
    )
    model.fit([row["text"] for row in training], [row["label"] for row in training])
    guesses = model.predict([row["text"] for row in test])
    return float(f1_score([row["label"] for row in test], guesses, average="macro"))


def made() -> Iterator[list[str]]:
    for corpus, size in CORPORA.items():
        rows = labelled(corpus)
        candidates, test = candidates_from(rows[size : 2 * size]), rows[2 * size :][:TEST_ROWS]
        truth = {name: yardstick(training, test) for name, training in candidates.items()}
        # Real rows of one collection do resemble each other, and would fail as leaks.
        results = score_all(rows[:size], candidates, label_column="label", public_reference=True)
        yield agreement(corpus, results, truth)
        rightly_labelled = {name: result for name, result in results.items() if not name.startswith("noisy")}
        yield agreement(f"{corpus}, right labels only", rightly_labelled, truth)


def figures_of(reference: Sample, synthetic: Sample) -> list[Figure]:
    trial = train_and_test(reference, synthetic, None, np.ones(len(synthetic.corpus), bool))
    assert trial
    return [trial.figure, measure_coverage(Rows.of(reference, 0), Rows.of(synthetic, 0))]


def interval_rates(rows: Labelled, size: int, noise: float) -> list[str]:
    """The true figure is the mean over all trials. Each trial has two candidates from one generator."""
    (dataset,) = read_datasets(rows, columns=["text"], label_column="label", settings=Settings())
    corpus, embeddings, rng = build_corpus(dataset), cached_embed(dataset.texts).whole, np.random.default_rng(0)
    labels = dataset.labels or []
    spoiled = [labels[rng.integers(len(labels))] if rng.random() < noise else label for label in labels]
    generator = replace(corpus, dataset=replace(dataset, labels=spoiled))
    trials = []
    for _ in range(TRIALS):
        real, *ours = rng.choice(len(corpus), (3, size), replace=False)
        reference = Sample(corpus, real, embeddings[real])
        trials.append([figures_of(reference, Sample(generator, each, embeddings[each])) for each in ours])
    cells = []
    for index in range(2):
        pairs = [(first[index], second[index]) for first, second in trials]
        truth = np.mean([figure.score for pair in pairs for figure in pair])
        held = np.mean([figure.interval[0] <= truth <= figure.interval[1] for pair in pairs for figure in pair])
        gaps = [judge(*(Sampled.from_noise(figure.score, figure.noise) for figure in pair)) for pair in pairs]
        cells += [f"{held:.0%}", f"{np.mean([gap.outcome != 'too_close' for gap in gaps]):.0%}"]
    return cells


def intervals() -> Iterator[list[str]]:
    banking, news = labelled("corpora/banking77")[:6_000], labelled("generators/headlines/real")
    intents = sorted({row["label"] for row in banking})[:20]
    few = [row for row in banking if row["label"] in intents]
    for name, rows, size in (("77 intents", banking, 600), ("20 intents", few, 150), ("Headlines", news, 300)):
        for noise in (0, 0.3):
            yield [name, str(size), f"{noise:.0%}", *interval_rates(rows, size, noise)]


def cpu_seconds(*arguments: str | Path) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([*LIKEWISE, *arguments, "--label-column", "label"], check=True, capture_output=True)
    return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


def speed() -> Iterator[list[str]]:
    """Each candidate is two of the headline sets end to end, which is 1,998 rows. `score` is timed on two of them."""
    reference, sets = HEADLINES / "real.jsonl", [path.read_bytes() for path in sorted(HEADLINES.glob("synthetic-*"))]
    with tempfile.TemporaryDirectory() as folder:
        candidates = [Path(folder, f"{number}.jsonl") for number in range(10)]
        for number, file in enumerate(candidates):
            file.write_bytes(sets[number] + sets[-1 - number])
        together = cpu_seconds("rank", reference, *candidates)
        apart = len(candidates) * np.mean([cpu_seconds("score", reference, each) for each in candidates[2::5]])
    yield [f"{together:.0f} s", f"{apart:.0f} s", f"{together / apart:.0%}"]


AGREEMENT = ["Task", "Candidates", "Failing", *(TITLES[by] for by in RANKED_BY)]
RATES = [f"{name}: {rate}" for name in ("Utility", "Coverage") for rate in ("holds the truth", "false difference")]
TABLES: dict[str, Sequence[str]] = {
    "headlines": AGREEMENT,
    "made": AGREEMENT,
    "intervals": ["Corpus", "Rows a side", "Labels redrawn", *RATES],
    "speed": ["rank, CPU time", "10 of score", "Ratio"],
}

if __name__ == "__main__":
    print_table(TABLES[sys.argv[1]], globals()[sys.argv[1]]())
