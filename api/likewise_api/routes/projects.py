from typing import Annotated
from uuid import UUID

from fastapi import Query

from likewise.schema.fields import Name, Percentage
from likewise.schema.figures import RankedBy
from likewise.schema.requests import GateRules, Paging
from likewise.schema.responses import Comparison, Gate, Leaderboard, Page, ProjectInfo, Trend
from likewise.service.store import projects
from likewise_api.access import Granted, guarded_router

router = guarded_router("/v1")


@router.get("/projects")
def list_projects(access: Granted, paging: Annotated[Paging, Query()]) -> Page[ProjectInfo]:
    with access.transaction() as session:
        return projects.list_projects(session, paging)


@router.get("/trend")
def get_trend(access: Granted, project: Name) -> Trend:
    with access.transaction() as session:
        return projects.load_trend(session, projects.find_project(session, project))


@router.get("/leaderboard")
def get_leaderboard(
    access: Granted, project: Name, series: Name | None = None, by: RankedBy | None = None
) -> Leaderboard:
    """Ranks one series, by default the latest run's. `by` defaults to utility if that run has it, else to coverage."""
    with access.transaction() as session:
        return projects.load_leaderboard(session, projects.find_project(session, project), series, by)


@router.get("/comparisons")
def compare_runs(access: Granted, baseline: UUID, candidate: UUID) -> Comparison:
    with access.transaction() as session:
        return projects.compare_runs(session, baseline, candidate)


@router.get("/evaluations/{evaluation_id}/gate")
def gate_run(
    access: Granted,
    evaluation_id: UUID,
    min_score: Percentage | None = None,
    baseline: UUID | None = None,
    fail_on: Annotated[list[str] | None, Query(description="Kinds of finding that fail the gate.")] = None,
) -> Gate:
    """Without `baseline`, the project's pinned run is the baseline, if it has one. One that leaks is skipped."""
    rules = GateRules.checked(min_score=min_score, fail_on=fail_on or [])
    with access.transaction() as session:
        return projects.gate_run(session, evaluation_id, rules, baseline)


@router.put("/evaluations/{evaluation_id}/pin")
def pin_baseline(access: Granted, evaluation_id: UUID) -> ProjectInfo:
    with access.transaction() as session:
        return projects.pin_baseline(session, evaluation_id)


@router.delete("/evaluations/{evaluation_id}/pin")
def unpin_baseline(access: Granted, evaluation_id: UUID) -> ProjectInfo:
    with access.transaction() as session:
        return projects.unpin_baseline(session, evaluation_id)
