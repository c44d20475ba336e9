"""A subset is a run's synthetic file with only some of its rows: those that `clean` keeps, or that `select` chooses."""

from datetime import datetime
from pathlib import Path
from typing import Annotated
from uuid import UUID

from pydantic import BeforeValidator, Field

from likewise.errors import InputError
from likewise.schema.cleaned import Cleaned
from likewise.schema.fields import Name
from likewise.schema.options import ungrouped
from likewise.schema.progress import Stage
from likewise.schema.record import Open, Record, Request
from likewise.schema.requests import Status
from likewise.schema.selected import Selected


class SubsetRequest(Request):
    count: Annotated[int, Field(ge=1, le=10**9), BeforeValidator(ungrouped)] | None = None
    """How many rows to select. Without it, the file is only cleaned."""
    drop: list[Name] = Field(default=[], max_length=50)
    """More kinds of finding whose rows are to go."""


class Subset(Record):
    id: UUID
    evaluation_id: UUID
    count: int | None
    drop: list[str]
    filename: str
    status: Open[Status]
    stage: Open[Stage]
    progress: float
    error: str | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    size: int | None
    rows_kept: int | None
    scored_id: UUID | None
    """The run that scored the file, if one did."""
    cleaned: Cleaned | None = None
    selected: Selected | None = None
    """A subset that has succeeded has one of these two. Lists leave them out."""

    @property
    def has_ended(self) -> bool:
        return self.finished_at is not None


def check_format(output: Path, source_name: str) -> None:
    if (suffix := Path(source_name).suffix) and output.suffix.lower() != suffix.lower():
        raise InputError(f"The file keeps the format of its source; end the name {output.name} in {suffix}.")
