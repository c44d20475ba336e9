"""What the service answers with."""

from datetime import datetime
from typing import Generic, Literal, TypeVar
from uuid import UUID

from likewise.schema.charts import Feature
from likewise.schema.findings import Finding, Kind, Verdict
from likewise.schema.options import RecordedOptions
from likewise.schema.progress import Stage
from likewise.schema.record import Open, Record
from likewise.schema.requests import Role, Status
from likewise.schema.result import Result, Statistics

Item = TypeVar("Item")


class Page(Record, Generic[Item]):
    items: list[Item]
    next_cursor: str | None


class DatasetInfo(Record):
    id: UUID
    name: str | None
    filename: str
    size: int
    digest: str
    """SHA-256 of the bytes."""
    created_at: datetime
    used_at: datetime


class SideInfo(Record):
    dataset: UUID | None
    """Null once the dataset is deleted."""
    filename: str
    columns: list[str]


class Summary(Record):
    """What lists show of a result."""

    verdict: Open[Verdict]
    score: float
    interval: tuple[float, float]
    semantic: float
    structure: float
    findings: list[Kind]
    statistics: Statistics
    series: str
    """Runs can be compared when this is equal: same reference, embedding model and scoring version."""


class Evaluation(Record):
    id: UUID
    project: str
    run: str
    model: str | None
    tags: dict[str, str]
    parameters: dict[str, bool | int | float | str]
    options: RecordedOptions
    reference: SideInfo
    synthetic: SideInfo
    holdout: SideInfo | None
    status: Open[Status]
    stage: Open[Stage]
    progress: float
    """From 0 to 1."""
    error: str | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    summary: Summary | None
    result: Result | None = None
    """Left out of lists."""

    @property
    def has_ended(self) -> bool:
        return self.finished_at is not None


class ProjectInfo(Record):
    id: UUID
    name: str
    baseline_id: UUID | None
    created_at: datetime


class Difference(Record):
    difference: float | None
    """The candidate's score less the baseline's."""
    interval: tuple[float, float] | None
    outcome: Open[Literal["better", "worse", "too_close", "not_comparable"]]


class Overlay(Record):
    """One structure feature's histogram for the reference and both runs, on shared bins."""

    feature: Open[Feature]
    column: str | None
    edges: list[float]
    reference: list[float]
    baseline: list[float]
    candidate: list[float]


class Comparison(Difference):
    """The fields it inherits are for Text SQS."""

    baseline: Evaluation
    candidate: Evaluation
    reason: str | None = None
    """Why the runs are not comparable."""
    semantic_similarity: Difference | None = None
    structure_similarity: Difference | None = None
    appeared: list[Finding] = []
    went_away: list[Finding] = []
    distributions: list[Overlay] = []

    @property
    def differences(self) -> tuple[Difference | None, ...]:
        """One for each of `wording.SCORES`."""
        return self, self.semantic_similarity, self.structure_similarity


class Standing(Record):
    rank: int
    """Shared by tied runs. Runs whose verdict is `fail` rank below all others."""
    tied: bool
    evaluation: Evaluation


class Leaderboard(Record):
    """The best runs of one series."""

    standings: list[Standing]
    has_other_series: bool


class Trend(Record):
    """Recent runs, oldest first, in groups that can be compared within themselves."""

    series: list[list[Evaluation]]


class Gate(Record):
    passed: bool
    reasons: list[str]
    evaluation: Evaluation
    comparison: Comparison | None
    markdown: str


class TokenInfo(Record):
    id: UUID
    name: str
    role: Open[Role]
    created_at: datetime
    expires_at: datetime | None
    revoked_at: datetime | None


class IssuedToken(TokenInfo):
    secret: str
    """Shown this once."""


class TeamInfo(Record):
    name: str
    retention_days: int | None
    stored_bytes: int


class WebhookSecret(Record):
    secret: str


class AuditEntry(Record):
    id: UUID
    created_at: datetime
    actor: str
    token_id: UUID | None
    person_id: UUID | None = None
    """With neither id, the actor is the operator or retention."""
    action: str
    subject: str
