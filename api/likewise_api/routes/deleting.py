"""What a deletion would take with it. Each route needs the role that the deletion does."""

from typing import Annotated
from uuid import UUID

from fastapi import Query

from likewise.schema.deletion import Loss, RetentionPreview
from likewise.schema.requests import RetentionDays
from likewise.service.store import losses, retention
from likewise_api.access import ADMIN_ONLY, Granted, guarded_router

router = guarded_router("/v1")


@router.get("/datasets/{dataset_id}/deletion")
def preview_dataset_deletion(access: Granted, dataset_id: UUID) -> Loss:
    access.require("member")
    with access.transaction() as session:
        return losses.dataset_loss(session, dataset_id)


@router.get("/evaluations/{evaluation_id}/deletion", dependencies=ADMIN_ONLY)
def preview_evaluation_deletion(access: Granted, evaluation_id: UUID) -> Loss:
    with access.transaction() as session:
        return losses.evaluation_loss(session, evaluation_id)


@router.get("/team/retention", dependencies=ADMIN_ONLY)
def preview_retention(access: Granted, days: Annotated[RetentionDays, Query()]) -> RetentionPreview:
    """What that period would delete. It changes nothing."""
    with access.transaction() as session:
        return retention.preview_retention(session, days)
