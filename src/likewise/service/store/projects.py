"""A project's runs seen together: its baseline, trend and leaderboard, and the gate."""

from itertools import product
from uuid import UUID

from sqlalchemy import ColumnElement, and_, false, select, true

from likewise.errors import ConflictError, NotFoundError
from likewise.judging.comparison import compare
from likewise.judging.differences import Sampled
from likewise.judging.gate import gate_against, leaks
from likewise.judging.ranking import Contender, place
from likewise.schema import responses
from likewise.schema.figures import RankedBy, best_predictor
from likewise.schema.requests import GateRules, Paging
from likewise.schema.responses import Comparison, Gate, Leaderboard, Page, ProjectInfo, Standing, Trend
from likewise.service.store.database import TeamSession
from likewise.service.store.evaluations import describe, find_evaluation, find_succeeded, select_evaluations
from likewise.service.store.models import SORT_KEYS, Evaluation, Outcome, Project
from likewise.service.store.outcomes import load_run, unpack_replicates
from likewise.service.store.paging import fetch_page

TREND_RUNS = 100
LEADERBOARD_RUNS = 50

Condition = ColumnElement[bool]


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
    evaluation = find_succeeded(session, evaluation_id)
    if leaks(evaluation.findings or ()):
        raise ConflictError(
            f"Evaluation {evaluation_id} repeats parts of the reference, which flatters its score, so it cannot be "
            "the baseline; pin a run that does not leak."
        )
    evaluation.project.baseline_id = evaluation_id
    return ProjectInfo.model_validate(evaluation.project)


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


def load_leaderboard(
    session: TeamSession, project: Project, series: str | None = None, by: RankedBy | None = None
) -> Leaderboard:
    """Ranks one series, by default the latest run's, and by default on the best figure that its latest run has."""
    series = series or next((run.series for run in latest_runs(session, project, 1)), "")
    in_project = Evaluation.project_id == project.id
    in_series = in_project & (Evaluation.series == series)
    latest = next((describe(run).summary for run in latest_runs(session, project, 1, in_series)), None)
    by = by or (best_predictor(latest) if latest else "score")
    standings = [
        Standing(rank=rank, tied=tied, evaluation=contender.run, lacks_figure=contender.lacks_figure)
        for contender, rank, tied in place(
            _best_runs(session, in_series, _has_figure(session, project, in_series, by), by)
        )
    ]
    other = select(Evaluation.id).where(in_project, (Evaluation.series < series) | (Evaluation.series > series))
    return Leaderboard(ranked_by=by, standings=standings, has_other_series=session.scalar(other.limit(1)) is not None)


def _has_figure(session: TeamSession, project: Project, in_series: Condition, by: RankedBy) -> Condition:
    """A figure counts if it is of the same series as the latest such figure."""
    if by == "score":
        return true()
    for run in latest_runs(session, project, 1, in_series, SORT_KEYS[by] >= 0):
        series = (run.figures or {})[by]["series"]
        return and_(SORT_KEYS[by] >= 0, Evaluation.figures[by]["series"].astext == series)
    return false()


def _best_runs(
    session: TeamSession, in_series: Condition, has_figure: Condition, by: RankedBy
) -> list[Contender[responses.Evaluation]]:
    """A query for each tier of the ranking, so that each can walk an index and stop early."""
    stored = select_evaluations().add_columns(Outcome.replicates, Outcome.noise)
    stored = stored.join(Outcome, Outcome.evaluation_id == Evaluation.id).where(in_series)
    best: list[Contender[responses.Evaluation]] = []
    for fails, lacks_figure in product((False, True), repeat=2):
        key = "score" if lacks_figure else by
        tier = stored.where(
            Evaluation.verdict == "fail" if fails else Evaluation.verdict != "fail",
            ~has_figure if lacks_figure else has_figure,
        )
        ordered = tier.order_by(SORT_KEYS[key].desc(), Evaluation.created_at).limit(LEADERBOARD_RUNS - len(best))
        for run, replicates, noise in session.execute(ordered):
            if key == "score":
                measured = Sampled(run.score, unpack_replicates(replicates)[:, 0])
            else:
                measured = Sampled.from_noise(getattr(run, key), noise[key])
            best.append(Contender(describe(run), fails, lacks_figure, measured))
    return best


def latest_runs(session: TeamSession, project: Project, count: int, *conditions: Condition) -> list[Evaluation]:
    succeeded = select_evaluations().where(
        Evaluation.project_id == project.id, Evaluation.status == "succeeded", *conditions
    )
    return list(session.scalars(succeeded.order_by(Evaluation.created_at.desc(), Evaluation.id.desc()).limit(count)))


def compare_runs(session: TeamSession, baseline_id: UUID, candidate_id: UUID) -> Comparison:
    return compare(load_run(session, baseline_id), load_run(session, candidate_id))


def gate_run(session: TeamSession, evaluation_id: UUID, rules: GateRules, baseline_id: UUID | None = None) -> Gate:
    run = load_run(session, evaluation_id)
    baseline_id = baseline_id or find_project(session, run.evaluation.project).baseline_id
    return gate_against(run, rules, load_run(session, baseline_id) if baseline_id else None)
