"""From datasets to a result: the one path that the library, the command line and the workers share."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import numpy as np

from likewise.arrays import Floats
from likewise.engine.embedding import Encoder, VectorCache, embed
from likewise.engine.findings import diagnose
from likewise.engine.scoring.classic import CLASSIC_ROWS, classic_scores, mean_classic_scores
from likewise.engine.scoring.headline import Estimate, estimate, mean_estimate
from likewise.engine.scoring.projection import project
from likewise.engine.scoring.sample import Sample, draw
from likewise.engine.scoring.statistics import compute_statistics
from likewise.engine.text.counting import Counted, count_rows
from likewise.engine.text.memo import Memo, keep_nothing
from likewise.readers.inputs import Pairing, Part
from likewise.schema.analysis import Analysis
from likewise.schema.charts import FEATURES, MAX_CHARTED_ROWS, Charts, Distribution
from likewise.schema.findings import Diagnosis
from likewise.schema.kinds import importance, verdict_of
from likewise.schema.options import Options
from likewise.schema.progress import OnStage, Tracker, ignore_progress
from likewise.schema.result import ClassicScores, Input, Method, Result

SCORING_VERSION = 1
"""Raise this with any change that moves scores by more than rounding, so that old and new runs are not compared."""


@dataclass(frozen=True)
class _Column:
    samples: Mapping[Part, Sample]
    estimate: Estimate
    classic: ClassicScores
    diagnosis: Diagnosis
    charts: Charts


def analyse(
    pairings: Sequence[Pairing],
    options: Options,
    encoder: Encoder,
    caches: Mapping[Part, VectorCache],
    on_stage: OnStage = ignore_progress,
    reference_memo: Memo = keep_nothing,
) -> Analysis:
    """The result holds its evidence, which is confidential; `without_text` drops it."""
    counted = count_rows(pairings, Tracker(on_stage, 0, len(pairings)), reference_memo)
    columns = [
        _analyse_column(column, options, encoder, caches, Tracker(on_stage, index, len(counted)))
        for index, column in enumerate(counted)
    ]
    overall = mean_estimate([column.estimate for column in columns])
    several = len(columns) > 1
    return Analysis(
        **_summarise(columns, options, encoder),
        **dict(_merge_diagnoses(columns) if several else columns[0].diagnosis),
        columns=[
            Result(**_summarise([column], options, encoder), **dict(column.diagnosis) | {"evidence": []})
            for column in (columns if several else ())
        ],
        charts=[column.charts for column in columns],
        replicates=np.round(overall.replicates, 3).tolist(),
    )


def _analyse_column(
    counted: Counted,
    options: Options,
    encoder: Encoder,
    caches: Mapping[Part, VectorCache],
    tracker: Tracker,
) -> _Column:
    corpora = counted.corpora
    samples: dict[Part, Sample] = {}
    first_windows: dict[Part, Floats] = {}
    for index, (part, corpus) in enumerate(corpora.items()):
        indices = draw(corpus, options.row_limit, options.seed, part)
        texts = [corpus.dataset.texts[row] for row in indices]
        embeddings = embed(texts, encoder, caches[part], tracker.step("embedding", index, len(corpora)))
        samples[part] = Sample(corpus, indices, embeddings.whole)
        first_windows[part] = embeddings.first_window[:CLASSIC_ROWS].copy()

    tracker.step("scoring")
    reference, synthetic = samples["reference"], samples["synthetic"]
    headline = estimate(reference, synthetic)
    classic = classic_scores(
        first_windows["reference"], reference.structure, first_windows["synthetic"], synthetic.structure
    )
    charts = _chart(reference, synthetic, headline)

    tracker.step("checking")
    diagnosis = diagnose(reference, synthetic, samples.get("holdout"), options.seed, counted.other_columns)
    return _Column(samples, headline, classic, diagnosis, charts)


def _chart(reference: Sample, synthetic: Sample, headline: Estimate) -> Charts:
    values = (np.round(side.structure[:MAX_CHARTED_ROWS].T, 3).tolist() for side in (reference, synthetic))
    return Charts(
        distributions=[
            Distribution(feature=feature, distance=round(distance, 4), reference=real, synthetic=generated)
            for feature, distance, real, generated in zip(FEATURES, headline.distances, *values, strict=True)
        ],
        projection=project(reference.embeddings, synthetic.embeddings),
    )


def _summarise(columns: Sequence[_Column], options: Options, encoder: Encoder) -> dict[str, Any]:
    samples = {part: [column.samples[part] for column in columns] for part in columns[0].samples}
    inputs = {part: _describe_input(side) for part, side in samples.items()}
    return dict(mean_estimate([column.estimate for column in columns]).to_scores()) | {
        "classic": mean_classic_scores([column.classic for column in columns]),
        "statistics": compute_statistics(
            [sample.corpus for sample in samples["reference"]], [sample.corpus for sample in samples["synthetic"]]
        ),
        "method": Method(
            likewise_version=version("likewise"),
            scoring_version=SCORING_VERSION,
            model=encoder.identity.name,
            model_digest=encoder.identity.digest,
            precision=encoder.identity.precision,
            reference=inputs["reference"],
            synthetic=inputs["synthetic"],
            holdout=inputs.get("holdout"),
            **dict(options),
        ),
    }


def _describe_input(samples: Sequence[Sample]) -> Input:
    datasets = [sample.corpus.dataset for sample in samples]
    contents = sorted(hashlib.sha256(np.sort(sample.corpus.text_hashes).tobytes()).digest() for sample in samples)
    return Input(
        name=datasets[0].name,
        columns=[dataset.column for dataset in datasets if dataset.column is not None],
        digest=hashlib.sha256(b"".join(contents)).hexdigest(),
        sample_size=sum(map(len, samples)),
    )


def _merge_diagnoses(columns: Sequence[_Column]) -> Diagnosis:
    named = [({"column": column.samples["synthetic"].corpus.dataset.column}, column.diagnosis) for column in columns]
    findings = [finding.model_copy(update=name) for name, diagnosis in named for finding in diagnosis.findings]
    return Diagnosis(
        verdict=verdict_of(findings),
        findings=sorted(findings, key=importance),
        evidence=[evidence.model_copy(update=name) for name, diagnosis in named for evidence in diagnosis.evidence],
        checks=[],
        measures=[],
    )
