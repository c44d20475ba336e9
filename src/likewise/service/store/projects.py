"""A project's runs seen together: its baseline, trend and leaderboard, and the gate."""

from uuid import UUID

from sqlalchemy import select

from likewise.errors import NotFoundError
from likewise.judging.comparison import compare
from likewise.judging.gate import apply_gate
from likewise.judging.ranking import rank
from likewise.schema import responses
from likewise.schema.requests import Paging
from likewise.schema.responses import Comparison, Gate, Leaderboard, Page, ProjectInfo, Standing, Trend
from likewise.service.store.database import TeamSession
from likewise.service.store.evaluations import describe, find_evaluation, find_succeeded, select_evaluations
from likewise.service.store.models import Evaluation, Outcome, Project
from likewise.service.store.outcomes import load_run, unpack_replicates
from likewise.service.store.paging import fetch_page

TREND_RUNS = 100
LEADERBOARD_RUNS = 50


def list_projects(session: TeamSession, paging: Paging) -> Page[ProjectInfo]:
    projects, cursor = fetch_page(session, select(Project), (Project.name, Project.id), paging, descending=False)
    return Page(items=list(map(ProjectInfo.model_validate, projects)), next_cursor=cursor)


def find_project(session: TeamSession, name: str) -> Project:
    project = session.scalar(select(Project).where(Project.name == name))
    if project is None:
        raise NotFoundError(f"There is no project {name!r}; submitting a run to it creates it.")
    return project


def pin_baseline(session: TeamSession, evaluation_id: UUID) -> ProjectInfo:
    session.take_turn()  # as a deletion does
    project = find_succeeded(session, evaluation_id).project
    project.baseline_id = evaluation_id
    return ProjectInfo.model_validate(project)


def unpin_baseline(session: TeamSession, evaluation_id: UUID) -> ProjectInfo:
    session.take_turn()
    project = find_evaluation(session, evaluation_id).project
    if project.baseline_id == evaluation_id:
        project.baseline_id = None
    return ProjectInfo.model_validate(project)


def load_trend(session: TeamSession, project: Project) -> Trend:
    series: dict[str | None, list[responses.Evaluation]] = {}
    for evaluation in reversed(latest_runs(session, project, TREND_RUNS)):
        series.setdefault(evaluation.series, []).append(describe(evaluation))
    return Trend(series=list(series.values()))


def load_leaderboard(session: TeamSession, project: Project, series: str | None = None) -> Leaderboard:
    """Ranks one series, by default the latest run's. Runs that fail rank below all others, whatever they scored."""
    series = series or next((run.series for run in latest_runs(session, project, 1)), "")
    in_project = Evaluation.project_id == project.id
    best = select_evaluations().where(in_project, Evaluation.series == series).order_by(Evaluation.score.desc())
    best = best.order_by(Evaluation.created_at)
    with_replicates = best.add_columns(Outcome.replicates).join(Outcome, Outcome.evaluation_id == Evaluation.id)
    standings: list[Standing] = []
    for tier in (Evaluation.verdict != "fail", Evaluation.verdict == "fail"):
        runs = session.execute(with_replicates.where(tier).limit(LEADERBOARD_RUNS - len(standings)))
        scored = [(describe(run), run.score, unpack_replicates(packed)[:, 0]) for run, packed in runs]
        standings += rank(scored, first_place=len(standings) + 1)
    other = select(Evaluation.id).where(in_project, (Evaluation.series < series) | (Evaluation.series > series))
    return Leaderboard(standings=standings, has_other_series=session.scalar(other.limit(1)) is not None)


def latest_runs(session: TeamSession, project: Project, count: int) -> list[Evaluation]:
    succeeded = select_evaluations().where(Evaluation.project_id == project.id, Evaluation.status == "succeeded")
    return list(session.scalars(succeeded.order_by(Evaluation.created_at.desc(), Evaluation.id.desc()).limit(count)))


def compare_runs(session: TeamSession, baseline_id: UUID, candidate_id: UUID) -> Comparison:
    return compare(load_run(session, baseline_id), load_run(session, candidate_id))


def gate_run(session: TeamSession, evaluation_id: UUID, min_score: float | None, baseline_id: UUID | None) -> Gate:
    run = load_run(session, evaluation_id)
    baseline_id = baseline_id or find_project(session, run.evaluation.project).baseline_id
    comparison = compare(load_run(session, baseline_id), run) if baseline_id else None
    return apply_gate(run.evaluation.model_copy(update={"result": run.result}), run.result, min_score, comparison)
