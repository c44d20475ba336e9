"""Connections, and the sessions that keep teams apart."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from psycopg.errors import DiskFull
from sqlalchemy import URL, Engine, create_engine, event, exc, func, make_url, select
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.orm import ORMExecuteState, Session, with_loader_criteria

from likewise.errors import InputError
from likewise.schema.requests import Role
from likewise.service.disks import has_room
from likewise.service.store.models import TeamOwned

OUTAGES = (exc.OperationalError, exc.InterfaceError, exc.TimeoutError)
"""What is raised while Postgres is away or overloaded. Trying again is safe."""

# Postgres cannot be asked for its free space, so its disk counts as full for this long after a write has found it so.
FULL_SECONDS = 60

# A server that vanishes without closing its sockets must not hang its clients. The URL may give other values.
TIMEOUTS = {"connect_timeout": "3", "keepalives_idle": "10", "keepalives_interval": "3", "tcp_user_timeout": "20000"}

# For each transaction, since PgBouncer refuses start-up options and passes a session's settings to other clients.
# The timeout takes a frozen client's locks away, which would stop its job from being recovered.
TRANSACTION_SETTINGS = (
    "SET LOCAL idle_in_transaction_session_timeout = '30s'; SET LOCAL timezone = 'UTC'; SET LOCAL jit = off"
)


@dataclass(frozen=True)
class Caller:
    """On whose behalf a session acts."""

    team_id: UUID
    name: str
    role: Role = "admin"
    token_id: UUID | None = None
    person_id: UUID | None = None


class TeamSession(Session):
    """Reads, updates and deletes only its caller's team's rows, and gives added rows to that team."""

    def __init__(self, engine: Engine, caller: Caller, disk: Path | None) -> None:
        super().__init__(engine, expire_on_commit=False)
        self.caller, self.disk = caller, disk

    def take_turn(self) -> None:
        """Waits for the team's other transactions that called this to end."""
        self.execute(select(func.pg_advisory_xact_lock(self.caller.team_id.int >> 65)))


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
    def __init__(self, url: str, disk: Path | None = None) -> None:
        self.disk = disk
        self._full_until = 0.0
        self.engine = create_engine(
            _with_driver(url),
            pool_pre_ping=True,
            pool_size=10,
            max_overflow=10,
            hide_parameters=True,
            # Behind PgBouncer each transaction may get another server, which lacks what the last one prepared.
            connect_args={"prepare_threshold": None, "client_encoding": "utf8"},
        )
        self._snapshots = self.engine.execution_options(isolation_level="REPEATABLE READ")
        event.listen(self.engine, "begin", lambda connection: connection.exec_driver_sql(TRANSACTION_SETTINGS))
        event.listen(self.engine, "handle_error", _raise_as_outage)
        event.listen(self.engine, "handle_error", self._note_full_disk)

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        """Sees every team: for the queue, authentication and the operator."""
        with Session(self.engine, expire_on_commit=False) as session, session.begin():
            yield session

    @contextmanager
    def transaction_for(self, caller: Caller, *, snapshot: bool = False) -> Iterator[TeamSession]:
        """With `snapshot`, all its queries see one moment, so that nothing is deleted between two of them."""
        with TeamSession(self._snapshots if snapshot else self.engine, caller, self.disk) as session, session.begin():
            yield session

    def close(self) -> None:
        self.engine.dispose()

    def is_full(self) -> bool:
        return time.monotonic() < self._full_until or not has_room(self.disk)

    def _note_full_disk(self, context: ExceptionContext) -> None:
        if isinstance(context.original_exception, DiskFull):
            self._full_until = time.monotonic() + FULL_SECONDS


def _raise_as_outage(context: ExceptionContext) -> None:
    """Postgres gives some reasons for hanging up, such as an idle transaction, as errors of other kinds."""
    if (
        context.is_disconnect
        and not context.is_pre_ping
        and isinstance(context.sqlalchemy_exception, exc.InternalError)
    ):
        raise exc.OperationalError(None, None, context.original_exception)


def _with_driver(url: str) -> URL:
    with suppress(ValueError, exc.ArgumentError):
        if (parsed := make_url(url)).drivername in ("postgres", "postgresql", "postgresql+psycopg"):
            return parsed.set(drivername="postgresql+psycopg", query={**TIMEOUTS, **parsed.query})
    raise InputError("LIKEWISE_DATABASE_URL must be a Postgres URL, such as postgresql://user:password@host/name.")
