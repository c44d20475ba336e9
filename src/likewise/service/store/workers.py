"""Which workers are alive."""

from datetime import timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from likewise.service.store.models import Worker

SILENCE = timedelta(seconds=20)


def check_in(session: Session, name: str, **state: bool) -> None:
    row = insert(Worker).values(name=name, **state)
    session.execute(row.on_conflict_do_update(index_elements=["name"], set_={"seen_at": func.now(), **state}))


def count_workers(session: Session, **state: bool) -> int:
    alive = select(func.count(Worker.name)).where(Worker.seen_at > func.now() - SILENCE)
    return session.scalars(alive.filter_by(**state)).one()


def forget_dead_workers(session: Session) -> None:
    session.execute(delete(Worker).where(Worker.seen_at < func.now() - timedelta(days=1)))
