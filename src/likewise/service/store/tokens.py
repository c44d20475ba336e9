"""Tokens. Only their digests are stored, by a fast hash, as the secrets are too long to guess."""

import hashlib
import secrets
from datetime import timedelta
from uuid import UUID, uuid4, uuid5

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from likewise.errors import AuthenticationError, ConflictError, NotFoundError
from likewise.schema.requests import TokenQuery, TokenRequest
from likewise.schema.responses import IssuedToken, Page, TokenInfo
from likewise.service.store import audit
from likewise.service.store.database import Caller, Database, TeamSession
from likewise.service.store.models import Token
from likewise.service.store.paging import fetch_page
from likewise.service.store.roles import is_blocked, keeping_an_admin, token_is_live
from likewise.service.store.teams import as_operator


def create_token_as_operator(database: Database, team: str, request: TokenRequest) -> IssuedToken:
    with as_operator(database, team) as session:
        return create_token(session, request)


def create_token(session: TeamSession, request: TokenRequest, idempotency_key: str | None = None) -> IssuedToken:
    """The same request with the same key is refused, since the secret that it was answered with is not kept."""
    caller, secret = session.caller, f"lw_{secrets.token_urlsafe(32)}"
    session.take_turn()  # with a repeat of this request, and with a block of its maker
    token_id = uuid5(caller.team_id, f"{idempotency_key} {request.model_dump_json()}") if idempotency_key else uuid4()
    if session.get(Token, token_id):
        raise ConflictError(
            f"The token “{request.name}” ({token_id.hex[:8]}) was already made, and a secret is shown only once. If "
            "you did not get it, revoke that token and create another."
        )
    maker_id = caller.person_id or session.scalar(select(Token.maker_id).where(Token.id == caller.token_id))
    if maker_id and is_blocked(session, caller.team_id, maker_id):
        raise AuthenticationError("An admin has ended your access to the team.")
    token = Token(id=token_id, name=request.name, role=request.role, digest=digest(secret), maker_id=maker_id)
    session.add(token)
    session.flush()
    if request.expires_in_days:
        token.expires_at = token.created_at + timedelta(days=request.expires_in_days)
    audit.record(session, "token.create", _subject(token))
    return IssuedToken(**dict(TokenInfo.model_validate(token)), secret=secret)


def revoke_token(session: TeamSession, token_id: UUID, issuer: str | None) -> None:
    with keeping_an_admin(session, issuer):
        token = session.get(Token, token_id)
        if token is None:
            raise NotFoundError(f"There is no token {token_id}.")
        if token.revoked_at is None:
            end_token(session, token)


def end_token(session: TeamSession, token: Token) -> None:
    token.revoked_at = func.now()
    audit.record(session, "token.revoke", _subject(token))


def list_tokens(session: TeamSession, query: TokenQuery) -> Page[TokenInfo]:
    matching = select(Token) if query.live is None else select(Token).where(token_is_live() == query.live)
    tokens, cursor = fetch_page(session, matching, (Token.created_at, Token.id), query)
    return Page(items=list(map(TokenInfo.model_validate, tokens)), next_cursor=cursor)


def authenticate(session: Session, secret: str) -> Caller:
    return token_as_caller(session, Token.digest == digest(secret))


def token_as_caller(session: Session, which: ColumnElement[bool]) -> Caller:
    found = session.execute(select(Token, token_is_live()).where(which)).first()
    if found is None:
        fault = "is unknown"
    else:
        token, is_live = found
        if is_live:
            return Caller(token.team_id, token.name, token.role, token.id)
        ending = "was revoked" if token.revoked_at else "expired"
        fault = f"{ending} on {token.revoked_at or token.expires_at:%Y-%m-%d at %H:%M} UTC"
    raise AuthenticationError(f"Your token {fault}; ask an admin of your team for a new one.")


def digest(secret: str) -> bytes:
    return hashlib.sha256(secret.strip().encode(errors="replace")).digest()


def _subject(token: Token) -> str:
    return f"{token.name} ({token.role}, {token.id})"
