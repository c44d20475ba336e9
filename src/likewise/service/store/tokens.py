"""Tokens and browser sign-ins. Only digests are stored, by a fast hash, as the secrets are too long to guess."""

import hashlib
import secrets
from datetime import timedelta
from uuid import UUID

from sqlalchemy import Select, delete, func, or_, select
from sqlalchemy.orm import Session

from likewise.errors import AuthenticationError, NotFoundError
from likewise.schema.requests import Paging, TokenRequest
from likewise.schema.responses import IssuedToken, Page, TokenInfo
from likewise.service.store import audit
from likewise.service.store.database import Caller, Database, TeamSession
from likewise.service.store.models import SignIn, Token
from likewise.service.store.paging import fetch_page
from likewise.service.store.teams import find_team

SIGN_IN_LIFETIME = timedelta(days=7)


def create_token_as_operator(database: Database, team: str, request: TokenRequest) -> IssuedToken:
    with database.transaction() as session:
        operator = Caller(find_team(session, team).id, "operator")
    with database.transaction_for(operator) as team_session:
        return create_token(team_session, request)


def create_token(session: TeamSession, request: TokenRequest) -> IssuedToken:
    secret = f"lw_{secrets.token_urlsafe(32)}"
    token = Token(name=request.name, role=request.role, digest=_digest(secret))
    session.add(token)
    session.flush()
    if request.expires_in_days:
        token.expires_at = token.created_at + timedelta(days=request.expires_in_days)
    audit.record(session, "token.create", _subject(token))
    return IssuedToken(**dict(TokenInfo.model_validate(token)), secret=secret)


def revoke_token(session: TeamSession, token_id: UUID) -> None:
    token = session.get(Token, token_id)
    if token is None:
        raise NotFoundError(f"There is no token {token_id}.")
    if token.revoked_at is None:
        token.revoked_at = func.now()
        audit.record(session, "token.revoke", _subject(token))


def list_tokens(session: TeamSession, paging: Paging) -> Page[TokenInfo]:
    tokens, cursor = fetch_page(session, select(Token), (Token.created_at, Token.id), paging)
    return Page(items=list(map(TokenInfo.model_validate, tokens)), next_cursor=cursor)


def authenticate(session: Session, secret: str) -> Caller:
    return _caller(session, select(Token).where(Token.digest == _digest(secret)))


def sign_in(session: Session, secret: str) -> str:
    """Returns the value for the browser's cookie."""
    caller, cookie = authenticate(session, secret), secrets.token_urlsafe(32)
    session.execute(delete(SignIn).where(SignIn.expires_at < func.now()))
    expires_at = func.now() + SIGN_IN_LIFETIME
    session.add(SignIn(team_id=caller.team_id, token_id=caller.token_id, digest=_digest(cookie), expires_at=expires_at))
    return cookie


def authenticate_cookie(session: Session, cookie: str) -> Caller:
    signed_in = select(Token).join(SignIn, SignIn.token_id == Token.id)
    return _caller(session, signed_in.where(SignIn.digest == _digest(cookie), SignIn.expires_at > func.now()))


def sign_out(session: TeamSession, cookie: str) -> None:
    session.execute(delete(SignIn).where(SignIn.digest == _digest(cookie)))


def _caller(session: Session, query: Select[Token]) -> Caller:
    in_force = query.where(Token.revoked_at.is_(None), or_(Token.expires_at.is_(None), Token.expires_at > func.now()))
    token = session.scalar(in_force)
    if token is None:
        raise AuthenticationError("The token is unknown, expired or revoked; ask an admin of your team for a new one.")
    return Caller(token.team_id, token.name, token.role, token.id)


def _subject(token: Token) -> str:
    return f"{token.name} ({token.role}, {token.id})"


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.strip().encode(errors="replace")).digest()
