import secrets

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from likewise.errors import AuthenticationError, LikewiseError
from likewise.service.store import sign_ins
from likewise_api.access import FORM_OVERHEAD_BYTES, Granted, backend_of, limit_body
from likewise_api.web import cookies
from likewise_api.web.cookies import SIGN_IN_COOKIE, VISIT_COOKIE
from likewise_api.web.errors import local_address
from likewise_api.web.guard import page_router
from likewise_api.web.rendering import redirect, render

open_router = APIRouter(include_in_schema=False)
router = page_router()


@open_router.get("/sign-in")
def show_sign_in(request: Request, next: str = "/") -> Response:
    return sign_in_page(request, next, ended=_why_signed_out(request))


@open_router.post("/sign-in")
async def sign_in(request: Request) -> Response:
    cookies.refuse_other_sites(request)
    async with limit_body(request, FORM_OVERHEAD_BYTES).form(max_files=0) as form:
        cookies.check_csrf_token(request, VISIT_COOKIE, form.get("csrf"))
        secret, wanted = str(form.get("token", "")), str(form.get("next", "/"))
    try:
        cookie = await run_in_threadpool(_start_sign_in, request, secret)
    except AuthenticationError as error:
        return sign_in_page(request, wanted, error)
    response = redirect(local_address(wanted))
    cookies.set_cookie(request, response, SIGN_IN_COOKIE, cookie)
    return response


@router.post("/sign-out", tags=["viewer"])
def sign_out(request: Request, access: Granted) -> Response:
    with access.transaction() as session:
        sign_ins.sign_out(session, request.cookies[SIGN_IN_COOKIE])
    response = redirect("/sign-in")
    response.delete_cookie(SIGN_IN_COOKIE)
    return response


def _start_sign_in(request: Request, secret: str) -> str:
    with backend_of(request).database.transaction() as session:
        return sign_ins.sign_in_with_token(session, secret)


def _why_signed_out(request: Request) -> str | None:
    backend = backend_of(request)
    if cookie := request.cookies.get(SIGN_IN_COOKIE):
        with backend.database.transaction() as session:
            try:
                sign_ins.authenticate_cookie(session, cookie, backend.settings.oidc_issuer)
            except AuthenticationError as error:
                return str(error)
    return None


def sign_in_page(
    request: Request, wanted: str, mistake: LikewiseError | None = None, ended: str | None = None
) -> Response:
    visit, settings = request.cookies.get(VISIT_COOKIE) or secrets.token_urlsafe(32), backend_of(request).settings
    context = {
        "csrf": cookies.csrf_token(visit),
        "wanted": local_address(wanted),
        "mistake": mistake and str(mistake),
        "ended": ended,
        # At the public address, since the browser must bring its attempt's cookie back there.
        "provider_link": settings.oidc_issuer and f"{settings.public_url or ''}/sign-in/start",
        "tried_token": request.method == "POST",
    }
    status = 200 if mistake is None else 401 if isinstance(mistake, AuthenticationError) else 503
    response = render(request, "sign_in", status, **context)
    if not request.cookies.get(VISIT_COOKIE):
        cookies.set_cookie(request, response, VISIT_COOKIE, visit)
    return response
