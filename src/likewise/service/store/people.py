"""The people whom the identity provider vouches for, and ending their access to a team."""

from dataclasses import asdict, dataclass
from uuid import UUID

from sqlalchemy import Select, delete, func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from likewise.errors import NotFoundError
from likewise.schema.people import PersonInfo
from likewise.schema.requests import Paging
from likewise.schema.responses import Page
from likewise.service.store import audit, tokens
from likewise.service.store.database import TeamSession
from likewise.service.store.models import Block, Grant, Person, SignIn, Token
from likewise.service.store.paging import fetch_page
from likewise.service.store.roles import grant_admits_person, is_blocked, keeping_an_admin, memberships, token_is_live


@dataclass(frozen=True)
class Identity:
    issuer: str
    subject: str
    """With the issuer, it is who they are. Names and addresses change, and can pass to someone else."""
    name: str
    email: str | None
    groups: list[str]


def remember(session: Session, identity: Identity) -> UUID:
    """The new groups and address also hold for the person's other browsers."""
    fields = asdict(identity) | {"signed_in_at": func.now()}
    upsert = insert(Person).values(fields).on_conflict_do_update(index_elements=["issuer", "subject"], set_=fields)
    return session.scalars(upsert.returning(Person.id)).one()


def full_name(person: Person) -> str:
    return f"{person.name} <{person.email}>" if person.email not in (None, person.name) else person.name


def list_people(session: TeamSession, paging: Paging, issuer: str | None) -> Page[PersonInfo]:
    people, cursor = fetch_page(session, _known_to_team(issuer), (Person.name, Person.id), paging, descending=False)
    return Page(items=[_describe(session, person) for person in people], next_cursor=cursor)


def block(session: TeamSession, person_id: UUID, issuer: str | None) -> PersonInfo:
    with keeping_an_admin(session, issuer):
        person = _find(session, person_id, issuer)
        if not is_blocked(session, session.caller.team_id, person_id):
            session.add(Block(person_id=person_id))
            audit.record(session, "person.block", _subject(person))
        # So that lifting the block does not bring back the session on a lost laptop.
        session.execute(update(SignIn).where(SignIn.person_id == person_id).values(expires_at=func.now()))
        for token in _tokens_made_by(session, person):
            tokens.end_token(session, token)
    return _describe(session, person)


def unblock(session: TeamSession, person_id: UUID, issuer: str | None) -> PersonInfo:
    person = _find(session, person_id, issuer)
    if session.scalar(delete(Block).where(Block.person_id == person_id).returning(Block.id)):
        audit.record(session, "person.unblock", _subject(person))
    return _describe(session, person)


def _known_to_team(issuer: str | None) -> Select[Person]:
    """People belong to no one team, so this is what keeps other teams' people out of sight."""
    admitted = select(Grant.id).where(grant_admits_person()).exists() & (Person.issuer == issuer)
    blocked = select(Block.id).where(Block.person_id == Person.id).exists()
    has_tokens = select(Token.id).where(Token.maker_id == Person.id, token_is_live()).exists()
    return select(Person).where(admitted | blocked | has_tokens)


def _find(session: TeamSession, person_id: UUID, issuer: str | None) -> Person:
    person = session.scalar(_known_to_team(issuer).where(Person.id == person_id))
    if person is None:
        raise NotFoundError(f"The team has no person {person_id}.")
    return person


def _tokens_made_by(session: TeamSession, person: Person) -> list[Token]:
    return list(session.scalars(select(Token).where(Token.maker_id == person.id, token_is_live()).order_by(Token.name)))


def _describe(session: TeamSession, person: Person) -> PersonInfo:
    membership = memberships(session, person.id).get(session.caller.team_id)
    return PersonInfo(
        id=person.id,
        name=person.name,
        email=person.email,
        role=membership.role if membership else None,
        is_blocked=is_blocked(session, session.caller.team_id, person.id),
        signed_in_at=person.signed_in_at,
        tokens=[token.name for token in _tokens_made_by(session, person)],
    )


def _subject(person: Person) -> str:
    return f"{full_name(person)} ({person.id})"
