"""Running totals for the metrics. They name no team."""

from collections.abc import Mapping

from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from likewise.service.store.models import Counter


def add_to_counters(session: Session, name: str, amounts: Mapping[str, float]) -> None:
    rows = insert(Counter).values(
        [{"name": name, "label": label, "total": amounts[label]} for label in sorted(amounts)]
    )
    added = {"total": Counter.total + rows.excluded.total}
    session.execute(rows.on_conflict_do_update(index_elements=["name", "label"], set_=added))
