from typing import Annotated
from uuid import UUID

from fastapi import Header, Query

from likewise.schema.fields import Name
from likewise.schema.requests import Paging, TeamChange, TokenQuery, TokenRequest
from likewise.schema.responses import AuditEntry, IssuedToken, Page, TeamInfo, TokenInfo, WebhookSecret
from likewise.service.store import audit, retention, teams, tokens
from likewise_api.access import ADMIN_ONLY, Granted, guarded_router

router = guarded_router("/v1")


@router.get("/team")
def get_team(access: Granted) -> TeamInfo:
    with access.transaction() as session:
        return teams.describe_team(session)


@router.patch("/team", dependencies=ADMIN_ONLY)
def change_team(access: Granted, change: TeamChange) -> TeamInfo:
    with access.transaction() as session:
        retention.set_retention(session, change)
        return teams.describe_team(session)


@router.get("/team/webhook-secret", dependencies=ADMIN_ONLY)
def get_webhook_secret(access: Granted) -> WebhookSecret:
    with access.transaction() as session:
        return WebhookSecret(secret=teams.own_team(session).webhook_secret)


@router.post("/tokens", status_code=201, dependencies=ADMIN_ONLY)
def create_token(
    access: Granted, request: TokenRequest, idempotency_key: Annotated[Name | None, Header()] = None
) -> IssuedToken:
    """Repeating a request with the same `Idempotency-Key` answers 409, and makes no second token."""
    with access.transaction() as session:
        return tokens.create_token(session, request, idempotency_key)


@router.get("/tokens", dependencies=ADMIN_ONLY)
def list_tokens(access: Granted, query: Annotated[TokenQuery, Query()]) -> Page[TokenInfo]:
    with access.transaction() as session:
        return tokens.list_tokens(session, query)


@router.delete("/tokens/{token_id}", status_code=204, dependencies=ADMIN_ONLY)
def revoke_token(access: Granted, token_id: UUID) -> None:
    """Answers 409 if the team would be left without an admin."""
    with access.transaction() as session:
        tokens.revoke_token(session, token_id, access.issuer)


@router.get("/audit", dependencies=ADMIN_ONLY)
def list_audit_events(access: Granted, paging: Annotated[Paging, Query()]) -> Page[AuditEntry]:
    with access.transaction() as session:
        return audit.list_events(session, paging)
