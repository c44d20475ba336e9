"""Connections, and the sessions that keep teams apart."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import URL, Engine, create_engine, event, exc, make_url
from sqlalchemy.orm import ORMExecuteState, Session, with_loader_criteria

from likewise.errors import InputError
from likewise.store.models import TeamOwned
from likewise.submission import Role

OUTAGES = (exc.OperationalError, exc.InterfaceError, exc.TimeoutError)
"""What is raised while Postgres is away or overloaded. Trying again is safe."""

UNREACHABLE = "Postgres cannot be reached; check LIKEWISE_DATABASE_URL, and that it is running."


@dataclass(frozen=True)
class Caller:
    """On whose behalf a session acts."""

    team_id: UUID
    name: str
    role: Role = "admin"
    token_id: UUID | None = None


class TeamSession(Session):
    """Reads, updates and deletes only its caller's team's rows, and gives added rows to that team."""

    def __init__(self, engine: Engine, caller: Caller) -> None:
        super().__init__(engine, expire_on_commit=False)
        self.caller = caller


@event.listens_for(TeamSession, "do_orm_execute")
def _confine_to_team(state: ORMExecuteState) -> None:
    assert isinstance(state.session, TeamSession)
    team_id = state.session.caller.team_id
    if not (state.is_insert or state.is_column_load or state.is_relationship_load):
        state.statement = state.statement.options(
            *(with_loader_criteria(table, table.team_id == team_id) for table in TeamOwned.__subclasses__())
        )


@event.listens_for(TeamSession, "transient_to_pending")
def _give_to_team(session: TeamSession, row: object) -> None:
    if isinstance(row, TeamOwned):
        row.team_id = session.caller.team_id


class Database:
    def __init__(self, url: str) -> None:
        self.engine = create_engine(
            _with_driver(url),
            pool_pre_ping=True,
            pool_size=10,
            max_overflow=10,
            hide_parameters=True,
            connect_args={
                # A server that vanishes without closing its sockets must not hang its clients.
                "connect_timeout": 3,
                "keepalives_idle": 10,
                "keepalives_interval": 3,
                "tcp_user_timeout": 20_000,
                # Nor may a frozen client keep its locks, which would stop its job from being recovered.
                "options": "-c idle_in_transaction_session_timeout=30s -c timezone=UTC -c jit=off",
            },
        )

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        """Sees every team: for the queue, authentication and the operator."""
        with Session(self.engine, expire_on_commit=False) as session, session.begin():
            yield session

    @contextmanager
    def transaction_for(self, caller: Caller) -> Iterator[TeamSession]:
        with TeamSession(self.engine, caller) as session, session.begin():
            yield session

    def close(self) -> None:
        self.engine.dispose()


def _with_driver(url: str) -> URL:
    if not url.startswith(("postgres://", "postgresql://", "postgresql+psycopg://")):
        raise InputError("LIKEWISE_DATABASE_URL must be a Postgres URL, such as postgresql://user:password@host/name.")
    return make_url(url).set(drivername="postgresql+psycopg")
