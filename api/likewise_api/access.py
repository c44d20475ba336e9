"""Who is asking, and whether they may. Routes are closed by their class, so a new one cannot forget to be."""

from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from starlette.types import Message

from likewise.errors import AuthenticationError, RoleError
from likewise.schema.requests import ROLES, Role
from likewise.service.backend import Backend
from likewise.service.disks import require_room
from likewise.service.store.database import Caller, TeamSession
from likewise.service.store.tokens import authenticate

READING_METHODS = ("GET", "HEAD")
FORM_OVERHEAD_BYTES = 64 * 1024

bearer = HTTPBearer(auto_error=False)


@dataclass(frozen=True)
class Access:
    backend: Backend
    caller: Caller
    only_reads: bool = False

    @property
    def issuer(self) -> str | None:
        return self.backend.settings.oidc_issuer

    def transaction(self) -> AbstractContextManager[TeamSession]:
        return self.backend.database.transaction_for(self.caller, snapshot=self.only_reads)

    def allows(self, role: Role) -> bool:
        return ROLES.index(self.caller.role) >= ROLES.index(role)

    def require(self, role: Role) -> None:
        if not self.allows(role):
            if self.caller.person_id:
                raise RoleError(f"This needs the {role} role, and yours is {self.caller.role}.")
            raise RoleError(f"This needs a token with the {role} role, and yours has {self.caller.role}.")


async def _granted(request: Request) -> Access:
    access: Access = request.state.access
    return access


Granted = Annotated[Access, Depends(_granted)]


async def _require_admin(access: Granted) -> None:
    access.require("admin")


ADMIN_ONLY = [Depends(_require_admin)]


def backend_of(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


class GuardedRoute(APIRoute):
    """Reading takes a viewer and changing a member. Both are checked before any of the body is read."""

    files_per_request: ClassVar[int] = 1

    async def identify(self, request: Request) -> Caller:
        credentials = await bearer(request)
        if credentials is None:
            raise AuthenticationError("This needs a token; send the header `Authorization: Bearer TOKEN`.")
        return await run_in_threadpool(_look_up, backend_of(request), credentials.credentials)

    def least_role(self, request: Request) -> Role:
        return "viewer" if request.method in READING_METHODS else "member"

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guard(request: Request) -> Response:
            access = Access(backend_of(request), await self.identify(request), request.method in READING_METHODS)
            request.state.access = access
            access.require(self.least_role(request))
            settings = access.backend.settings
            if "uploads" not in self.tags:
                return await handle(limit_body(request, settings.max_request_bytes))
            upload_limit = self.files_per_request * settings.max_file_bytes + FORM_OVERHEAD_BYTES
            return await handle(limit_body(request, upload_limit, settings.database_disk))

        return guard


def _look_up(backend: Backend, secret: str) -> Caller:
    with backend.database.transaction() as session:
        return authenticate(session, secret)


def limit_body(request: Request, limit: int, database_disk: Path | None = None) -> Request:
    refusal = HTTPException(
        413, f"The request is over the limit of {limit:,} bytes; send fewer rows, or upload inline texts as a file."
    )
    if (length := int(request.headers.get("content-length", 0))) > limit:
        raise refusal
    # An upload is spooled before it is stored, perhaps on the same disk.
    require_room(database_disk, 2 * length)
    received = 0
    source: Callable[[], Awaitable[Message]] = request.receive

    async def receive() -> Message:
        nonlocal received
        message = await source()
        received += len(message.get("body", b""))
        if received > limit:
            raise refusal
        require_room(database_disk)
        return message

    return Request(request.scope, receive)


def guarded_router(prefix: str = "") -> APIRouter:
    # The dependency only puts the bearer scheme in the OpenAPI document.
    return APIRouter(prefix=prefix, route_class=GuardedRoute, dependencies=[Depends(bearer)])
