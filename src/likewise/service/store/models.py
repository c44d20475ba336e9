"""The tables. A change here needs a migration."""

from datetime import datetime
from typing import Annotated, Any, ClassVar
from uuid import UUID, uuid4

from sqlalchemy import (
    JSON,
    BigInteger,
    CheckConstraint,
    DateTime,
    Double,
    ForeignKey,
    Index,
    MetaData,
    Text,
    UniqueConstraint,
    func,
    literal_column,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from likewise.schema.findings import Kind, Side, Verdict
from likewise.schema.progress import Stage
from likewise.schema.requests import GrantKind, Role, Status
from likewise.schema.result import SyntheticStatistics

Id = Annotated[UUID, mapped_column(primary_key=True, default=uuid4)]
Now = Annotated[datetime, mapped_column(server_default=func.clock_timestamp())]
DatasetLink = Annotated[UUID | None, mapped_column(ForeignKey("datasets.id", ondelete="SET NULL"), index=True)]
EvaluationKey = Annotated[UUID, mapped_column(ForeignKey("evaluations.id", ondelete="CASCADE"), primary_key=True)]


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    # `json`, unlike `jsonb`, can hold the NUL that users' text may contain.
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        datetime: DateTime(timezone=True),
        float: Double,
        str: Text,
        dict[str, Any]: JSON,
        list[Any]: JSON,
    }


class Team(Base):
    __tablename__ = "teams"

    id: Mapped[Id]
    name: Mapped[str] = mapped_column(unique=True)
    retention_days: Mapped[int | None]
    webhook_secret: Mapped[str]
    served_at: Mapped[datetime | None]
    created_at: Mapped[Now]


class TeamOwned(Base):
    """A `TeamSession` confines every query on these tables to its team."""

    __abstract__ = True

    team_id: Mapped[UUID] = mapped_column(ForeignKey("teams.id", ondelete="CASCADE"))


class Person(Base):
    """What the identity provider said of someone at their latest sign-in."""

    __tablename__ = "people"
    __table_args__ = (UniqueConstraint("issuer", "subject"),)

    id: Mapped[Id]
    issuer: Mapped[str]
    subject: Mapped[str]
    name: Mapped[str]
    email: Mapped[str | None]
    """Only ever a verified address."""
    groups: Mapped[list[str]] = mapped_column(ARRAY(Text))
    signed_in_at: Mapped[Now]
    last_team_id: Mapped[UUID | None] = mapped_column(ForeignKey("teams.id", ondelete="SET NULL"))


class Grant(TeamOwned):
    """A role in the team for a group, or for an e-mail address."""

    __tablename__ = "grants"
    __table_args__ = (UniqueConstraint("team_id", "kind", "name"),)

    id: Mapped[Id]
    kind: Mapped[GrantKind] = mapped_column(Text)
    name: Mapped[str]
    role: Mapped[Role] = mapped_column(Text)
    created_at: Mapped[Now]


class Block(TeamOwned):
    """Keeps a person out of the team, whatever its grants say."""

    __tablename__ = "blocks"
    __table_args__ = (UniqueConstraint("team_id", "person_id"),)

    id: Mapped[Id]
    person_id: Mapped[UUID] = mapped_column(ForeignKey("people.id", ondelete="CASCADE"))
    created_at: Mapped[Now]


class Token(TeamOwned):
    __tablename__ = "tokens"

    id: Mapped[Id]
    name: Mapped[str]
    role: Mapped[Role] = mapped_column(Text)
    digest: Mapped[bytes] = mapped_column(unique=True)
    created_at: Mapped[Now]
    expires_at: Mapped[datetime | None]
    revoked_at: Mapped[datetime | None]
    maker_id: Mapped[UUID | None] = mapped_column(ForeignKey("people.id", ondelete="SET NULL"))
    """The person who made it, or who made the token that did, and so may know its secret."""


class SignIn(TeamOwned):
    """A browser's session, of a token or of a person, so that its cookie is not the token itself."""

    __tablename__ = "sign_ins"

    digest: Mapped[bytes] = mapped_column(primary_key=True)
    token_id: Mapped[UUID | None] = mapped_column(ForeignKey("tokens.id", ondelete="CASCADE"))
    person_id: Mapped[UUID | None] = mapped_column(ForeignKey("people.id", ondelete="CASCADE"))
    expires_at: Mapped[datetime]


class AuditEvent(TeamOwned):
    __tablename__ = "audit_events"
    __table_args__ = (Index(None, "team_id", "created_at", "id"),)

    id: Mapped[Id]
    created_at: Mapped[Now]
    actor: Mapped[str]
    token_id: Mapped[UUID | None]
    person_id: Mapped[UUID | None]
    action: Mapped[str]
    subject: Mapped[str]


class Dataset(TeamOwned):
    __tablename__ = "datasets"
    __table_args__ = (UniqueConstraint("team_id", "digest"), UniqueConstraint("team_id", "name"))

    id: Mapped[Id]
    name: Mapped[str | None]
    filename: Mapped[str]
    size: Mapped[int] = mapped_column(BigInteger)
    digest: Mapped[str]
    created_at: Mapped[Now]
    used_at: Mapped[Now]


