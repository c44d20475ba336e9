"""What users ask of the service."""

import re
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, StrictBool, StrictFloat, StrictInt, StringConstraints, model_validator

from likewise.diagnosis import Verdict
from likewise.options import ColumnName, Options
from likewise.record import Request

Role = Literal["viewer", "member", "admin"]
Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
SortKey = Literal["created_at", "score", "semantic", "structure", "run", "model"]

UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
MAX_PAGE_SIZE = 500


def _printable(name: str) -> str:
    if UNPRINTABLE.search(name):
        raise ValueError("it holds a control character or half of a surrogate pair")
    return name


def _assume_utc(moment: datetime) -> datetime:
    if not 1970 <= moment.year < 9999:
        raise ValueError("the year is out of range")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200), AfterValidator(_printable)
]
Key = Annotated[Name, StringConstraints(pattern="^[^=]+$")]
Value = Annotated[str, StringConstraints(max_length=2_000), AfterValidator(_printable)]
Pair = Annotated[Value, StringConstraints(pattern="^[^=]+=")]
Parameter = StrictBool | StrictInt | StrictFloat | Value
Moment = Annotated[datetime, AfterValidator(_assume_utc)]
Percentage = Annotated[float, Field(ge=0, le=100)]


class SideRequest(Request):
    """Either a stored dataset or the texts themselves."""

    dataset: Name | None = None
    """A dataset's id or name."""
    column: ColumnName | Annotated[list[ColumnName], Field(max_length=20)] | None = None
    texts: list[Any] | None = None
    """Numbers and booleans are read as text; null is a missing row."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.dataset is None) == (self.texts is None):
            raise ValueError("give either dataset or texts")
        if any(isinstance(text, list | dict) for text in self.texts or ()):
            raise ValueError("texts must be strings, so upload structured rows as a dataset")
        return self


class Submission(Request):
    project: Name
    """Created on first use."""
    run: Name
    reference: SideRequest
    synthetic: SideRequest
    holdout: SideRequest | None = None
    model: Name | None = None
    """The generator that made the synthetic text."""
    tags: dict[Key, Value] = Field(default={}, max_length=50)
    parameters: dict[Key, Parameter] = Field(default={}, max_length=100)
    options: Options = Field(default_factory=Options)
    webhook: Value | None = None
    """A URL to call when the evaluation ends. The operator must have allowed its host."""


class HistoryFilter(Request):
    project: Name | None = None
    run: Name | None = None
    model: Name | None = None
    tag: list[Pair] = Field(default=[], max_length=50)
    """`key=value`; a run must have them all."""
    parameter: list[Pair] = Field(default=[], max_length=50)
    status: Status | None = None
    verdict: Verdict | None = None
    min_score: Percentage | None = None
    max_score: Percentage | None = None
    since: Moment | None = None
    until: Moment | None = None
    """Not included. A time without a zone is UTC."""
    sort: SortKey = "created_at"
    order: Literal["asc", "desc"] = "desc"


class Paging(Request):
    limit: int = Field(default=50, ge=1, le=MAX_PAGE_SIZE)
    cursor: Value | None = None


class HistoryQuery(HistoryFilter, Paging):
    pass


class DatasetQuery(Paging):
    name: Name | None = None
    digest: Name | None = None


class DatasetChange(Request):
    name: Name | None


class TokenRequest(Request):
    name: Name
    role: Role
    expires_in_days: float | None = Field(default=None, gt=0, le=36_500)


class TeamRequest(Request):
    name: Name


class TeamChange(Request):
    retention_days: Annotated[int, Field(ge=1, le=36_500)] | None
    """Datasets that go unused for this long are deleted. Null keeps them."""


def parse_parameter(text: str) -> bool | int | float | str:
    """A parameter as typed on a command line or in a form. What would not print back the same, like 1.10, is text."""
    if text in ("true", "false"):
        return text == "true"
    if re.fullmatch(r"-?\d{1,15}(\.\d+)?", text, re.ASCII):
        number = float(text) if "." in text else int(text)
        return number if str(number) == text else text
    return text
