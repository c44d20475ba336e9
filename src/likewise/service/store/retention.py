"""How long a team keeps its datasets."""

from datetime import timedelta

from sqlalchemy import ColumnElement, func, select

from likewise.errors import ConflictError
from likewise.report.text import counted
from likewise.schema.audit import NO_RETENTION
from likewise.schema.deletion import ExpiringDataset, RetentionPreview
from likewise.schema.requests import TeamChange
from likewise.service.store import audit
from likewise.service.store.database import TeamSession
from likewise.service.store.datasets import delete_dataset, is_needed
from likewise.service.store.losses import knock_on_effects
from likewise.service.store.models import Dataset, Evaluation, Project
from likewise.service.store.teams import own_team

LISTED_DATASETS = 20


def preview_retention(session: TeamSession, days: int) -> RetentionPreview:
    total, at_once = session.execute(select(func.count(Dataset.id), func.count().filter(_is_past(days)))).one()
    pinned = select(Project.id).join(Evaluation, Evaluation.id == Project.baseline_id)
    has_baseline = pinned.where(Evaluation.reference_id == Dataset.id).exists()
    listed = select(Dataset).order_by(_is_past(days).desc(), has_baseline.desc(), Dataset.used_at)
    expiring = [
        ExpiringDataset(
            id=dataset.id,
            name=dataset.name or dataset.filename,
            consequences=knock_on_effects(session, dataset),
            due_at=dataset.used_at + timedelta(days=days),
        )
        for dataset in session.scalars(listed.limit(LISTED_DATASETS))
    ]
    summary = f"Each dataset would be deleted after {counted(days, 'day')} without use."
    if total:
        summary += f" Of the {counted(total, 'dataset')} stored, {f'{at_once:,}' if at_once else 'none'} would go now."
    present = own_team(session).retention_days
    is_shorter = present is None or days < present
    return RetentionPreview(is_shorter=is_shorter, at_once=at_once, summary=summary, datasets=expiring)


def set_retention(session: TeamSession, change: TeamChange) -> None:
    if days := change.retention_days:
        preview = preview_retention(session, days)
        if preview.is_shorter and preview.at_once > change.may_delete:
            raise ConflictError(f"{preview.summary} If that is meant, set may_delete to {preview.at_once}.")
    own_team(session).retention_days = days
    audit.record(session, "retention.set", counted(days, "day") if days else NO_RETENTION)


def delete_unused(session: TeamSession, days: int) -> None:
    expired = select(Dataset.id).where(_is_past(days), ~is_needed())
    for dataset_id in session.scalars(expired.with_for_update(skip_locked=True)).all():
        delete_dataset(session, dataset_id)


def _is_past(days: int) -> ColumnElement[bool]:
    return Dataset.used_at < func.now() - timedelta(days=days)
