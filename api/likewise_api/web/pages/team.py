from collections.abc import Mapping
from typing import Annotated
from uuid import UUID, uuid4

from fastapi import Form, Request, Response

from likewise.errors import ConflictError, InputError
from likewise.schema.audit import describe_action, describe_actor
from likewise.schema.requests import Paging, TeamChange, TokenQuery, TokenRequest
from likewise.schema.responses import IssuedToken
from likewise_api.access import Access, Granted
from likewise_api.routes import team
from likewise_api.routes.deleting import preview_retention
from likewise_api.web.guard import PostedForm, page_router
from likewise_api.web.rendering import redirect, render

router = page_router()


@router.get("/team", tags=["admin"])
def show_team(request: Request, access: Granted, cursor: str | None = None, ended: bool = False) -> Response:
    return _team_page(request, access, cursor, ended=ended)


@router.get("/team/audit", tags=["admin"])
def show_audit_log(request: Request, access: Granted, cursor: str | None = None) -> Response:
    page = team.list_audit_events(access, Paging.checked(cursor=cursor))
    return render(request, "audit", page=page, describe_actor=describe_actor, describe_action=describe_action)


@router.post("/team/tokens", tags=["admin"])
def add_token(request: Request, access: Granted, form: PostedForm, form_id: Annotated[str, Form()] = "") -> Response:
    # No redirect, which would have to keep the secret somewhere. A reload sends the same form, which is refused.
    try:
        wanted = TokenRequest.checked(**{name: form.get(name) or None for name in TokenRequest.model_fields})
        return _team_page(request, access, issued=team.create_token(access, wanted, form_id))
    except ConflictError as error:
        return _team_page(request, access, repeat=str(error))
    except InputError as error:
        return _team_page(request, access, mistake=str(error), typed=form)


@router.post("/team/tokens/{token_id}/revoke", tags=["admin"])
def withdraw_token(access: Granted, token_id: UUID) -> Response:
    team.revoke_token(access, token_id)
    return redirect("/team")


@router.post("/team/retention", tags=["admin"])
def set_retention(request: Request, access: Granted, form: PostedForm) -> Response:
    """Only the page that asks sends `may_delete`. It asks again if more would go than it showed."""
    try:
        change = TeamChange.checked(
            retention_days=form.get("retention_days") or None, may_delete=form.get("may_delete", 0)
        )
    except InputError as error:
        return _team_page(request, access, mistake=str(error), typed=form)
    if days := change.retention_days:
        preview = preview_retention(access, days)
        is_agreed = "may_delete" in form and preview.at_once <= change.may_delete
        if preview.is_shorter and preview.datasets and not is_agreed:
            return render(request, "retention", days=days, preview=preview, team=team.get_team(access))
    team.change_team(access, change)
    return redirect("/team#retention")


def _team_page(
    request: Request,
    access: Access,
    cursor: str | None = None,
    *,
    ended: bool = False,
    issued: IssuedToken | None = None,
    repeat: str | None = None,
    mistake: str | None = None,
    typed: Mapping[str, object] | None = None,
) -> Response:
    page = team.list_tokens(access, TokenQuery.checked(cursor=cursor, live=not ended))
    shown = {"page": page, "team": team.get_team(access), "ended": ended, "issued": issued, "repeat": repeat}
    shown |= {"mistake": mistake, "typed": typed or {}}
    status = 409 if repeat else 422 if mistake else 200
    return render(request, "team", status, **shown, form_id=uuid4(), issuer=access.issuer)
