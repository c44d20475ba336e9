"""What users ask of the service."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    StringConstraints,
    ValidationError,
    WrapValidator,
    model_validator,
)

from likewise.diagnosis import Verdict
from likewise.errors import InputError
from likewise.options import ColumnName, Options
from likewise.record import Request

Role = Literal["viewer", "member", "admin"]
Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
SortKey = Literal["created_at", "score", "semantic", "structure", "run", "model"]

UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
SHORT_ID = re.compile("[0-9a-f]{8}")
MAX_PAGE_SIZE = 500


def _printable(name: str) -> str:
    if UNPRINTABLE.search(name):
        raise ValueError("it holds a control character or half of a surrogate pair")
    return name


def _assume_utc(moment: datetime) -> datetime:
    if not 1970 <= moment.year < 9999:
        raise ValueError("the year is out of range")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _asking_for(wanted: str) -> WrapValidator:
    """One complaint for a union, in place of one for each of its types."""

    def validate(value: Any, handler: Callable[[Any], Any]) -> Any:
        try:
            return handler(value)
        except ValidationError:
            raise ValueError(f"give {wanted}") from None

    return WrapValidator(validate)


Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200), AfterValidator(_printable)
]
Key = Annotated[Name, StringConstraints(pattern="^[^=]+$")]
Value = Annotated[str, StringConstraints(max_length=2_000), AfterValidator(_printable)]
Pair = Annotated[Value, StringConstraints(pattern="^[^=]+=")]
Parameter = Annotated[
    StrictBool | StrictInt | StrictFloat | Value, _asking_for("a finite number, true, false or a short line of text")
]
ColumnNames = Annotated[
    ColumnName | Annotated[list[ColumnName], Field(max_length=20)], _asking_for("a column's name, or up to 20 of them")
]
ShortId = Annotated[str, StringConstraints(pattern=f"^{SHORT_ID.pattern}$")]
Moment = Annotated[datetime, AfterValidator(_assume_utc)]
Percentage = Annotated[float, Field(ge=0, le=100)]


class SideRequest(Request):
    """Either a stored dataset or the texts themselves."""

    dataset: Name | None = None
    """A dataset's id or name."""
    column: ColumnNames | None = None
    filename: Name | None = None
    """What this run calls the dataset, if not the file name that it is stored under."""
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
    short_id: ShortId | None = None
    """The first 8 characters of an id."""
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


def plain_filename(path: str) -> str:
    return UNPRINTABLE.sub("\ufffd", re.split(r"[/\\]", path)[-1][-200:]).strip() or "upload"


def parse_pairs(typed: Iterable[str], noun: str) -> dict[str, str]:
    pairs = [pair.partition("=") for pair in typed]
    if not all(equals for _, equals, _ in pairs):
        raise InputError(f"Write each {noun} as key=value, such as branch=main.")
    return {key.strip(): value.strip() for key, _, value in pairs}


def parse_parameters(typed: Iterable[str]) -> dict[str, bool | int | float | str]:
    return {key: parse_parameter(text) for key, text in parse_pairs(typed, "parameter").items()}


def parse_parameter(text: str) -> bool | int | float | str:
    """A parameter as typed on a command line or in a form. What would not print back the same, like 1.10, is text."""
    if text in ("true", "false"):
        return text == "true"
    if re.fullmatch(r"-?\d{1,15}(\.\d+)?", text, re.ASCII):
        number = float(text) if "." in text else int(text)
        return number if str(number) == text else text
    return text
