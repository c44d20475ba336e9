"""Errors as RFC 9457 problem details, or as pages for a browser."""

from http import HTTPStatus
from typing import Any

import structlog
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from likewise.errors import DiskFullError, InputError, describe_invalid
from likewise.schema.fields import UNPRINTABLE
from likewise.schema.http_errors import status_of
from likewise.schema.record import Record
from likewise.service.disks import describe_full_disk
from likewise.service.store.database import OUTAGES
from likewise.service.store.diagnosis import diagnose
from likewise_api.web.errors import error_page, is_page

MEDIA_TYPE = "application/problem+json"
HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "2"}}

log = structlog.get_logger(__name__)


class Problem(Record):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


_CONTENT = {"content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}}
PROBLEM_RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"description": "The request is at fault; `detail` says how.", **_CONTENT},
    "400": {
        "description": "The request cannot be parsed. The server's own refusal, as of a URL over 64 KB, is plain text.",
        "content": _CONTENT["content"] | {"text/plain": {}},
    },
    "503": {"description": "Postgres is away; try again after `Retry-After` seconds.", **_CONTENT},
    "507": {"description": "A disk of the service is full; `detail` says which.", **_CONTENT},
}


def handle_errors(app: FastAPI) -> None:
    for kind in (InputError, DiskFullError, RequestValidationError, HTTPException, *OUTAGES):
        app.add_exception_handler(kind, answer_error)


async def answer_error(request: Request, error: Exception) -> Response:
    status, detail = _explain(error)
    headers = error.headers if isinstance(error, HTTPException) else HEADERS.get(status)
    if is_page(request):
        if isinstance(error, RequestValidationError) and error.errors()[0]["type"] == "uuid_parsing":
            status, detail = 404, "This address holds an id that is mistyped or cut short."
        return error_page(request, status, detail, headers)
    problem = Problem(title=HTTPStatus(status).phrase, status=status, detail=UNPRINTABLE.sub("\ufffd", detail))
    return JSONResponse(problem.model_dump(), status, headers, MEDIA_TYPE)


def _explain(error: Exception) -> tuple[int, str]:
    if full := describe_full_disk(error):
        log.error("disk_full", reason=full)
        return 507, full
    if isinstance(error, InputError):
        return status_of(error), str(error)
    if isinstance(error, RequestValidationError):
        return 422, describe_invalid(error.errors())
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if reason := diagnose(error):
        # The reason names the server and its user, so it is for the operator.
        log.warning("postgres_away", reason=reason)
        return 503, "The service cannot use its database just now; try again shortly. Its log has the cause."
    return 500, "The service hit a fault of its own; its log has the details under this reply's X-Request-ID."
