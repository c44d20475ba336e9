"""Who changed who has access, deleted something or saw text."""

from sqlalchemy import select

from likewise.errors import RoleError
from likewise.schema.requests import Paging
from likewise.schema.responses import AuditEntry, Page
from likewise.service.store.database import Caller, TeamSession
from likewise.service.store.models import AuditEvent
from likewise.service.store.paging import fetch_page


def record(session: TeamSession, action: str, subject: str) -> None:
    session.add(event(session.caller, action, subject))


def record_seeing_text(session: TeamSession, action: str, subject: str) -> None:
    """Every way for a user to stored text passes here, so that the role is checked and the view recorded."""
    if session.caller.role == "viewer":
        raise RoleError("Seeing rows of text needs the member role, and yours is viewer.")
    record(session, action, subject)


def event(caller: Caller, action: str, subject: str) -> AuditEvent:
    ids = {"team_id": caller.team_id, "token_id": caller.token_id, "person_id": caller.person_id}
    return AuditEvent(actor=caller.name, action=action, subject=subject, **ids)


def list_events(session: TeamSession, paging: Paging) -> Page[AuditEntry]:
    events, cursor = fetch_page(session, select(AuditEvent), (AuditEvent.created_at, AuditEvent.id), paging)
    return Page(items=list(map(AuditEntry.model_validate, events)), next_cursor=cursor)
