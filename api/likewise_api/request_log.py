"""A log line, an id and safe headers for every request."""

import time
from uuid import uuid4

import structlog
from fastapi import Request
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from likewise_api.problems import answer_error

DEFAULT_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}

log = structlog.get_logger(__name__)


class RequestLog:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request_id, started, status = uuid4().hex, time.perf_counter(), None

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                for name, value in (DEFAULT_HEADERS | {"X-Request-ID": request_id}).items():
                    headers.setdefault(name, value)
            await send(message)

        with structlog.contextvars.bound_contextvars(request_id=request_id):
            try:
                await self.app(scope, receive, send_with_headers)
            except Exception as error:
                log.exception("request_error")
                if status is None:
                    await (await answer_error(Request(scope), error))(scope, receive, send_with_headers)
            # The route's name and not the URL, which holds whatever the user typed.
            route = getattr(scope.get("route"), "name", None)
            log.info(
                "request",
                method=scope["method"],
                route=route,
                status=status,
                seconds=round(time.perf_counter() - started, 4),
            )
        return None
