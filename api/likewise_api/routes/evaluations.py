from itertools import chain
from typing import Annotated
from uuid import UUID

import structlog
from fastapi import BackgroundTasks, Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, StreamingResponse

from likewise.schema.export import ExportFormat, export
from likewise.schema.fields import Name
from likewise.schema.findings import Evidence
from likewise.schema.requests import HistoryFilter, HistoryQuery, Submission
from likewise.schema.responses import Evaluation, Page
from likewise.service.store import evaluations, history, outcomes, submissions
from likewise_api.access import ADMIN_ONLY, Access, Granted, guarded_router

MAX_WAIT_SECONDS = 120
REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'; sandbox"
MEDIA_TYPES = {"csv": "text/csv", "json": "application/json"}

log = structlog.get_logger(__name__)
router = guarded_router("/v1")


class ExportQuery(HistoryFilter):
    format: ExportFormat = "csv"


@router.post("/evaluations", status_code=202)
def submit_evaluation(
    access: Granted,
    submission: Submission,
    background: BackgroundTasks,
    response: Response,
    idempotency_key: Annotated[Name | None, Header()] = None,
) -> Evaluation:
    """Repeating a request with the same `Idempotency-Key` gives the same evaluation."""
    with access.transaction() as session:
        evaluation_id = submissions.submit(session, submission, idempotency_key, access.backend.settings)
        evaluation = evaluations.describe_with_result(session, evaluation_id)
    log.info("evaluation_accepted", evaluation_id=str(evaluation_id))
    background.add_task(access.backend.waker.wake)
    response.headers["Location"] = f"/v1/evaluations/{evaluation_id}"
    return evaluation


@router.get("/evaluations")
def list_evaluations(access: Granted, query: Annotated[HistoryQuery, Query()]) -> Page[Evaluation]:
    with access.transaction() as session:
        return history.list_evaluations(session, query)


@router.get(
    "/export",
    response_class=StreamingResponse,
    responses={200: {"content": {kind: {} for kind in MEDIA_TYPES.values()}}},
)
def export_history(access: Granted, query: Annotated[ExportQuery, Query()]) -> Response:
    """Every run that matches, as flat rows."""
    pages = history.all_pages(access.backend.database, access.caller, query)
    # The first page is read now, while a failure can still become a status.
    rows = export(chain([next(pages)], pages), query.format)
    download = {"Content-Disposition": f'attachment; filename="likewise-history.{query.format}"'}
    return StreamingResponse(rows, media_type=MEDIA_TYPES[query.format], headers=download)


@router.get("/evaluations/{evaluation_id}")
async def get_evaluation(
    request: Request, access: Granted, evaluation_id: UUID, wait: Annotated[float, Query(ge=0)] = 0
) -> Evaluation:
    """With `wait`, answers as soon as the evaluation ends, or after that many seconds (120 at most)."""
    if wait and await run_in_threadpool(_is_unfinished, access, evaluation_id):
        await request.app.state.watcher.wait(request, evaluation_id, min(wait, MAX_WAIT_SECONDS))
    return await run_in_threadpool(_describe, access, evaluation_id)


@router.get("/evaluations/{evaluation_id}/report", response_class=HTMLResponse)
def get_report(access: Granted, evaluation_id: UUID, include_text: bool = False) -> Response:
    """With `include_text`, which takes a member and is audited, it shows the rows behind the findings."""
    with access.transaction() as session:
        report = outcomes.load_report(session, evaluation_id, include_text=include_text)
    return HTMLResponse(report, headers={"Content-Security-Policy": REPORT_POLICY})


@router.get("/evaluations/{evaluation_id}/evidence")
def get_evidence(access: Granted, evaluation_id: UUID) -> list[Evidence]:
    """The rows behind each finding. It takes a member, and is audited."""
    with access.transaction() as session:
        return outcomes.load_evidence(session, evaluation_id)


@router.post("/evaluations/{evaluation_id}/cancel")
def cancel_evaluation(access: Granted, evaluation_id: UUID) -> Evaluation:
    with access.transaction() as session:
        evaluations.cancel(session, evaluation_id)
        return evaluations.describe_with_result(session, evaluation_id)


@router.delete("/evaluations/{evaluation_id}", status_code=204, dependencies=ADMIN_ONLY)
def delete_evaluation(access: Granted, evaluation_id: UUID) -> None:
    with access.transaction() as session:
        evaluations.delete_evaluation(session, evaluation_id)


def _is_unfinished(access: Access, evaluation_id: UUID) -> bool:
    with access.transaction() as session:
        return evaluations.is_unfinished(session, evaluation_id)


def _describe(access: Access, evaluation_id: UUID) -> Evaluation:
    with access.transaction() as session:
        return evaluations.describe_with_result(session, evaluation_id)
