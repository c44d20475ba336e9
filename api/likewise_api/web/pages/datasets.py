from typing import Annotated
from uuid import UUID

from fastapi import Form, Request, Response

from likewise.errors import InputError
from likewise.schema.http_errors import status_of
from likewise.schema.requests import DatasetChange, DatasetQuery
from likewise.service.store import datasets, teams
from likewise_api.access import Granted
from likewise_api.routes.datasets import delete_dataset, get_dataset, rename_dataset
from likewise_api.web.guard import page_router
from likewise_api.web.rendering import redirect, render

router = page_router()


@router.get("/datasets")
def show_datasets(request: Request, access: Granted, cursor: str | None = None) -> Response:
    with access.transaction() as session:
        page, team = datasets.list_datasets(session, DatasetQuery.checked(cursor=cursor)), teams.describe_team(session)
    return render(request, "datasets", page=page, team=team)


@router.post("/datasets/{dataset_id}/name")
def name_dataset(request: Request, access: Granted, dataset_id: UUID, name: Annotated[str, Form()] = "") -> Response:
    dataset = get_dataset(access, dataset_id)
    try:
        rename_dataset(access, dataset_id, DatasetChange.checked(name=name.strip() or None))
    except InputError as error:
        return render(request, "dataset_name", status_of(error), dataset=dataset, name=name, mistake=str(error))
    return redirect("/datasets")


@router.post("/datasets/{dataset_id}/delete")
def remove_dataset(access: Granted, dataset_id: UUID) -> Response:
    delete_dataset(access, dataset_id)
    return redirect("/datasets")
