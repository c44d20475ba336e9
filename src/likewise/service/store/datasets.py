"""Uploaded files, kept in Postgres so that workers need no shared disk."""

import hashlib
import re
from collections.abc import Iterator
from functools import partial
from typing import IO, BinaryIO
from uuid import UUID

from sqlalchemy import ColumnElement, Select, case, delete, func, or_, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.exc import IntegrityError

from likewise.errors import ConflictError, InputError, LimitError, NotFoundError, QuotaError
from likewise.schema.fields import plain_filename
from likewise.schema.requests import DatasetQuery
from likewise.schema.responses import DatasetInfo, Page
from likewise.service.disks import require_room, require_room_to_delete
from likewise.service.store import audit
from likewise.service.store.database import TeamSession
from likewise.service.store.models import Chunk, Dataset, Evaluation, Outcome, RowBitmap, RowBlock, Subset
from likewise.service.store.paging import fetch_page
from likewise.service.store.row_names import remove_row_names
from likewise.service.store.teams import stored_bytes
from likewise.settings import Settings

CHUNK_BYTES = 4 * 1024**2
UUID_FORM = re.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def save_dataset(session: TeamSession, filename: str, stream: BinaryIO, settings: Settings) -> Dataset:
    """Stores the same bytes once for a team, under the file name that they last came with.

    A named dataset keeps its file name, since that has a say in how it is read.
    """
    filename = plain_filename(filename)
    digest = hashlib.sha256()
    for block in blocks(stream):
        digest.update(block)
    size = stream.tell()
    if size > settings.max_file_bytes:
        raise LimitError(f"{filename} is over the limit of {settings.max_file_bytes:,} bytes; send part of it.")

    seen_again = {"filename": case((Dataset.name.is_(None), filename), else_=Dataset.filename), "used_at": func.now()}
    upsert = (
        insert(Dataset)
        .values(team_id=session.caller.team_id, filename=filename, size=size, digest=digest.hexdigest())
        .on_conflict_do_update(index_elements=["team_id", "digest"], set_=seen_again)
    )
    dataset = session.scalars(upsert.returning(Dataset), execution_options={"populate_existing": True}).one()
    if session.scalar(select(Chunk.position).where(Chunk.dataset_id == dataset.id).limit(1)) is None:
        require_quota(session, filename, settings)
        for position, block in enumerate(blocks(stream)):
            require_room(session.disk, len(block))
            chunk = {"team_id": dataset.team_id, "dataset_id": dataset.id, "position": position, "content": block}
            session.execute(insert(Chunk), chunk)
    return dataset


def require_quota(session: TeamSession, filename: str, settings: Settings, uncounted_bytes: int = 0) -> None:
    if stored_bytes(session) + uncounted_bytes > settings.max_team_bytes:
        raise QuotaError(
            f"{filename} would take the team over its {settings.max_team_bytes:,} bytes of storage; delete "
            "datasets that it no longer needs, which keeps their scores."
        )


def find_dataset(session: TeamSession, id_or_name: str, *, lock: bool = False) -> Dataset:
    matches = Dataset.id == UUID(id_or_name) if UUID_FORM.fullmatch(id_or_name) else Dataset.name == id_or_name
    query = select(Dataset).where(matches)
    dataset = session.scalar(query.with_for_update(key_share=True) if lock else query)
    if dataset is None:
        raise NotFoundError(f"There is no dataset {id_or_name!r}; upload it, or list those that the team has.")
    return dataset


def use_dataset(session: TeamSession, id_or_name: str) -> Dataset:
    """Restarts its retention period, and keeps it from deletion until the job that needs it is committed."""
    dataset = find_dataset(session, id_or_name, lock=True)
    dataset.used_at = func.now()
    return dataset


def list_datasets(session: TeamSession, query: DatasetQuery) -> Page[DatasetInfo]:
    matching = select(Dataset).filter_by(**query.model_dump(include={"name", "digest"}, exclude_none=True))
    datasets, cursor = fetch_page(session, matching, (Dataset.created_at, Dataset.id), query)
    return Page(items=list(map(DatasetInfo.model_validate, datasets)), next_cursor=cursor)


def name_dataset(session: TeamSession, dataset: Dataset, name: str) -> None:
    """Never takes away a name that others may be using."""
    if dataset.name not in (None, name):
        raise ConflictError(f"The same bytes are already stored as {dataset.name!r}; use that name, or rename it.")
    rename_dataset(session, dataset, name)


def rename_dataset(session: TeamSession, dataset: Dataset, name: str | None) -> None:
    if name and UUID_FORM.fullmatch(name):
        raise InputError("A dataset's name must not look like an id; choose another.")
    dataset.name = name
    try:
        session.flush()
    except IntegrityError:
        raise ConflictError(f"Another dataset is named {name!r}; rename that one, or choose another name.") from None


def delete_dataset(session: TeamSession, dataset_id: UUID) -> None:
    """Removes the text, its embeddings, and the evidence, rows and subsets of its runs. Scores and reports stay."""
    # The lock keeps a submission from taking the dataset between the check and the deletion.
    dataset = find_dataset(session, str(dataset_id), lock=True)
    require_unneeded(session, dataset)
    require_room_to_delete(session.disk, dataset.size)
    remove_row_names(session, dataset.id, uses(dataset.id))
    users = select(Evaluation.id).where(uses(dataset.id))
    session.execute(update(Outcome).where(Outcome.evaluation_id.in_(users)).values(evidence=None))
    for table in (RowBitmap, RowBlock, Subset):
        session.execute(delete(table).where(table.evaluation_id.in_(users)))
    session.execute(delete(Dataset).where(Dataset.id == dataset.id))
    audit.record(session, "dataset.delete", f"{dataset.name or dataset.filename} ({dataset.id})")


def require_unneeded(session: TeamSession, dataset: Dataset) -> None:
    if unfinished := session.scalar(select(Evaluation.id).where(uses(dataset.id), Evaluation.finished_at.is_(None))):
        raise ConflictError(f"Evaluation {unfinished} still needs {dataset.filename}; wait for it, or cancel it.")
    if source := session.scalar(_being_sifted().where(uses(dataset.id))):
        raise ConflictError(
            f"Evaluation {source} is being cleaned or selected from, which needs {dataset.filename}; wait for that, "
            "or cancel it."
        )


def is_needed() -> ColumnElement[bool]:
    """Whether a run or a subset that has not ended uses the dataset."""
    being_scored = select(Evaluation.id).where(Evaluation.finished_at.is_(None))
    return or_(*(runs.where(uses(Dataset.id)).exists() for runs in (being_scored, _being_sifted())))


def _being_sifted() -> Select[UUID]:
    return select(Evaluation.id).join(Subset, Subset.evaluation_id == Evaluation.id).where(Subset.finished_at.is_(None))


def uses(dataset_id: object) -> ColumnElement[bool]:
    links = (Evaluation.reference_id, Evaluation.synthetic_id, Evaluation.holdout_id)
    return or_(*(link == dataset_id for link in links))


def blocks(stream: IO[bytes]) -> Iterator[bytes]:
    stream.seek(0)
    return iter(partial(stream.read, CHUNK_BYTES), b"")
