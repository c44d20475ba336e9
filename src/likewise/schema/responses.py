"""What the service answers with."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from likewise.schema.charts import Feature
from likewise.schema.figures import Figure, RankedBy, Reading, readings_of
from likewise.schema.findings import Finding, Kind, Verdict
from likewise.schema.options import RecordedOptions
from likewise.schema.progress import Stage
from likewise.schema.record import Open, Record
from likewise.schema.requests import Role, Status
from likewise.schema.result import Result, Statistics

Outcome = Literal["better", "worse", "too_close", "not_comparable"]


class Page[Item](Record):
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
    utility: Figure | None = None
    coverage: Figure | None = None

    @property
    def readings(self) -> dict[RankedBy, Reading]:
        return readings_of(self.utility, self.coverage, Reading(self.score, self.interval))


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
    outcome: Open[Outcome]


class Sighting(Record):
    """What one run's check saw."""

    status: Open[Literal["raised", "clear", "not_run"]]
    share: float | None


class FindingChange(Record):
    finding: Finding
    """The candidate's, or the baseline's if only that run has it."""
    baseline: Sighting
    candidate: Sighting
    outcome: Open[Outcome]
    """`not_comparable` if either run's check did not run."""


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
    utility: Difference | None = None
    coverage: Difference | None = None
    """Each is absent unless both runs have it, in one series."""
    findings: list[FindingChange] = []
    """Every finding of either run."""
    appeared: list[Finding] = []
    went_away: list[Finding] = []
    """Only those that the candidate was checked for."""
    distributions: list[Overlay] = []


class Standing(Record):
    rank: int
    """Shared by tied runs. Runs whose verdict is `fail` rank below all others."""
    tied: bool
    evaluation: Evaluation
    lacks_figure: bool = False
    """Such runs follow the others, by Text SQS. A figure of another series counts as lacking."""


class Leaderboard(Record):
    """The best runs of one series."""

    ranked_by: Open[RankedBy] = "score"
    standings: list[Standing]
    has_other_series: bool


class Trend(Record):
    """Recent runs, oldest first, in groups that can be compared within themselves."""

    series: list[list[Evaluation]]


class Decision(Record):
    passed: bool
    reasons: list[str]
    notes: list[str] = []
    """What the gate could not check."""
    fail_on: list[Kind] = []
    """The kinds of finding that it was asked to fail on."""
    markdown: str


class Gate(Decision):
    evaluation: Evaluation
    comparison: Comparison | None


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
