from typing import Any, Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from sqlalchemy import text
from sqlalchemy.exc import ProgrammingError

from likewise.schema.record import Record
from likewise.service.store.database import OUTAGES, Database
from likewise.service.store.schema import latest_revision
from likewise.service.store.workers import count_workers
from likewise_api.access import Granted, backend_of, guarded_router
from likewise_api.metrics import ServiceMetrics

router = guarded_router()
health_router = APIRouter()

DatabaseState = Literal["up", "down", "needs migration"]


class Readiness(Record):
    postgres: DatabaseState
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
    response.status_code = 200 if readiness.postgres == readiness.redis == "up" else 503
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
            if session.scalar(text("SELECT version_num FROM alembic_version")) == latest_revision():
                return "up", count_workers(session)
    except OUTAGES:
        return "down", 0
    except ProgrammingError:
        pass
    return "needs migration", 0
