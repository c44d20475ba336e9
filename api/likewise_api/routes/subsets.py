"""Cleaning and selecting, as queued jobs."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO, Annotated
from urllib.parse import quote
from uuid import UUID

import structlog
from fastapi import BackgroundTasks, Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from likewise.schema.fields import Name
from likewise.schema.requests import Paging
from likewise.schema.responses import Evaluation, Page
from likewise.schema.subsets import Subset, SubsetRequest
from likewise.service.store import evaluations, subsets
from likewise.service.store.datasets import blocks
from likewise_api.access import Access, Granted, guarded_router
from likewise_api.routes.evaluations import MAX_WAIT_SECONDS

FILE_TYPE = "application/octet-stream"

log = structlog.get_logger(__name__)
router = guarded_router("/v1")


@router.post("/evaluations/{evaluation_id}/subsets", status_code=202)
def submit_subset(
    access: Granted,
    evaluation_id: UUID,
    asked: SubsetRequest,
    background: BackgroundTasks,
    response: Response,
    idempotency_key: Annotated[Name | None, Header()] = None,
) -> Subset:
    """Cleans the run's synthetic file, or with `count` selects from it, with the run's own columns and options."""
    with access.transaction() as session:
        subset_id = subsets.submit(session, evaluation_id, asked, idempotency_key, access.backend.settings)
        subset = subsets.describe(session, subset_id)
    log.info("subset_accepted", subset_id=str(subset_id))
    background.add_task(access.backend.waker.wake)
    response.headers["Location"] = f"/v1/subsets/{subset_id}"
    return subset


@router.get("/evaluations/{evaluation_id}/subsets")
def list_subsets(access: Granted, evaluation_id: UUID, paging: Annotated[Paging, Query()]) -> Page[Subset]:
    with access.transaction() as session:
        return subsets.list_subsets(session, evaluation_id, paging)


@router.get("/subsets/{subset_id}")
async def get_subset(
    request: Request, access: Granted, subset_id: UUID, wait: Annotated[float, Query(ge=0)] = 0
) -> Subset:
    """With `wait`, answers as soon as the job ends, or after that many seconds (120 at most)."""
    subset = await run_in_threadpool(_describe, access, subset_id)
    if subset.has_ended or not wait:
        return subset
    await request.app.state.watcher.wait(request, subset_id, min(wait, MAX_WAIT_SECONDS))
    return await run_in_threadpool(_describe, access, subset_id)


@router.get(
    "/subsets/{subset_id}/file", response_class=StreamingResponse, responses={200: {"content": {FILE_TYPE: {}}}}
)
def download_subset(access: Granted, subset_id: UUID) -> Response:
    """In the format of its source. It takes a member, and is audited."""
    # Spooled, so that a slow reader holds no connection and a deletion cannot cut the file short.
    with ExitStack() as on_failure:
        file = on_failure.enter_context(tempfile.TemporaryFile())
        with access.transaction() as session:
            subset = subsets.download(session, subset_id, file)
        on_failure.pop_all()
    headers = {
        "Content-Disposition": f"attachment; filename*=utf-8''{quote(subset.filename, safe='')}",
        "Content-Length": str(subset.size),
    }
    return StreamingResponse(_send(file), media_type=FILE_TYPE, headers=headers)


@router.post("/subsets/{subset_id}/score", status_code=202)
def score_subset(access: Granted, subset_id: UUID, background: BackgroundTasks) -> Evaluation:
    """Scores the file as a new run, with the reference, project and options of the run that it came from."""
    with access.transaction() as session:
        evaluation_id = subsets.score(session, subset_id, access.backend.settings)
        evaluation = evaluations.describe_with_result(session, evaluation_id)
    background.add_task(access.backend.waker.wake)
    return evaluation


@router.post("/subsets/{subset_id}/cancel")
def cancel_subset(access: Granted, subset_id: UUID) -> Subset:
    with access.transaction() as session:
        subsets.cancel(session, subset_id)
        return subsets.describe(session, subset_id)


@router.delete("/subsets/{subset_id}", status_code=204)
def delete_subset(access: Granted, subset_id: UUID) -> None:
    """Stops the job, or removes its file. A run that scored the file stays, with its dataset."""
    with access.transaction() as session:
        subsets.delete_subset(session, subset_id)


def _describe(access: Access, subset_id: UUID) -> Subset:
    with access.transaction() as session:
        return subsets.describe(session, subset_id)


def _send(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        yield from blocks(file)
