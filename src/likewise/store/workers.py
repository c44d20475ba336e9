"""Which workers are alive."""

from datetime import timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from likewise.store.models import Worker

SILENCE = timedelta(seconds=20)


def check_in(session: Session, name: str) -> None:
    session.execute(
        insert(Worker).values(name=name).on_conflict_do_update(index_elements=["name"], set_={"seen_at": func.now()})
    )
    session.execute(delete(Worker).where(Worker.seen_at < func.now() - timedelta(days=1)))


def count_workers(session: Session) -> int:
    return session.scalars(select(func.count(Worker.name)).where(Worker.seen_at > func.now() - SILENCE)).one()
