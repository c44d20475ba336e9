"""The roles that a team gives to groups and e-mail addresses."""

from uuid import UUID

from sqlalchemy import select

from likewise.errors import NotFoundError
from likewise.schema.people import GrantInfo, GrantRequest
from likewise.service.store import audit
from likewise.service.store.database import TeamSession
from likewise.service.store.models import Grant
from likewise.service.store.roles import keeping_an_admin


def set_grant(session: TeamSession, request: GrantRequest, issuer: str | None) -> GrantInfo:
    """A group or an address has one grant in a team, so a second one changes its role."""
    with keeping_an_admin(session, issuer):
        key = {"kind": request.kind, "name": request.name}
        grant = session.scalar(select(Grant).filter_by(**key)) or Grant(**key)
        grant.role = request.role
        session.add(grant)
        session.flush()
    audit.record(session, "grant.set", _subject(grant))
    return GrantInfo.model_validate(grant)


def delete_grant(session: TeamSession, grant_id: UUID, issuer: str | None) -> None:
    with keeping_an_admin(session, issuer):
        grant = session.get(Grant, grant_id)
        if grant is None:
            raise NotFoundError(f"There is no grant {grant_id}.")
        session.delete(grant)
    audit.record(session, "grant.delete", _subject(grant))


def list_grants(session: TeamSession) -> list[GrantInfo]:
    return list(map(GrantInfo.model_validate, session.scalars(select(Grant).order_by(Grant.kind.desc(), Grant.name))))


def _subject(grant: Grant) -> str:
    return f"{'address' if grant.kind == 'email' else grant.kind} {grant.name} ({grant.role})"
