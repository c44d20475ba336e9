"""Who has which role now. It is worked out for each request, so a change takes effect at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import ColumnElement, any_, func, or_, select
from sqlalchemy.orm import Session

from likewise.errors import ConflictError
from likewise.schema.requests import ROLES, Role
from likewise.service.store.database import TeamSession
from likewise.service.store.models import Block, Grant, Person, Team, Token


class Membership(NamedTuple):
    team_id: UUID
    team_name: str
    role: Role


def token_is_live() -> ColumnElement[bool]:
    return Token.revoked_at.is_(None) & or_(Token.expires_at.is_(None), Token.expires_at > func.now())


def grant_admits_person() -> ColumnElement[bool]:
    by_group = (Grant.kind == "group") & (Grant.name == any_(Person.groups))
    by_address = (Grant.kind == "email") & (Grant.name == Person.email)
    blocks = select(Block.id).where(Block.team_id == Grant.team_id, Block.person_id == Person.id)
    return (by_group | by_address) & ~blocks.correlate_except(Block).exists()


def memberships(session: Session, person_id: UUID) -> dict[UUID, Membership]:
    """By team, in order of name. Where several grants cover the person, the highest role holds."""
    granted = select(Team.id, Team.name, Grant.role).join(Grant).join(Person, grant_admits_person())
    rows = session.execute(granted.where(Person.id == person_id))
    ordered = sorted((Membership(*row) for row in rows), key=lambda each: (each.team_name, ROLES.index(each.role)))
    return {each.team_id: each for each in ordered}


def is_blocked(session: Session, team_id: UUID, person_id: UUID) -> bool:
    return session.scalar(select(Block.id).filter_by(team_id=team_id, person_id=person_id)) is not None


@contextmanager
def keeping_an_admin(session: TeamSession, issuer: str | None) -> Iterator[None]:
    """Refuses a change that takes away the team's last admin."""
    session.take_turn()  # or two admins could each remove the other
    had_admin = _has_admin(session, issuer)
    yield
    if had_admin and not _has_admin(session, issuer):
        another = "create another admin token" + (", or have another admin sign in," if issuer else "")
        raise ConflictError(f"That would leave the team without an admin; {another} first.")


def _has_admin(session: TeamSession, issuer: str | None) -> bool:
    """A grant counts only once someone has signed in under it, since it may be mistyped."""
    tokens = select(Token.id).where(Token.role == "admin", token_is_live())
    people = select(Grant.id).join(Person, grant_admits_person()).where(Grant.role == "admin", Person.issuer == issuer)
    return any(session.scalar(admins.limit(1)) for admins in (tokens, people))
