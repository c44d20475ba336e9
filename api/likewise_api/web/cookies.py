"""The browser's cookies, and the proof that a form came from one of our own pages."""

import hmac

from fastapi import HTTPException, Request, Response

from likewise.service.store.sign_ins import SIGN_IN_LIFETIME

SIGN_IN_COOKIE = "likewise_sign_in"
VISIT_COOKIE = "likewise_visit"
"""Signs the sign-in form, before there is a sign-in to do so."""

FORGED = "This form is out of date or came from another site, so nothing was changed; reload it and try again."


def set_cookie(
    request: Request,
    response: Response,
    name: str,
    value: str,
    *,
    secure: bool = False,
    path: str = "/",
    seconds: int = int(SIGN_IN_LIFETIME.total_seconds()),
) -> None:
    # Behind a proxy that does not pass on the scheme, the browser's Origin still tells.
    secure = secure or request.url.scheme == "https" or request.headers.get("origin", "").startswith("https://")
    response.set_cookie(name, value, max_age=seconds, path=path, secure=secure, httponly=True, samesite="lax")


def csrf_token(cookie: str) -> str:
    return hmac.digest(cookie.encode(), b"csrf", "sha256").hex()


def check_csrf_token(request: Request, cookie_name: str, token: object) -> None:
    cookie = request.cookies.get(cookie_name)
    if not (cookie and isinstance(token, str) and token.isascii() and hmac.compare_digest(token, csrf_token(cookie))):
        raise HTTPException(403, FORGED)


def refuse_other_sites(request: Request) -> None:
    """Needs only the headers, so a forged upload is turned away unread."""
    if request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
        raise HTTPException(403, FORGED)
