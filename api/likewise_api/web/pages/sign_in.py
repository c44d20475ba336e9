import secrets

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from likewise.errors import AuthenticationError
from likewise.service.store import tokens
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
    return _form(request, next)


@open_router.post("/sign-in")
async def sign_in(request: Request) -> Response:
    cookies.refuse_other_sites(request)
    async with limit_body(request, FORM_OVERHEAD_BYTES).form(max_files=0) as form:
        cookies.check_csrf_token(request, VISIT_COOKIE, form.get("csrf"))
        secret, wanted = str(form.get("token", "")), str(form.get("next", "/"))
    try:
        cookie = await run_in_threadpool(_start_sign_in, request, secret)
    except AuthenticationError as error:
        return _form(request, wanted, str(error))
    response = redirect(local_address(wanted))
    cookies.set_cookie(request, response, SIGN_IN_COOKIE, cookie)
    return response


@router.post("/sign-out", tags=["viewer"])
def sign_out(request: Request, access: Granted) -> Response:
    with access.transaction() as session:
        tokens.sign_out(session, request.cookies[SIGN_IN_COOKIE])
    response = redirect("/sign-in")
    response.delete_cookie(SIGN_IN_COOKIE)
    return response


def _start_sign_in(request: Request, secret: str) -> str:
    with backend_of(request).database.transaction() as session:
        return tokens.sign_in(session, secret)


def _form(request: Request, wanted: str, mistake: str | None = None) -> Response:
    visit = request.cookies.get(VISIT_COOKIE) or secrets.token_urlsafe(32)
    context = {"csrf": cookies.csrf_token(visit), "wanted": local_address(wanted), "mistake": mistake}
    response = render(request, "sign_in", 401 if mistake else 200, **context)
    if not request.cookies.get(VISIT_COOKIE):
        cookies.set_cookie(request, response, VISIT_COOKIE, visit)
    return response
