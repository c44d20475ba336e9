from typing import Annotated
from uuid import UUID

from fastapi import Form, Query, UploadFile

from likewise.errors import InputError
from likewise.readers import File, preview
from likewise.schema.fields import Name, plain_filename
from likewise.schema.requests import DatasetChange, DatasetQuery
from likewise.schema.responses import DatasetInfo, Page
from likewise.service.store import datasets
from likewise.settings import Settings
from likewise_api.access import Granted, guarded_router

CHECKED_BYTES = 256 * 1024
"""A larger file seldom has too few rows, and reading it is left to a worker."""

router = guarded_router("/v1/datasets")


@router.post("", status_code=201, tags=["uploads"])
def upload_dataset(access: Granted, file: UploadFile, name: Annotated[Name | None, Form()] = None) -> DatasetInfo:
    """The same bytes are stored once for a team, and get the same id. A file with too few rows is refused."""
    if (file.size or 0) <= CHECKED_BYTES:
        _require_rows(File(plain_filename(file.filename or ""), file.file), access.backend.settings)
    with access.transaction() as session:
        dataset = datasets.save_dataset(session, file.filename or "", file.file, access.backend.settings)
        if name:
            datasets.name_dataset(session, dataset, name)
        return DatasetInfo.model_validate(dataset)


@router.get("")
def list_datasets(access: Granted, query: Annotated[DatasetQuery, Query()]) -> Page[DatasetInfo]:
    with access.transaction() as session:
        return datasets.list_datasets(session, query)


@router.get("/{dataset_id}")
def get_dataset(access: Granted, dataset_id: UUID) -> DatasetInfo:
    with access.transaction() as session:
        return DatasetInfo.model_validate(datasets.find_dataset(session, str(dataset_id)))


@router.patch("/{dataset_id}")
def rename_dataset(access: Granted, dataset_id: UUID, change: DatasetChange) -> DatasetInfo:
    with access.transaction() as session:
        dataset = datasets.find_dataset(session, str(dataset_id), lock=True)
        datasets.rename_dataset(session, dataset, change.name)
        return DatasetInfo.model_validate(dataset)


@router.delete("/{dataset_id}", status_code=204)
def delete_dataset(access: Granted, dataset_id: UUID) -> None:
    """Removes the text and its embeddings. Scores and reports stay."""
    with access.transaction() as session:
        datasets.delete_dataset(session, dataset_id)


def _require_rows(file: File, settings: Settings) -> None:
    try:
        found = preview(file, settings)
    except InputError:
        return  # A run's options, such as its encoding, may yet make it readable.
    found.require_rows()
