"""Pages are closed like the API's routes, by a cookie in place of the token."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.requests import ClientDisconnect

from likewise.errors import AuthenticationError
from likewise.schema.requests import ROLES, Role
from likewise.service.backend import Backend
from likewise.service.store.database import Caller
from likewise.service.store.models import Team
from likewise.service.store.sign_ins import authenticate_cookie
from likewise_api.access import GuardedRoute, backend_of
from likewise_api.web.cookies import SIGN_IN_COOKIE, check_csrf_token, refuse_other_sites


class PageRoute(GuardedRoute):
    """A role among a route's tags replaces the usual least role."""

    files_per_request = 3

    async def identify(self, request: Request) -> Caller:
        if request.method == "POST":
            refuse_other_sites(request)
        if not (cookie := request.cookies.get(SIGN_IN_COOKIE)):
            raise AuthenticationError("This page needs a sign-in.")
        caller, request.state.team_name = await run_in_threadpool(_look_up, backend_of(request), cookie)
        return caller

    def least_role(self, request: Request) -> Role:
        return next((role for role in ROLES if role in self.tags), super().least_role(request))


def _look_up(backend: Backend, cookie: str) -> tuple[Caller, str]:
    with backend.database.transaction() as session:
        caller = authenticate_cookie(session, cookie, backend.settings.oidc_issuer)
        return caller, session.get_one(Team, caller.team_id).name


async def _genuine_form(request: Request) -> AsyncIterator[FormData]:
    if request.method != "POST":
        yield FormData()
        return
    try:
        async with request.form(max_files=PageRoute.files_per_request) as form:
            check_csrf_token(request, SIGN_IN_COOKIE, form.get("csrf"))
            yield form
    except ClientDisconnect:
        raise HTTPException(400, "The upload broke off; send it again.") from None


PostedForm = Annotated[FormData, Depends(_genuine_form)]


def page_router() -> APIRouter:
    return APIRouter(route_class=PageRoute, dependencies=[Depends(_genuine_form)], include_in_schema=False)
