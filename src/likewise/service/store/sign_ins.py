"""A browser's session, opened with a token or through the identity provider. Opening one gives its cookie."""

import secrets
from datetime import timedelta
from uuid import UUID

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from likewise.errors import AuthenticationError, NotFoundError
from likewise.schema.wording import quoted_names
from likewise.service.store import audit, people, tokens
from likewise.service.store.database import Caller
from likewise.service.store.models import Block, Person, SignIn, Team, Token
from likewise.service.store.roles import Membership, is_blocked, memberships

SIGN_IN_LIFETIME = timedelta(days=7)
PERSON_LIFETIME = timedelta(hours=12)
"""The provider is asked only at sign-in, so this is how long a change made there can go unnoticed."""

RUN_OUT = "Your sign-in has run out; sign in again."


def sign_in_with_token(session: Session, secret: str) -> str:
    caller = tokens.authenticate(session, secret)
    return _open(session, SignIn(team_id=caller.team_id, token_id=caller.token_id), SIGN_IN_LIFETIME)


def sign_in_as_person(session: Session, person_id: UUID) -> str:
    person, teams = session.get_one(Person, person_id), memberships(session, person_id)
    if not teams:
        raise AuthenticationError(_why_no_team(session, person))
    membership = teams[person.last_team_id] if person.last_team_id in teams else next(iter(teams.values()))
    _enter(session, person, membership)
    return _open(session, SignIn(team_id=membership.team_id, person_id=person_id), PERSON_LIFETIME)


def switch_team(session: Session, cookie: str, team_id: UUID) -> str:
    """The cookie changes, and with it the forms' proof, so a form left open cannot send one team's text to another."""
    sign_in = _find(session, cookie, lock=True)
    membership = sign_in.person_id and memberships(session, sign_in.person_id).get(team_id)
    if not membership:
        raise NotFoundError("You are not in that team.")
    _enter(session, session.get_one(Person, sign_in.person_id), membership)
    sign_in.team_id = team_id
    return _new_cookie(sign_in)


def authenticate_cookie(session: Session, cookie: str, issuer: str | None) -> Caller:
    sign_in = _find(session, cookie)
    if sign_in.person_id:
        caller = _person_as_caller(session, sign_in, issuer)
    else:
        caller = tokens.token_as_caller(session, Token.id == sign_in.token_id)
    if sign_in.expires_at <= session.scalars(select(func.now())).one():
        raise AuthenticationError(RUN_OUT)
    return caller


def sign_out(session: Session, cookie: str) -> None:
    session.execute(delete(SignIn).where(SignIn.digest == tokens.digest(cookie)))


def _open(session: Session, sign_in: SignIn, lifetime: timedelta) -> str:
    # A row is kept as long as a browser may hold its cookie, so that its owner can be told why it ended.
    session.execute(delete(SignIn).where(SignIn.expires_at < func.now() - SIGN_IN_LIFETIME))
    sign_in.expires_at = func.now() + lifetime
    session.add(sign_in)
    return _new_cookie(sign_in)


def _new_cookie(sign_in: SignIn) -> str:
    cookie = secrets.token_urlsafe(32)
    sign_in.digest = tokens.digest(cookie)
    return cookie


def _find(session: Session, cookie: str, *, lock: bool = False) -> SignIn:
    sign_in = session.get(SignIn, tokens.digest(cookie), with_for_update=lock or None)
    if sign_in is None:
        raise AuthenticationError(RUN_OUT)
    return sign_in


def _enter(session: Session, person: Person, membership: Membership) -> None:
    person.last_team_id = membership.team_id
    session.add(audit.event(_caller(person, membership), "person.sign_in", membership.role))


def _person_as_caller(session: Session, sign_in: SignIn, issuer: str | None) -> Caller:
    person = session.get_one(Person, sign_in.person_id)
    if person.issuer != issuer:
        raise AuthenticationError("The service no longer uses the provider that you signed in with; sign in again.")
    if membership := memberships(session, person.id).get(sign_in.team_id):
        return _caller(person, membership)
    team = session.get_one(Team, sign_in.team_id).name
    if is_blocked(session, sign_in.team_id, person.id):
        raise AuthenticationError(_blocked_from(team))
    raise AuthenticationError(f"You no longer have a role in the team “{team}”; one of its admins can give you one.")


def _caller(person: Person, membership: Membership) -> Caller:
    return Caller(membership.team_id, people.full_name(person), membership.role, person_id=person.id)


def _why_no_team(session: Session, person: Person) -> str:
    if team := session.scalar(select(Team.name).join(Block).where(Block.person_id == person.id).limit(1)):
        return _blocked_from(team)
    # A provider that sends no groups, or writes them in its own way, is the usual fault in a new set-up.
    groups = f"the {quoted_names(person.groups, 'group')}" if person.groups else "no groups"
    return (
        f"No team has given you a role; ask an admin of your team. The provider knows you as "
        f"“{people.full_name(person)}”, with {'' if person.email else 'no verified address and '}{groups}."
    )


def _blocked_from(team: str) -> str:
    return f"An admin has ended your access to the team “{team}”."
