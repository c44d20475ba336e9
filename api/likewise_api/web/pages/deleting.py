"""The pages that say what a deletion takes with it, and ask."""

from uuid import UUID

from fastapi import Request, Response

from likewise_api.access import Granted
from likewise_api.routes.deleting import preview_dataset_deletion, preview_evaluation_deletion
from likewise_api.web.guard import page_router
from likewise_api.web.rendering import render

router = page_router()


@router.get("/datasets/{dataset_id}/delete", tags=["member"])
def confirm_dataset_deletion(request: Request, access: Granted, dataset_id: UUID) -> Response:
    loss = preview_dataset_deletion(access, dataset_id)
    return render(request, "deletion", loss=loss, noun="dataset", section="Datasets", back="/datasets")


@router.get("/runs/{evaluation_id}/delete", tags=["admin"])
def confirm_run_deletion(request: Request, access: Granted, evaluation_id: UUID) -> Response:
    loss = preview_evaluation_deletion(access, evaluation_id)
    return render(request, "deletion", loss=loss, noun="run", section="Projects", back=f"/runs/{evaluation_id}")