class Chunk(TeamOwned):
    __tablename__ = "dataset_chunks"

    dataset_id: Mapped[UUID] = mapped_column(ForeignKey("datasets.id", ondelete="CASCADE"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes]


class Vector(TeamOwned):
    """A cached embedding. It goes with the dataset that first needed it."""

    __tablename__ = "vectors"
    __table_args__ = (UniqueConstraint("team_id", "engine", "key"),)
    __mapper_args__: ClassVar[dict[str, Any]] = {"primary_key": ["team_id", "engine", "key"]}  # type: ignore[misc]

    engine: Mapped[str]
    key: Mapped[bytes]
    dataset_id: Mapped[UUID] = mapped_column(ForeignKey("datasets.id", ondelete="CASCADE"), index=True)
    content: Mapped[bytes]


class MemoChunk(TeamOwned):
    """Part of a reference's word counts or overlap index, kept for its next run."""

    __tablename__ = "memo_chunks"

    dataset_id: Mapped[UUID] = mapped_column(ForeignKey("datasets.id", ondelete="CASCADE"), primary_key=True)
    maker: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes]


class Project(TeamOwned):
    __tablename__ = "projects"
    __table_args__ = (UniqueConstraint("team_id", "name"),)

    id: Mapped[Id]
    name: Mapped[str]
    baseline_id: Mapped[UUID | None] = mapped_column(ForeignKey("evaluations.id", ondelete="SET NULL", use_alter=True))
    created_at: Mapped[Now]


class QueuedWork:
    """Where the work of a job's owner stands."""

    status: Mapped[Status] = mapped_column(Text, default="queued")
    stage: Mapped[Stage] = mapped_column(Text, default="queued")
    progress: Mapped[float] = mapped_column(default=0.0)
    error: Mapped[str | None]
    created_at: Mapped[Now]
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]


class Evaluation(QueuedWork, TeamOwned):
    __tablename__ = "evaluations"
    __table_args__ = (
        UniqueConstraint("team_id", "idempotency_key"),
        Index(None, "team_id", "created_at", "id"),
        Index(None, "project_id", "created_at", "id"),
        Index(None, "project_id", "verdict", "created_at", "id"),
        Index(None, "project_id", "status", "created_at", "id"),
        Index(None, "project_id", "series", "score"),
        Index(None, "team_id", "score"),
        Index(None, "tags", postgresql_using="gin", postgresql_ops={"tags": "jsonb_path_ops"}),
        Index(None, "parameters", postgresql_using="gin", postgresql_ops={"parameters": "jsonb_path_ops"}),
    )

    id: Mapped[Id]
    project_id: Mapped[UUID] = mapped_column(ForeignKey("projects.id", ondelete="CASCADE"))
    run: Mapped[str]
    model: Mapped[str | None]
    tags: Mapped[dict[str, str]] = mapped_column(JSONB)
    parameters: Mapped[dict[str, Any]] = mapped_column(JSONB)
    options: Mapped[dict[str, Any]]
    sides: Mapped[dict[str, Any]]
    """Each part's file name and chosen columns, which outlive its dataset."""
    reference_id: Mapped[DatasetLink]
    synthetic_id: Mapped[DatasetLink]
    holdout_id: Mapped[DatasetLink]
    webhook: Mapped[str | None]
    idempotency_key: Mapped[str | None]
    request_digest: Mapped[bytes | None]

    verdict: Mapped[Verdict | None] = mapped_column(Text)
    score: Mapped[float | None]
    score_low: Mapped[float | None]
    score_high: Mapped[float | None]
    semantic: Mapped[float | None]
    structure: Mapped[float | None]
    findings: Mapped[list[Kind] | None] = mapped_column(ARRAY(Text))
    series: Mapped[str | None]
    utility: Mapped[float | None]
    coverage: Mapped[float | None]
    figures: Mapped[dict[str, Any] | None] = mapped_column(JSONB(none_as_null=True))
    """Those two in full, by name: each with its interval, its series and what real rows get."""

    project: Mapped[Project] = relationship(foreign_keys=[project_id], lazy="raise")
    statistics: Mapped[list[Statistic]] = relationship(lazy="raise", passive_deletes=True)


# A cursor cannot step over nulls, so what may be null sorts as a value below all others.
SORT_KEYS: dict[str, Any] = {
    "created_at": Evaluation.created_at,
    "run": Evaluation.run,
    "model": func.coalesce(Evaluation.model, literal_column("''")),
} | {
    name: func.coalesce(getattr(Evaluation, name), literal_column("'-1'::double precision"))
    for name in ("score", "semantic", "structure", "utility", "coverage")
}
for _name in SORT_KEYS.keys() - {"created_at"}:
    Index(f"ix_evaluations_by_{_name}", Evaluation.project_id, SORT_KEYS[_name], Evaluation.id)


