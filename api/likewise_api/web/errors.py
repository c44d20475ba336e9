"""Errors as pages."""

import re
from collections.abc import Mapping

from fastapi import Request, Response

from likewise_api.web.rendering import redirect, render

API_PATH = re.compile(r"/(v1|metrics|healthz|readyz|openapi\.json)(/|$)")


def is_page(request: Request) -> bool:
    return not API_PATH.match(request.scope["path"])


def error_page(request: Request, status: int, detail: str, headers: Mapping[str, str] | None) -> Response:
    previous = local_address(request.headers.get("referer", ""))
    if status == 401:
        wanted = local_address(str(request.url)) if request.method == "GET" else previous
        return redirect("/sign-in") if wanted == "/" else redirect("/sign-in", next=wanted)
    retry = status >= 500 and request.method == "GET"
    response = render(request, "error", status, status=status, detail=detail, previous=previous, retry=retry)
    response.headers.update(headers or {})
    return response


def local_address(url: str) -> str:
    """The path and query alone, and only such as no browser could take for another site's."""
    address = re.sub("^https?://[^/]*", "", url)
    return address if re.fullmatch(r"/(?![/\\])[!-~]*", address) else "/"
