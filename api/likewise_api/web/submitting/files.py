"""The files of a draft. Each is stored as it arrives, so a mistake further down costs no second upload."""

import io
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from uuid import UUID

from starlette.datastructures import UploadFile

from likewise.errors import InputError, NotFoundError
from likewise.readers import File, Hints, Preview, preview
from likewise.readers.table import past_limit
from likewise.schema.fields import plain_filename
from likewise.schema.options import Options
from likewise.schema.responses import DatasetInfo
from likewise.service.store import datasets
from likewise.service.store.stored_file import StoredFile
from likewise_api.access import Access
from likewise_api.web.submitting.draft import Side

READ_AHEAD_BYTES = 256 * 1024
READING_OPTIONS = ("encoding", "header", "role")


@dataclass(frozen=True)
class Opened:
    """A side's file as it reads now. All is None if the side has no file."""

    dataset: DatasetInfo | None = None
    preview: Preview | None = None
    fault: str | None = None


@dataclass(frozen=True)
class Shelf:
    """The team's datasets, read as a draft's options say."""

    access: Access = field(compare=False)
    hints: Hints
    role: str | None

    @classmethod
    def of(cls, access: Access, typed: Mapping[str, object]) -> Shelf:
        options = Options()
        with suppress(InputError):  # The review reports it, beside its field.
            options = Options.checked(**{name: typed.get(name) for name in READING_OPTIONS})
        return cls(access, Hints.of(options), options.role)

    def store(self, upload: UploadFile) -> Side:
        settings, filename = self.access.backend.settings, plain_filename(upload.filename or "")
        try:
            _seen(preview(File(filename, upload.file), settings, self.hints)).require_rows()
            with self.access.transaction() as session:
                dataset = DatasetInfo.model_validate(datasets.save_dataset(session, filename, upload.file, settings))
        except InputError as error:
            return Side(filename=filename, refusal=f"{error} It was not stored.")
        known = [f"The same file is already stored as “{dataset.name or dataset.filename}”, which keeps its name."]
        return Side(dataset=dataset.id, filename=filename, notes=known if dataset.filename != filename else [])

    def refuse(self, filename: str) -> Side:
        filename = plain_filename(filename)
        return Side(
            filename=filename, refusal=str(past_limit(filename, "max_file_bytes", self.access.backend.settings))
        )

    def pick(self, choice: str) -> Side:
        if not choice:
            return Side()
        try:
            dataset = self.find(UUID(choice))
        except ValueError, NotFoundError:
            return Side(filename="That dataset")
        return Side(dataset=dataset.id, filename=dataset.filename)

    def open(self, side: Side) -> Opened:
        if side.refusal or not side.filename:
            return Opened(fault=side.refusal or None)
        dataset = None
        with suppress(NotFoundError):
            dataset = self.find(side.dataset) if side.dataset else None
        if dataset is None:
            return Opened(fault=f"{side.filename} was deleted; upload it again, or choose another.")
        try:
            return Opened(dataset, _seen(_preview(self, dataset.id, side.filename)))
        except InputError as error:
            return Opened(dataset, fault=str(error))

    def find(self, dataset_id: UUID) -> DatasetInfo:
        with self.access.transaction() as session:
            return DatasetInfo.model_validate(datasets.find_dataset(session, str(dataset_id)))


def _seen(found: Preview) -> Preview:
    """Without its columns, the form could not say what will be scored."""
    if not (found.is_whole or found.row_count):
        raise InputError(
            f"{found.name} takes too much memory or time for this page to list its columns; save it as JSON Lines, "
            "or send it with `likewise submit`."
        )
    return found


@lru_cache(maxsize=64)
def _preview(shelf: Shelf, dataset_id: UUID, filename: str) -> Preview:
    """A dataset never changes, and the form asks again after every edit. The caller checks that it is the team's."""
    backend, caller = shelf.access.backend, shelf.access.caller
    with io.BufferedReader(StoredFile(backend.database, caller, shelf.find(dataset_id)), READ_AHEAD_BYTES) as stream:
        return preview(File(filename, stream), backend.settings, shelf.hints, shelf.role)
