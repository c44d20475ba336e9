"""How often a planted defect is named, how often clean text is accused, and what the findings cost.

`benchmarks.privacy` has the privacy kinds, and `benchmarks.fitness` the checks of labels and of pairs.

python -m benchmarks.findings planted|clean|languages|pairs|speed [--held-out] [--seeds N] [--only NAME ...]
"""

import argparse
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from random import Random

import numpy as np

from benchmarks.defects import DEFECTS, clean_pair, load_source, plant
from benchmarks.embedding_cache import cached_embed
from benchmarks.public_data import DATA_DIR, read_texts
from likewise.arrays import Floats
from likewise.engine.findings import diagnose
from likewise.engine.findings.quality import language_shift
from likewise.engine.findings.registry import run_checks
from likewise.engine.findings.sides import Comparison, Rows
from likewise.engine.findings.support.language_names import LANGUAGE_NAMES
from likewise.engine.scoring.headline import point_scores
from likewise.engine.scoring.sample import Sample, draw
from likewise.engine.text.corpus import build_corpus
from likewise.readers.dataset import Dataset
from likewise.schema.result import grade_of

CORPORA = ("banking77", "medical-abstracts", "hotel-reviews-de", "hotel-reviews-zh")
HELD_OUT = ("math-questions", "hotel-reviews-es")
SIZES = ((100, 100), (1_000, 1_000), (5_000, 5_000), (2_000, 200), (200, 2_000), (5_000, 1_000), (1_000, 5_000))
PLANTED = ("missing_topics", *DEFECTS)
EMBEDDINGS: dict[str, Floats] = {}


def embeddings_of(texts: Sequence[str]) -> Floats:
    if new := list(set(texts).difference(EMBEDDINGS)):
        EMBEDDINGS.update(zip(new, cached_embed(new).whole, strict=True))
    return np.array([EMBEDDINGS[text] for text in texts])


def sample_of(
    texts: Sequence[str],
    side: str,
    seed: int,
    labels: Sequence[str] | None = None,
    embed: Callable[[Sequence[str]], Floats] = embeddings_of,
) -> Sample:
    rows = {number: unicodedata.normalize("NFC", text.strip()) for number, text in enumerate(texts, 1) if text.strip()}
    kept_labels = labels and [labels[number - 1] for number in rows]
    corpus = build_corpus(Dataset(side, None, 1, len(texts), list(rows.values()), list(rows), kept_labels))
    indices = draw(corpus, 2_000, seed, side)
    return Sample(corpus, indices, embed([corpus.dataset.texts[index] for index in indices]))


def samples_of(pair: Sequence[Sequence[str]], seed: int) -> tuple[Sample, Sample]:
    return sample_of(pair[0], "reference", seed), sample_of(pair[1], "synthetic", seed)


def comparison_of(reference: Sample, synthetic: Sample, seed: int) -> Comparison:
    return Comparison(Rows.of(reference, seed), Rows.of(synthetic, seed), None, seed)


def kinds_found(reference: Sample, synthetic: Sample, seed: int) -> set[str]:
    return {each.check.kind for each in run_checks(comparison_of(reference, synthetic, seed)) if each.finding}


def planted(corpora: Sequence[str], seeds: int, kinds: Sequence[str]) -> None:
    print(f"| Kind | {' | '.join(corpora)} | Named | Another kind too | Text SQS drops a grade |")
    print("|---" * (len(corpora) + 4) + "|")
    total = 0
    for kind in kinds:
        named, others, accompanied, dropped = Counter(), Counter(), 0, 0
        for name in corpora:
            for seed in range(seeds):
                reference, synthetic = samples_of(plant(kind, load_source(name), Random(f"{kind}{seed}")), seed)
                found = kinds_found(reference, synthetic, seed)
                score = point_scores(
                    reference.embeddings, reference.structure, synthetic.embeddings, synthetic.structure
                )
                named[name] += kind in found
                others.update(f"{other} in {name}" for other in found - {kind})
                accompanied += bool(found - {kind})
                dropped += grade_of(score[0]) != "Excellent"
        shares = (f"{count / seeds / len(corpora):.0%}" for count in (named.total(), accompanied, dropped))
        cells = [f"`{kind}`", *(f"{named[name]}/{seeds}" for name in corpora), *shares]
        print(f"| {' | '.join(cells)} |", dict(others) or "", flush=True)
        total += named.total()
    print(f"Named in {total} of {len(kinds) * len(corpora) * seeds} trials.")


