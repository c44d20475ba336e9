"""What users ask of the service."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    Field,
    model_validator,
)

from likewise.schema.fields import (
    ColumnNames,
    Key,
    Moment,
    Name,
    Pair,
    Parameter,
    Percentage,
    ShortId,
    Value,
)
from likewise.schema.findings import Verdict
from likewise.schema.kinds import KINDS
from likewise.schema.options import OPTIONS, Options
from likewise.schema.record import Request

Role = Literal["viewer", "member", "admin"]
GrantKind = Literal["group", "email"]
Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
SortKey = Literal["created_at", "score", "utility", "coverage", "semantic", "structure", "run", "model"]
RetentionDays = Annotated[int, Field(ge=1, le=36_500)]

ROLES: tuple[Role, ...] = get_args(Role)
"""From the lowest to the highest."""
MAX_PAGE_SIZE = 500
FIRST_OPTIONS = ("sample_size", "seed", "label_column", "role")
"""Stored digests of submissions cover these even at their defaults. Never add to them."""


def _known_kind(kind: str) -> str:
    if kind not in KINDS:
        raise ValueError(f"give one of {', '.join(KINDS)}")
    return kind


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

    def outside_digest(self) -> dict[str, set[str]]:
        """What to exclude from a dump that is hashed, so that a retry still matches after an upgrade adds options."""
        unused = {option.name for option in OPTIONS if getattr(self.options, option.name) == option.default}
        return {"options": unused.difference(FIRST_OPTIONS)}


class HistoryFilter(Request):
    short_id: ShortId | None = None
    """The first 8 characters of an id."""
    project: Name | None = None
    run: Name | None = None
    model: Name | None = None
    run_contains: Name | None = None
    model_contains: Name | None = None
    """Part of the name, in any letter case."""
    tag: list[Pair] = Field(default=[], max_length=50)
    """`key=value`; a run must have them all."""
    parameter: list[Pair] = Field(default=[], max_length=50)
    status: Status | None = None
    verdict: Verdict | None = None
    min_score: Percentage | None = None
    max_score: Percentage | None = None
    """A score meets a bound as it is, or as it is shown with one decimal."""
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


class GateRules(Request):
    min_score: Percentage | None = None
    """The lowest Text SQS that passes."""
    fail_on: list[Annotated[str, AfterValidator(_known_kind)]] = Field(default=[], max_length=100)
    """Kinds of finding that fail the gate, whatever the verdict."""


class DatasetQuery(Paging):
    name: Name | None = None
    digest: Name | None = None


class DatasetChange(Request):
    name: Name | None


class TokenQuery(Paging):
    live: bool | None = None
    """Only those that work, or only those that are revoked or expired."""


class TokenRequest(Request):
    name: Name
    role: Role
    expires_in_days: float | None = Field(default=None, gt=0, le=36_500)


class TeamRequest(Request):
    name: Name


class TeamChange(Request):
    retention_days: RetentionDays | None
    """Datasets that go unused for this long are deleted. Null keeps them."""
    may_delete: int = Field(default=0, ge=0)
    """A shorter period is refused if more datasets than this are already past it."""
