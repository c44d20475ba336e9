"""Results, reports and evidence: written once, when an evaluation succeeds."""

import hashlib
from typing import Any
from uuid import UUID

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from likewise.arrays import Floats
from likewise.errors import NotFoundError
from likewise.judging.comparison import Run, basis_of
from likewise.report import render_report
from likewise.schema.analysis import Analysis
from likewise.schema.charts import Charts
from likewise.schema.figures import FIGURE_NAMES
from likewise.schema.findings import Evidence
from likewise.schema.result import Result
from likewise.service.store import audit, row_names
from likewise.service.store.database import TeamSession
from likewise.service.store.evaluations import describe, find_succeeded
from likewise.service.store.models import Evaluation, Outcome, Statistic

REPLICATE_TYPE = "<f4"


def save_outcome(session: Session, evaluation: Evaluation, analysis: Analysis, report: str, recipe: bytes) -> None:
    text_sqs = analysis.synthetic_data_quality_score
    evaluation.verdict, evaluation.score = analysis.verdict, text_sqs.score
    evaluation.score_low, evaluation.score_high = text_sqs.interval
    evaluation.semantic, evaluation.structure = analysis.semantic_similarity.score, analysis.structure_similarity.score
    evaluation.findings = analysis.kinds_found
    figures = {name: figure for name in FIGURE_NAMES if (figure := getattr(analysis, name))}
    evaluation.figures = {name: figure.model_dump(mode="json") for name, figure in figures.items()}
    for name, figure in figures.items():
        setattr(evaluation, name, figure.score)
    evaluation.series = hashlib.sha256(" ".join(basis_of(analysis.method).values()).encode()).hexdigest()[:16]
    owner = {"team_id": evaluation.team_id, "evaluation_id": evaluation.id}
    session.add_all(Statistic(**owner, side=side, **dict(statistics)) for side, statistics in analysis.statistics)
    session.add(
        Outcome(
            **owner,
            result=analysis.without_text().model_dump(mode="json"),
            charts=[charts.model_dump(mode="json") for charts in analysis.charts],
            replicates=np.array(analysis.replicates, dtype=REPLICATE_TYPE).tobytes(),
            noise={name: figure.noise for name, figure in figures.items()},
            report=report.encode(),
            recipe=recipe,
            evidence=[evidence.model_dump(mode="json") for evidence in analysis.evidence],
        )
    )


def find_analysis(session: TeamSession, recipe: bytes) -> Analysis | None:
    stored = select(Outcome.result, Outcome.charts, Outcome.replicates, Outcome.noise, Outcome.evidence)
    found = session.execute(stored.where(Outcome.recipe == recipe, Outcome.evidence.is_not(None)).limit(1)).first()
    if found is None:
        return None
    result, charts, replicates, noise, evidence = found
    rest = {"charts": charts, "replicates": unpack_replicates(replicates).tolist(), "evidence": evidence}
    return Analysis.model_validate(_with_noise(result, noise) | rest)


def load_run(session: TeamSession, evaluation_id: UUID) -> Run:
    evaluation = find_succeeded(session, evaluation_id)
    stored = select(Outcome.result, Outcome.charts, Outcome.replicates, Outcome.noise)
    result, charts, replicates, noise = session.execute(stored.where(Outcome.evaluation_id == evaluation_id)).one()
    return Run(
        describe(evaluation),
        Result.model_validate(_with_noise(row_names.shown_result(evaluation, result), noise)),
        list(map(Charts.model_validate, charts)),
        unpack_replicates(replicates),
    )


def _with_noise(result: dict[str, Any], noise: dict[str, Any] | None) -> dict[str, Any]:
    return result | {name: result[name] | {"noise": values} for name, values in (noise or {}).items()}


def unpack_replicates(packed: bytes) -> Floats:
    return np.frombuffer(packed, dtype=REPLICATE_TYPE).reshape(-1, 3).astype(np.float64)


def load_report(session: TeamSession, evaluation_id: UUID, *, include_text: bool = False) -> str:
    """The stored one, unless it lacks what is asked for or holds a name that is hidden."""
    if not include_text and not row_names.hidden_names(session, find_succeeded(session, evaluation_id)):
        stored = session.scalars(select(Outcome.report).where(Outcome.evaluation_id == evaluation_id)).one()
        if stored:
            return stored.decode()
    evidence = load_evidence(session, evaluation_id) if include_text else []
    run = load_run(session, evaluation_id)
    title = report_title(run.evaluation.project, run.evaluation.run)
    return render_report(run.result.model_copy(update={"evidence": evidence}), run.charts, title)


def load_evidence(session: TeamSession, evaluation_id: UUID) -> list[Evidence]:
    evaluation = find_succeeded(session, evaluation_id)
    audit.record_seeing_text(session, "text.view", f"{evaluation.run} ({evaluation.id})")
    evidence = session.scalar(select(Outcome.evidence).where(Outcome.evaluation_id == evaluation_id))
    if evidence is None:
        raise NotFoundError("This run's text was deleted with its dataset; its scores and report remain.")
    return list(map(Evidence.model_validate, evidence))


def report_title(project: str, run: str) -> str:
    return f"{project}: {run}"