def clean(corpora: Sequence[str], seeds: int) -> None:
    print("| Reference rows | Synthetic rows | Pairs | Any finding |\n|---|---|---|---|")
    for sizes in SIZES:
        found = [
            (name, kinds_found(*samples_of(clean_pair(texts, Random(f"{sizes}{seed}"), *sizes), seed), seed))
            for name in corpora
            if len(texts := load_source(name).texts) >= sum(sizes)
            for seed in range(seeds)
        ]
        accused = [f"{kind} in {name}" for name, kinds in found for kind in kinds]
        flagged = sum(bool(kinds) for _, kinds in found)
        print(f"| {sizes[0]:,} | {sizes[1]:,} | {len(found)} | {flagged} |", *accused, flush=True)


def languages(seeds: int) -> None:
    """Hotel reviews in four languages, 125 rows of each. The check reads no embedding, so none is made."""
    reviews = {code: read_texts(f"pairs/hotel-reviews-{code}/real") for code in ("en", "de", "es", "zh")}
    print("| Fault | Trials | `language_shift` | Names the language |\n|---|---|---|---|")
    for fading, other, count in ("zh", "en", 0), ("zh", "en", 95), ("de", "en", 95), ("en", "es", 95), ("zh", "en", 60):
        messages = []
        for seed in range(seeds):
            rng, sides = Random(f"{fading}{count}{seed}"), ([], [])
            for code, texts in reviews.items():
                sizes = 125, 125 + count * ((code == other) - (code == fading))
                for side, drawn in zip(sides, clean_pair(texts, rng, *sizes), strict=True):
                    side += drawn
            samples = (sample_of(texts, "", seed, embed=lambda rows: np.ones((len(rows), 1))) for texts in sides)
            if finding := language_shift.check_language_shift(comparison_of(*samples, seed)).finding:
                messages.append(finding.message)
        fault = f"{count} of {LANGUAGE_NAMES[fading]} become {LANGUAGE_NAMES[other]}" if count else "None"
        print(f"| {fault} | {seeds} | {len(messages)} | {sum(LANGUAGE_NAMES[fading] in each for each in messages)} |")


def pairs(names: Sequence[str]) -> None:
    for path in (path for name in names for path in sorted(DATA_DIR.glob(f"pairs/{name}/synthetic-*"))):
        folder = f"pairs/{path.parent.name}"
        diagnosis = diagnose(
            *samples_of([read_texts(f"{folder}/real"), read_texts(f"{folder}/{path.stem}")], 0), None, 0
        )
        print(f"\n{folder}/{path.stem}: {diagnosis.verdict}")
        print(*(f"{each.name} {each.value:.2f} ({each.real_value:.2f})" for each in diagnosis.measures), sep=", ")
        for finding in diagnosis.findings:
            print(f"- {finding.kind}: {finding.message}")


def speed() -> None:
    """The first run pays for loading the language model. Rows beyond banking77's own are pairs of its rows."""
    texts, rng = load_source("banking77").texts, Random(0)
    sampled = samples_of(clean_pair(texts, rng, 2_000, 2_000), 0)
    for rows in (2_000, 2_000, 25_000, 50_000, 100_000):
        sides = []
        for sample in sampled:
            more = [" ".join(rng.sample(texts, 2)) for _ in range(rows - len(sample))]
            dataset = Dataset("", None, 1, rows, [*sample.corpus.dataset.texts, *more], range(1, rows + 1))
            sides.append(Sample(build_corpus(dataset), sample.indices, sample.embeddings))
        wall, cpu = time.perf_counter(), time.process_time()
        diagnose(*sides, None, 0)
        print(f"{rows:,} rows a side: {time.perf_counter() - wall:.2f} s, {time.process_time() - cpu:.2f} s of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["planted", "clean", "languages", "pairs", "speed"])
    parser.add_argument("--held-out", action="store_true", help="the corpora that no threshold was set on")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--only", nargs="+", default=[], help="kinds, corpora or pairs")
    options = parser.parse_args()
    kinds = [kind for kind in PLANTED if kind in options.only] or PLANTED
    names = [name for name in options.only if name not in kinds]
    corpora = names or (HELD_OUT if options.held_out else CORPORA)
    if options.part != "speed":
        language_shift.language_of = cache(language_shift.language_of)
    match options.part:
        case "planted":
            planted(corpora, options.seeds, kinds)
        case "clean":
            clean(corpora, options.seeds)
        case "languages":
            languages(options.seeds)
        case "pairs":
            pairs(names or ["*"])
        case "speed":
            speed()


if __name__ == "__main__":
    main()