class Statistic(TeamOwned):
    __tablename__ = "statistics"
    __table_args__ = tuple(Index(None, "team_id", name) for name in SyntheticStatistics.model_fields)

    evaluation_id: Mapped[EvaluationKey]
    side: Mapped[Side] = mapped_column(Text, primary_key=True)
    row_count: Mapped[int]
    column_count: Mapped[int]
    missing_values: Mapped[int]
    unique_values: Mapped[int]
    average_character_count: Mapped[float]
    average_word_count: Mapped[float]
    average_sentence_count: Mapped[float]
    average_words_per_sentence: Mapped[float]
    average_characters_per_word: Mapped[float]
    training_lines_duplicated: Mapped[int | None]


class Outcome(TeamOwned):
    """The bulky parts of a result, which lists never read. Only `evidence` holds text."""

    __tablename__ = "outcomes"

    evaluation_id: Mapped[EvaluationKey]
    result: Mapped[dict[str, Any]]
    charts: Mapped[list[Any]]
    replicates: Mapped[bytes]
    noise: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    """`Figure.noise` of utility and coverage, by name."""
    report: Mapped[bytes]
    evidence: Mapped[list[Any] | None] = mapped_column(JSON(none_as_null=True))
    recipe: Mapped[bytes] = mapped_column(index=True)
    """A digest of all that went into the result."""


class RowBlock(TeamOwned):
    """A few lines of a run's row table, compressed. Only `texts` holds text."""

    __tablename__ = "row_blocks"

    evaluation_id: Mapped[EvaluationKey]
    side: Mapped[Side] = mapped_column(Text, primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    figures: Mapped[bytes]
    texts: Mapped[bytes]


class RowBitmap(TeamOwned):
    """Which of a run's rows have one finding, topic or label."""

    __tablename__ = "row_bitmaps"

    evaluation_id: Mapped[EvaluationKey]
    side: Mapped[Side] = mapped_column(Text, primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    """The field and its value. This and the title are JSON, which can hold a NUL."""
    title: Mapped[str]
    row_count: Mapped[int]
    bits: Mapped[bytes]


class Subset(QueuedWork, TeamOwned):
    """A run's synthetic file, cleaned or selected from."""

    __tablename__ = "subsets"
    __table_args__ = (UniqueConstraint("team_id", "idempotency_key"), Index(None, "evaluation_id", "created_at", "id"))

    id: Mapped[Id]
    evaluation_id: Mapped[UUID] = mapped_column(ForeignKey("evaluations.id", ondelete="CASCADE"))
    count: Mapped[int | None]
    drop: Mapped[list[Kind]] = mapped_column(ARRAY(Text))
    filename: Mapped[str]
    idempotency_key: Mapped[str | None]

    size: Mapped[int | None] = mapped_column(BigInteger)
    rows_kept: Mapped[int | None]
    outcome: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True), deferred=True)
    scored_id: Mapped[UUID | None] = mapped_column(ForeignKey("evaluations.id", ondelete="SET NULL"), index=True)


class SubsetChunk(TeamOwned):
    __tablename__ = "subset_chunks"

    subset_id: Mapped[UUID] = mapped_column(ForeignKey("subsets.id", ondelete="CASCADE"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes]


class Job(TeamOwned):
    """Work that is not done yet: an evaluation's or a subset's own job, or one shard of its embedding."""

    __tablename__ = "jobs"
    __table_args__ = (
        Index(None, "team_id", "is_shard", "created_at", postgresql_where=text("state = 'queued'")),
        Index(None, "team_id", "lease_until", postgresql_where=text("state = 'running'")),
        CheckConstraint("num_nonnulls(evaluation_id, subset_id) = 1", name="ck_jobs_one_owner"),
    )

    id: Mapped[Id]
    evaluation_id: Mapped[UUID | None] = mapped_column(ForeignKey("evaluations.id", ondelete="CASCADE"), index=True)
    subset_id: Mapped[UUID | None] = mapped_column(ForeignKey("subsets.id", ondelete="CASCADE"), index=True)
    state: Mapped[str] = mapped_column(default="queued")
    """queued, running, or split while it waits for its shards."""
    attempt: Mapped[int] = mapped_column(default=0)
    failures: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[Now]
    due_at: Mapped[Now]
    lease_until: Mapped[datetime | None]
    shard_count: Mapped[int] = mapped_column(default=0)
    is_shard: Mapped[bool] = mapped_column(default=False)
    shard: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))


class Delivery(TeamOwned):
    """A webhook call that is still owed."""

    __tablename__ = "deliveries"

    evaluation_id: Mapped[EvaluationKey]
    tries: Mapped[int] = mapped_column(default=0)
    due_at: Mapped[Now]


class Worker(Base):
    __tablename__ = "workers"

    name: Mapped[str] = mapped_column(primary_key=True)
    seen_at: Mapped[Now]
    has_model: Mapped[bool] = mapped_column(default=False)


class Counter(Base):
    """Running totals for the metrics, kept here so that the API can report for workers on any machine."""

    __tablename__ = "counters"

    name: Mapped[str] = mapped_column(primary_key=True)
    label: Mapped[str] = mapped_column(primary_key=True)
    total: Mapped[float]
