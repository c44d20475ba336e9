"""Leaving for the identity provider, coming back, and moving between one's teams."""

import base64
from contextlib import suppress
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Form, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from likewise.errors import AuthenticationError, ServiceError
from likewise.service.store import people, sign_ins
from likewise.service.store.database import Database
from likewise.service.store.roles import memberships
from likewise.settings import LOOPBACK_HOSTS, Settings
from likewise_api import provider
from likewise_api.access import Granted, backend_of
from likewise_api.web.cookies import SIGN_IN_COOKIE, set_cookie
from likewise_api.web.errors import local_address
from likewise_api.web.guard import page_router
from likewise_api.web.pages.sign_in import sign_in_page
from likewise_api.web.rendering import redirect, render

CALLBACK = "/sign-in/callback"
ATTEMPT_COOKIE = "likewise_attempt_{state}"
"""One for each attempt, so that several tabs can sign in at once. Having it is what proves the state."""
ATTEMPT_SECONDS = 900
# Browsers drop a cookie of over 4 KB.
MAX_WANTED_CHARACTERS = 1_000

open_router = APIRouter(include_in_schema=False)
router = page_router()


@open_router.get("/sign-in/start")
async def leave_for_provider(request: Request, next: str = "/") -> Response:
    settings, wanted = _settings(request), local_address(next if len(next) <= MAX_WANTED_CHARACTERS else "/")
    try:
        address, attempt = await provider.begin(settings, _own_origin(request, settings) + CALLBACK, wanted)
    except (AuthenticationError, ServiceError) as error:
        return sign_in_page(request, wanted, error)
    response = redirect(address)
    name = ATTEMPT_COOKIE.format(state=attempt.state)
    packed = base64.urlsafe_b64encode(attempt.model_dump_json().encode()).decode()
    set_cookie(request, response, name, packed, secure=_is_secure(attempt), path=CALLBACK, seconds=ATTEMPT_SECONDS)
    return response


@open_router.get(CALLBACK)
async def return_from_provider(request: Request, state: str = "", code: str = "", error: str = "") -> Response:
    settings, attempt = _settings(request), _attempt(request, state)
    if attempt is None:
        mistake = AuthenticationError("That sign-in was not started in this browser, or took too long; start again.")
        return sign_in_page(request, "/", mistake)
    try:
        if error or not code:
            reason = request.query_params.get("error_description") or error or "no code"
            raise AuthenticationError(f"The identity provider did not sign you in: “{reason[:300]}”.")
        identity = await provider.finish(settings, attempt, code)
        cookie = await run_in_threadpool(_sign_in, backend_of(request).database, identity)
    except (AuthenticationError, ServiceError) as refusal:
        response = sign_in_page(request, attempt.wanted, refusal)
    else:
        response = redirect(local_address(attempt.wanted))
        set_cookie(request, response, SIGN_IN_COOKIE, cookie, secure=_is_secure(attempt))
    response.delete_cookie(ATTEMPT_COOKIE.format(state=state), path=CALLBACK)
    return response


@router.get("/switch-team")
def show_own_teams(request: Request, access: Granted) -> Response:
    with access.backend.database.transaction() as session:
        teams = memberships(session, access.caller.person_id) if access.caller.person_id else {}
    return render(request, "own_teams", teams=teams.values())


@router.post("/switch-team", tags=["viewer"])
def switch_team(request: Request, access: Granted, team_id: Annotated[UUID, Form()]) -> Response:
    with access.backend.database.transaction() as session:
        cookie = sign_ins.switch_team(session, request.cookies[SIGN_IN_COOKIE], team_id)
    response = redirect("/")
    set_cookie(request, response, SIGN_IN_COOKIE, cookie)
    return response


def _settings(request: Request) -> Settings:
    settings = backend_of(request).settings
    if not settings.oidc_issuer:
        raise HTTPException(404, "This service has no single sign-on; sign in with a token.")
    return settings


def _own_origin(request: Request, settings: Settings) -> str:
    """A proxy may hide that the browser used HTTPS. A false Host is harmless, as the provider knows the true one."""
    scheme = request.url.scheme if request.url.hostname in LOOPBACK_HOSTS else "https"
    return settings.public_url or f"{scheme}://{request.url.netloc}"


def _is_secure(attempt: provider.Attempt) -> bool:
    return attempt.redirect_uri.startswith("https://")


def _attempt(request: Request, state: str) -> provider.Attempt | None:
    packed = request.cookies.get(ATTEMPT_COOKIE.format(state=state), "")
    with suppress(ValueError):
        attempt = provider.Attempt.model_validate_json(base64.urlsafe_b64decode(packed))
        return attempt if state.isalnum() and state.isascii() and attempt.state == state else None
    return None


def _sign_in(database: Database, identity: people.Identity) -> str:
    # Committed by itself: someone who has lost every group is refused, and must lose their other sessions too.
    with database.transaction() as session:
        person_id = people.remember(session, identity)
    with database.transaction() as session:
        return sign_ins.sign_in_as_person(session, person_id)
