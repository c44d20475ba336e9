"""Keeping a team's embeddings and indexes within their limit."""

from collections import Counter
from uuid import UUID

from sqlalchemy import delete, func, select

from likewise.service.store.database import TeamSession
from likewise.service.store.datasets import is_needed
from likewise.service.store.models import Dataset, MemoChunk, Vector

CACHES = (Vector, MemoChunk)


def evict(session: TeamSession, limit: int) -> None:
    """Keeps what unfinished runs need, and then what fits of the most recently used datasets'."""
    sizes = Counter[UUID]()
    for table in CACHES:
        by_dataset = select(table.dataset_id, func.sum(func.octet_length(table.content))).group_by(table.dataset_id)
        sizes.update(dict(session.execute(by_dataset).all()))
    needed, kept = is_needed().label("needed"), 0
    datasets = select(Dataset.id, needed).order_by(needed.desc(), Dataset.used_at.desc())
    for dataset_id, is_in_use in session.execute(datasets).all():
        if is_in_use or kept + sizes[dataset_id] <= limit:
            kept += sizes[dataset_id]
        elif sizes[dataset_id]:
            for table in CACHES:
                session.execute(delete(table).where(table.dataset_id == dataset_id))
