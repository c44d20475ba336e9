from typing import Annotated
from uuid import UUID

from fastapi import Form, Request, Response

from likewise.schema.requests import Paging, TeamChange, TokenRequest
from likewise.schema.responses import IssuedToken
from likewise.service.store import audit, teams, tokens
from likewise_api.access import Access, Granted
from likewise_api.web.guard import PostedForm, page_router
from likewise_api.web.rendering import redirect, render

router = page_router()


@router.get("/team", tags=["admin"])
def show_team(request: Request, access: Granted, cursor: str | None = None) -> Response:
    return _team_page(request, access, cursor)


@router.get("/team/audit", tags=["admin"])
def show_audit_log(request: Request, access: Granted, cursor: str | None = None) -> Response:
    with access.transaction() as session:
        page = audit.list_events(session, Paging.checked(cursor=cursor))
    return render(request, "audit", page=page)


@router.post("/team/tokens", tags=["admin"])
def add_token(request: Request, access: Granted, form: PostedForm) -> Response:
    wanted = TokenRequest.checked(**{name: form.get(name) or None for name in TokenRequest.model_fields})
    with access.transaction() as session:
        issued = tokens.create_token(session, wanted)
    # No redirect, which would have to keep the secret somewhere.
    return _team_page(request, access, issued=issued)


@router.post("/team/tokens/{token_id}/revoke", tags=["admin"])
def withdraw_token(access: Granted, token_id: UUID) -> Response:
    with access.transaction() as session:
        tokens.revoke_token(session, token_id)
    return redirect("/team")


@router.post("/team/retention", tags=["admin"])
def set_retention(access: Granted, retention_days: Annotated[str, Form()] = "") -> Response:
    change = TeamChange.checked(retention_days=retention_days or None)
    with access.transaction() as session:
        teams.set_retention(session, change.retention_days)
    return redirect("/team#retention")


def _team_page(
    request: Request, access: Access, cursor: str | None = None, issued: IssuedToken | None = None
) -> Response:
    with access.transaction() as session:
        page, team = tokens.list_tokens(session, Paging.checked(cursor=cursor)), teams.describe_team(session)
    return render(request, "team", page=page, team=team, issued=issued)
