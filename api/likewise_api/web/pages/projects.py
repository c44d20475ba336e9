from typing import Any
from uuid import UUID

from fastapi import Request, Response

from likewise.errors import InputError
from likewise.schema.export import ExportFormat
from likewise.schema.fields import Name
from likewise.schema.figures import RankedBy
from likewise.schema.requests import HistoryFilter, HistoryQuery, Paging
from likewise.service.store import history, overview, projects
from likewise.service.store.workers import count_workers
from likewise_api.access import Granted
from likewise_api.routes.evaluations import ExportQuery, export_history
from likewise_api.web.guard import page_router
from likewise_api.web.rendering import render

RUNS_PER_PAGE = 25

router = page_router()


@router.get("/")
def show_projects(request: Request, access: Granted, cursor: str | None = None) -> Response:
    with access.transaction() as session:
        page = projects.list_projects(session, Paging.checked(cursor=cursor))
        latest = overview.latest_scored_runs(session, [project.id for project in page.items])
        unfinished, workers = overview.unfinished_runs(session), count_workers(session)
    return render(request, "projects", page=page, latest=latest, unfinished=unfinished, workers=workers)


@router.get("/projects/{project_id}")
def show_project(
    request: Request,
    access: Granted,
    project_id: UUID,
    cursor: str | None = None,
    series: Name | None = None,
    by: RankedBy | None = None,
) -> Response:
    with access.transaction() as session:
        project, filters = overview.get_project(session, project_id), _filters(request)
        page, count, mistake = None, 0, None
        try:
            query = HistoryQuery.checked(**_as_query(filters), project=project.name, cursor=cursor, limit=RUNS_PER_PAGE)
            page, count = history.list_evaluations(session, query), history.count_evaluations(session, query)
        except InputError as error:
            mistake = str(error).replace("_contains is", " is")
        context = {
            "trend": projects.load_trend(session, project),
            "leaderboard": projects.load_leaderboard(session, project, series, by),
            "count": count,
            "unfinished": overview.unfinished_runs(session, project.id),
            "workers": count_workers(session),
        }
    status = 422 if mistake else 200
    return render(request, "project", status, project=project, filters=filters, page=page, mistake=mistake, **context)


@router.get("/projects/{project_id}/export")
def export_project(request: Request, access: Granted, project_id: UUID, format: ExportFormat = "csv") -> Response:
    with access.transaction() as session:
        name = overview.get_project(session, project_id).name
    return export_history(access, ExportQuery.checked(**_as_query(_filters(request)), project=name, format=format))


def _filters(request: Request) -> dict[str, Any]:
    """A form sends its blank fields too, and they mean no filter."""
    given = {name: list(filter(str.strip, request.query_params.getlist(name))) for name in HistoryFilter.model_fields}
    return {
        name: values if name in ("tag", "parameter") else values[-1]
        for name, values in given.items()
        if values and name != "project" and not name.endswith("_contains")
    }


def _as_query(filters: dict[str, Any]) -> dict[str, Any]:
    """On the page, part of a name is enough."""
    return {f"{name}_contains" if name in ("run", "model") else name: value for name, value in filters.items()}
