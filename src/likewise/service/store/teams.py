"""Teams and their settings."""

import secrets
from contextlib import AbstractContextManager

from sqlalchemy import func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from likewise.errors import NotFoundError
from likewise.schema.responses import TeamInfo
from likewise.service.store.database import Caller, Database, TeamSession
from likewise.service.store.models import Dataset, Subset, Team


def ensure_team(session: Session, name: str) -> Team:
    session.execute(insert(Team).values(name=name, webhook_secret=secrets.token_urlsafe(32)).on_conflict_do_nothing())
    return find_team(session, name)


def find_team(session: Session, name: str) -> Team:
    team = session.scalar(select(Team).where(Team.name == name))
    if team is None:
        raise NotFoundError(f"There is no team named {name!r}; create it with `likewise admin team create`.")
    return team


def as_operator(database: Database, team: str) -> AbstractContextManager[TeamSession]:
    with database.transaction() as session:
        return database.transaction_for(Caller(find_team(session, team).id, "operator"))


def all_teams(session: Session) -> list[Team]:
    return list(session.scalars(select(Team).order_by(Team.name)))


def own_team(session: TeamSession) -> Team:
    return session.get_one(Team, session.caller.team_id)


def describe_team(session: TeamSession) -> TeamInfo:
    team = own_team(session)
    return TeamInfo(name=team.name, retention_days=team.retention_days, stored_bytes=stored_bytes(session))


def stored_bytes(session: TeamSession) -> int:
    return sum(int(session.scalar(select(func.sum(size))) or 0) for size in (Dataset.size, Subset.size))
