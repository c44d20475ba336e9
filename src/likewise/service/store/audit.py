"""Who changed a token, deleted something or saw text."""

from sqlalchemy import select

from likewise.schema.requests import Paging
from likewise.schema.responses import AuditEntry, Page
from likewise.service.store.database import TeamSession
from likewise.service.store.models import AuditEvent
from likewise.service.store.paging import fetch_page


def record(session: TeamSession, action: str, subject: str) -> None:
    session.add(AuditEvent(actor=session.caller.name, token_id=session.caller.token_id, action=action, subject=subject))


def list_events(session: TeamSession, paging: Paging) -> Page[AuditEntry]:
    events, cursor = fetch_page(session, select(AuditEvent), (AuditEvent.created_at, AuditEvent.id), paging)
    return Page(items=list(map(AuditEntry.model_validate, events)), next_cursor=cursor)
