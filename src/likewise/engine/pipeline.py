"""From datasets to a result: the one path that the library, the command line and the workers share."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import numpy as np

from likewise.arrays import Floats
from likewise.engine.embedding import Encoder, VectorCache, embed
from likewise.engine.findings.label_column import obvious_label_column
from likewise.engine.findings.privacy.audit import Audit, audit
from likewise.engine.findings.privacy.outcomes import UNSCORED, privacy_outcomes
from likewise.engine.findings.registry import diagnose, sum_up
from likewise.engine.findings.support.exchanges import Prompts, remembering
from likewise.engine.findings.support.figures import mean_figure
from likewise.engine.findings.support.outcome import Outcome
from likewise.engine.scoring.classic import CLASSIC_ROWS, classic_scores, mean_classic_scores
from likewise.engine.scoring.headline import Estimate, estimate, mean_estimate
from likewise.engine.scoring.projection import project
from likewise.engine.scoring.sample import Sample, draw
from likewise.engine.scoring.statistics import compute_statistics
from likewise.engine.scoring.versions import scoring_version
from likewise.engine.text.counting import Counted, count_rows
from likewise.engine.text.memo import Memo, keep_nothing
from likewise.engine.topics.placing import build_row_table
from likewise.engine.topics.survey import Survey, survey
from likewise.readers.inputs import Pairing, Part
from likewise.schema.analysis import Analysis
from likewise.schema.charts import FEATURES, MAX_CHARTED_ROWS, Charts, Distribution
from likewise.schema.findings import Diagnosis
from likewise.schema.kinds import importance, verdict_of
from likewise.schema.options import Options
from likewise.schema.progress import OnProgress, OnStage, Tracker, ignore_progress, portion
from likewise.schema.result import ClassicScores, Input, Method, Result


@dataclass(frozen=True)
class _Column:
    samples: Mapping[Part, Sample]
    estimate: Estimate
    classic: ClassicScores
    diagnosis: Diagnosis
    charts: Charts
    survey: Survey


def analyse(
    pairings: Sequence[Pairing],
    options: Options,
    encoder: Encoder,
    caches: Mapping[Part, VectorCache],
    on_stage: OnStage = ignore_progress,
    reference_memo: Memo = keep_nothing,
) -> Analysis:
    """The result holds its evidence, which is confidential; `without_text` drops it."""
    tracker = Tracker(on_stage)
    counted = count_rows(pairings, tracker, reference_memo)
    embedded = [
        _embed_column(column, options, encoder, caches, tracker.step("embedding", index, len(counted)))
        for index, column in enumerate(counted)
    ]
    tracker.step("scoring")

    def embed_texts(part: Part, texts: Sequence[str], on_progress: OnProgress) -> Floats:
        return embed(texts, encoder, caches[part], on_progress).whole

    samples = {part: [each[part] for each, _ in embedded] for part in counted[0]}
    steps = len(counted) + 1
    recall = remembering(embed_texts, samples)
    audited = audit(counted, options, recall, samples, tracker.step("checking", 0, steps), reference_memo)
    several = len(counted) > 1
    columns = []
    for index, (sampled, classic) in enumerate(embedded):
        tracker.step("checking", index + 1, steps)
        leaks = privacy_outcomes(audited, [index] if several else None)
        prompts = Prompts(counted[:index], recall, audited.meaning.template, splits_chats=not options.role)
        columns.append(_analyse_column(sampled, classic, leaks, prompts, options))

    diagnosis = _merge_diagnoses(columns, audited) if several else columns[0].diagnosis
    overall = {
        "checked": audited.checked(),
        "membership": audited.meaning.membership,
        "unused_label_column": (
            None if options.label_column else obvious_label_column(pairings[0]["reference"], pairings[0]["synthetic"])
        ),
    }
    first = columns[0]
    return Analysis(
        **_summarise(columns, options, encoder),
        **dict(diagnosis) | overall,
        columns=[
            Result(**_summarise([column], options, encoder), **dict(column.diagnosis) | {"evidence": []})
            for column in (columns if several else ())
        ],
        charts=[column.charts for column in columns],
        row_table=build_row_table(
            counted,
            first.samples["reference"],
            first.samples["synthetic"],
            first.survey,
            diagnosis.findings,
            audited,
        ),
        replicates=np.round(mean_estimate([column.estimate for column in columns]).replicates, 3).tolist(),
    )


def _embed_column(
    corpora: Counted, options: Options, encoder: Encoder, caches: Mapping[Part, VectorCache], on_progress: OnProgress
) -> tuple[dict[Part, Sample], ClassicScores]:
    samples: dict[Part, Sample] = {}
    first_windows: dict[Part, Floats] = {}
    for index, (part, corpus) in enumerate(corpora.items()):
        indices = draw(corpus, options.row_limit, options.seed, part)
        texts = [corpus.dataset.texts[row] for row in indices]
        of_part = portion(on_progress, index / len(corpora), (index + 1) / len(corpora))
        embeddings = embed(texts, encoder, caches[part], of_part)
        samples[part] = Sample(corpus, indices, embeddings.whole)
        first_windows[part] = embeddings.first_window[:CLASSIC_ROWS].copy()
    reference, synthetic = samples["reference"], samples["synthetic"]
    return samples, classic_scores(
        first_windows["reference"], reference.structure, first_windows["synthetic"], synthetic.structure
    )


def _analyse_column(
    samples: Mapping[Part, Sample], classic: ClassicScores, leaks: Sequence[Outcome], prompts: Prompts, options: Options
) -> _Column:
    reference, synthetic = samples["reference"], samples["synthetic"]
    headline = estimate(reference, synthetic)
    diagnosis = diagnose(reference, synthetic, samples.get("holdout"), options.seed, leaks, prompts)
    return _Column(
        samples,
        headline,
        classic,
        diagnosis,
        _chart(reference, synthetic, headline),
        survey(reference, synthetic, options.seed),
    )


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
        "topics": columns[0].survey.topics if len(columns) == 1 else [],
        "gaps": columns[0].survey.gaps,
        "method": Method(
            likewise_version=version("likewise"),
            scoring_version=scoring_version(sample.corpus.dataset for sample in samples["reference"]),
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


def _merge_diagnoses(columns: Sequence[_Column], audited: Audit) -> Diagnosis:
    named = [({"column": column.samples["synthetic"].corpus.dataset.column}, column.diagnosis) for column in columns]
    unscored = sum_up(privacy_outcomes(audited, [UNSCORED]) if UNSCORED in audited.synthetic.checked_columns else ())
    named.append(({"column": None}, unscored))
    findings = [finding.model_copy(update=name) for name, diagnosis in named for finding in diagnosis.findings]
    return Diagnosis(
        verdict=verdict_of(findings),
        findings=sorted(findings, key=importance),
        evidence=[evidence.model_copy(update=name) for name, diagnosis in named for evidence in diagnosis.evidence],
        checks=unscored.checks,
        measures=[],
        utility=mean_figure([column.diagnosis.utility for column in columns]),
        coverage=mean_figure([column.diagnosis.coverage for column in columns]),
    )
