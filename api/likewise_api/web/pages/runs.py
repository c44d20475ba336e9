from typing import Annotated
from uuid import UUID

from fastapi import Query, Request, Response

from likewise.errors import InputError
from likewise.service.store import evaluations, outcomes, projects
from likewise.service.store.workers import count_workers
from likewise_api.access import Access, Granted
from likewise_api.routes.evaluations import get_report
from likewise_api.web.guard import page_router
from likewise_api.web.rendering import redirect, render

OFFERED_RUNS = 30

router = page_router()


@router.get("/runs/{evaluation_id}")
def show_run(request: Request, access: Granted, evaluation_id: UUID) -> Response:
    with access.transaction() as session:
        run = evaluations.describe_with_result(session, evaluation_id)
        project = projects.find_project(session, run.project)
        if run.result is None:
            return render(request, "run_without_result", run=run, project=project, workers=count_workers(session))
        gate = projects.gate_run(session, evaluation_id, None, None)
        others = [other for other in projects.latest_runs(session, project, OFFERED_RUNS) if other.id != run.id]
    return render(request, "run", run=run, project=project, gate=gate, others=others)


@router.get("/runs/{evaluation_id}/report")
def show_report(access: Granted, evaluation_id: UUID, download: bool = False) -> Response:
    response = get_report(access, evaluation_id)
    if download:
        response.headers["Content-Disposition"] = f'attachment; filename="likewise-{evaluation_id}.html"'
    return response


@router.get("/runs/{evaluation_id}/evidence", tags=["member"])
def show_evidence(request: Request, access: Granted, evaluation_id: UUID) -> Response:
    with access.transaction() as session:
        evidence = outcomes.load_evidence(session, evaluation_id)
        run = evaluations.describe_with_result(session, evaluation_id)
        project = projects.find_project(session, run.project)
    return render(request, "evidence", run=run, project=project, evidence=evidence)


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
    baseline: UUID | None = None,
    candidate: UUID | None = None,
    run: Annotated[list[UUID] | None, Query()] = None,
) -> Response:
    if not (baseline and candidate):
        return redirect("/compare", **_assign_roles(access, run or []))
    with access.transaction() as session:
        comparison = projects.compare_runs(session, baseline, candidate)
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
