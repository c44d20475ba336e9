"""A page of a run's row table, as it is asked of the service and answered."""

from typing import Annotated

from pydantic import Field, StringConstraints

from likewise.schema.fields import Name
from likewise.schema.findings import Example, Kind, Side
from likewise.schema.record import Record, Request
from likewise.schema.responses import Page

MAX_ROWS_PER_PAGE = 2_000


class RowQuery(Request):
    """A row must pass every filter."""

    finding: Name | None = None
    topic: int | None = Field(default=None, ge=1, le=1_000_000)
    label: Annotated[str, StringConstraints(max_length=2_000)] | None = None
    side: Side = "synthetic"
    """Of the reference, only the rows that a finding points at are listed, with their findings and text."""
    include_text: bool = False
    """It takes a member, and is audited."""
    limit: int = Field(default=50, ge=1, le=MAX_ROWS_PER_PAGE)
    cursor: int = Field(default=0, ge=0, lt=2**63)
    """The page starts after the row with this number."""


class Row(Record):
    row: int
    findings: list[Kind]
    label: str | None = None
    sampled: bool = True
    """Whether it was embedded. If not, the next five are null."""
    topic: int | None = None
    topic_name: str | None = None
    nearest_reference_row: int | None = None
    closeness: float | None = None
    typicality: float | None = None
    leaked_reference_row: int | None = None
    text: str | None = None
    reference_text: str | None = None
    """Of the row that it leaks, or else of the nearest."""
    leak: Example | None = None
    """The field that leaks beside its source, with what they share marked. It too needs `include_text`."""


class RowPage(Page[Row]):
    total: int
    """How many rows pass the filters."""
