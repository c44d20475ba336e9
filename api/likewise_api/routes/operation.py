from typing import Any, Literal

import structlog
from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from sqlalchemy.exc import ProgrammingError

from likewise.schema.record import Record
from likewise.service.store.database import OUTAGES, Database
from likewise.service.store.diagnosis import diagnose
from likewise.service.store.schema import current_revision, latest_revision
from likewise.service.store.workers import count_workers
from likewise_api.access import Granted, backend_of, guarded_router
from likewise_api.metrics import ServiceMetrics

log = structlog.get_logger(__name__)
router = guarded_router()
health_router = APIRouter()

DatabaseState = Literal["up", "full", "down", "needs migration", "needs grants"]


class Readiness(Record):
    postgres: DatabaseState
    """With a full disk the API is still ready, since reading and deleting work."""
    redis: Literal["up", "down"]
    workers: int
    """Seen in the last 20 s. Without any, the API is still ready, and jobs wait."""


@health_router.get("/healthz")
async def check_health() -> dict[str, str]:
    return {"status": "up"}


@health_router.get("/readyz", responses={503: {"model": Readiness}})
def check_readiness(request: Request, response: Response) -> Readiness:
    backend = backend_of(request)
    postgres, workers = _ask_postgres(backend.database)
    readiness = Readiness(postgres=postgres, redis="up" if backend.waker.is_reachable() else "down", workers=workers)
    response.status_code = 200 if postgres in ("up", "full") and readiness.redis == "up" else 503
    return readiness


@router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(access: Granted) -> Response:
    return Response(generate_latest(ServiceMetrics(access.backend.database)), media_type=CONTENT_TYPE_LATEST)


@router.get("/openapi.json")
def get_openapi_document(request: Request) -> dict[str, Any]:
    document: dict[str, Any] = request.app.openapi()
    return document


def _ask_postgres(database: Database) -> tuple[DatabaseState, int]:
    try:
        with database.transaction() as session:
            if current_revision(session.connection()) != latest_revision():
                return "needs migration", 0
            return "full" if database.is_full() else "up", count_workers(session)
    except (*OUTAGES, ProgrammingError) as error:
        log.warning("postgres_away", reason=diagnose(error))
        return "down" if isinstance(error, OUTAGES) else "needs grants", 0
