from contextlib import suppress
from typing import Annotated
from uuid import UUID, uuid4

from fastapi import Depends, Query, Request, Response
from fastapi.responses import HTMLResponse

from likewise.errors import InputError, NotFoundError
from likewise.schema.fields import SHORT_ID
from likewise.schema.requests import GateRules, HistoryQuery, Paging
from likewise.service.store import evaluations, history, outcomes, projects, rows, subsets
from likewise.service.store.workers import count_workers
from likewise_api.access import Access, Granted
from likewise_api.routes.evaluations import REPORT_POLICY
from likewise_api.web.guard import page_router
from likewise_api.web.rendering import redirect, render

OFFERED_RUNS = 30

router = page_router()


def find_run_id(access: Granted, evaluation_id: str) -> UUID:
    """From a whole id, or from the first 8 characters that lists show."""
    with suppress(ValueError):
        return UUID(evaluation_id)
    if SHORT_ID.fullmatch(short_id := evaluation_id.lower()):
        with access.transaction() as session:
            matches = history.list_evaluations(session, HistoryQuery(short_id=short_id, limit=2)).items
        if len(matches) == 1:
            return matches[0].id
    raise NotFoundError("No one run has that id; give all of it, or its first 8 characters.")


RunId = Annotated[UUID, Depends(find_run_id)]


@router.get("/runs/{evaluation_id}")
def show_run(request: Request, access: Granted, evaluation_id: RunId) -> Response:
    with access.transaction() as session:
        run = evaluations.describe_with_result(session, evaluation_id)
        project = projects.find_project(session, run.project)
        if run.result is None:
            return render(request, "run_without_result", run=run, project=project, workers=count_workers(session))
        gate = projects.gate_run(session, evaluation_id, GateRules())
        others = [other for other in projects.latest_runs(session, project, OFFERED_RUNS) if other.id != run.id]
        of_rows = {
            "no_rows": rows.why_no_rows(session, evaluations.find_evaluation(session, evaluation_id)),
            "subsets": subsets.list_subsets(session, evaluation_id, Paging()).items,
            "form_key": uuid4().hex,
        }
    return render(request, "run", run=run, project=project, gate=gate, others=others, **of_rows)


@router.get("/runs/{evaluation_id}/report")
def show_report(access: Granted, evaluation_id: RunId, download: bool = False) -> Response:
    with access.transaction() as session:
        report = outcomes.load_report(session, evaluation_id)
    headers = {"Content-Security-Policy": REPORT_POLICY}
    if download:
        headers["Content-Disposition"] = f'attachment; filename="likewise-{evaluation_id}.html"'
    else:
        way_back = f'<p class="masthead"><a href="/runs/{evaluation_id}">← Back to the run</a></p>'
        report = report.replace("<header>", f"<header>{way_back}", 1)
    return HTMLResponse(report, headers=headers)


@router.get("/runs/{evaluation_id}/evidence", tags=["member"])
def show_evidence(request: Request, access: Granted, evaluation_id: RunId) -> Response:
    with access.transaction() as session:
        evidence = outcomes.load_evidence(session, evaluation_id)
        run = evaluations.describe_with_result(session, evaluation_id)
        project = projects.find_project(session, run.project)
        no_rows = rows.why_no_rows(session, evaluations.find_evaluation(session, evaluation_id))
    return render(request, "evidence", run=run, project=project, evidence=evidence, no_rows=no_rows)


@router.post("/runs/{evaluation_id}/cancel")
def cancel_run(access: Granted, evaluation_id: UUID) -> Response:
    with access.transaction() as session:
        evaluations.cancel(session, evaluation_id)
    return redirect(f"/runs/{evaluation_id}")


@router.post("/runs/{evaluation_id}/pin")
def pin_run(access: Granted, evaluation_id: UUID) -> Response:
    with access.transaction() as session:
        projects.pin_baseline(session, evaluation_id)
    return redirect(f"/runs/{evaluation_id}")


@router.post("/runs/{evaluation_id}/unpin")
def unpin_run(access: Granted, evaluation_id: UUID) -> Response:
    with access.transaction() as session:
        projects.unpin_baseline(session, evaluation_id)
    return redirect(f"/runs/{evaluation_id}")


@router.post("/runs/{evaluation_id}/delete", tags=["admin"])
def delete_run(access: Granted, evaluation_id: UUID) -> Response:
    with access.transaction() as session:
        project_id = evaluations.find_evaluation(session, evaluation_id).project_id
        project_remains = evaluations.delete_evaluation(session, evaluation_id)
    return redirect(f"/projects/{project_id}" if project_remains else "/")


@router.get("/compare")
def show_comparison(
    request: Request,
    access: Granted,
    baseline: str | None = None,
    candidate: str | None = None,
    run: Annotated[list[UUID] | None, Query()] = None,
) -> Response:
    if not (baseline and candidate):
        return redirect("/compare", **_assign_roles(access, run or []))
    ids = find_run_id(access, baseline), find_run_id(access, candidate)
    with access.transaction() as session:
        comparison = projects.compare_runs(session, *ids)
        project = projects.find_project(session, comparison.candidate.project)
    return render(request, "comparison", comparison=comparison, project=project)


def _assign_roles(access: Access, picked: list[UUID]) -> dict[str, UUID]:
    """The pinned run is the baseline, or else the earlier one."""
    if len(picked) != 2:
        raise InputError("A comparison takes two runs; tick exactly two in the project's table.")
    with access.transaction() as session:
        runs = [evaluations.find_succeeded(session, evaluation_id) for evaluation_id in picked]
    first, second = sorted(runs, key=lambda run: (run.id != run.project.baseline_id, run.created_at))
    return {"baseline": first.id, "candidate": second.id}
