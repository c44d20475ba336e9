"""From a template to a response."""

from datetime import UTC, datetime
from functools import cache
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader
from markupsafe import Markup, escape

from likewise.report import create_environment
from likewise.schema import wording
from likewise.schema.figures import RANKED_BY
from likewise.schema.kinds import CLEANED_KINDS
from likewise.schema.options import OPTIONS
from likewise.schema.requests import ROLES
from likewise.schema.scope import describe_checked
from likewise_api.web.assets import asset_url
from likewise_api.web.charts import TrendChart
from likewise_api.web.cookies import SIGN_IN_COOKIE, csrf_token
from likewise_api.web.screen_words import field_at_fault, on_screen


def render(request: Request, template: str, status: int = 200, /, **context: object) -> HTMLResponse:
    access = getattr(request.state, "access", None)

    def here(**changes: str | None) -> str:
        """This page's query with some fields changed. Any other change starts again from the first page."""
        kept = [pair for pair in request.query_params.multi_items() if pair[0] not in ("cursor", *changes)]
        return "?" + urlencode([pair for pair in (*kept, *changes.items()) if pair[1]])

    shared = {
        "me": access and access.caller,
        "team_name": access and request.state.team_name,
        "can": lambda role: bool(access and access.allows(role)),
        "csrf": csrf_token(request.cookies.get(SIGN_IN_COOKIE, "")),
        "asked": request.query_params,
        "here": here,
        "now": datetime.now(UTC),
    }
    return HTMLResponse(_environment().get_template(f"web/{template}.html").render(shared | context), status)


def redirect(path: str, **query: object) -> RedirectResponse:
    return RedirectResponse(f"{path}?{urlencode(query)}" if query else path, 303)


def verbatim(text: str) -> Markup:
    """For a field's value, which must come back as it was, with the direction marks that pages otherwise drop."""
    return Markup(escape(text).encode("ascii", "xmlcharrefreplace").decode())


def signed(difference: float) -> str:
    return wording.signed(difference).replace("-", "−")


@cache
def _environment() -> Environment:
    environment = create_environment(PackageLoader("likewise_api.web"))
    environment.filters.update(
        outcome=wording.describe_outcome, sighting=wording.describe_sighting, signed=signed, verbatim=verbatim
    )
    environment.filters.update(prose=on_screen, field_at_fault=field_at_fault)
    environment.globals.update(asset_url=asset_url, ROLES=ROLES, OPTIONS=OPTIONS, TrendChart=TrendChart)
    environment.globals.update(
        SERIES_BASIS=wording.SERIES_BASIS, RANKED_BY=RANKED_BY, is_overruled=wording.is_overruled
    )
    environment.globals.update(compared_scores=wording.compared_scores, comparison_caveats=wording.comparison_caveats)
    environment.globals.update(CLEANED_KINDS=CLEANED_KINDS, describe_checked=describe_checked)
    return environment
