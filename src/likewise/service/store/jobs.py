"""The life of a job: claimed under a lease, renewed, perhaps split into shards, and ended exactly once.

A job's owner is an evaluation or a subset, and its row exists until that ends. Each claim raises its attempt number,
and a worker may write only while that number is still the one it claimed. Whoever changes an owner's jobs locks the
owner first; only `claim` does not, and it waits for no job's lock.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any
from uuid import UUID

from sqlalchemy import (
    ARRAY,
    ColumnElement,
    Select,
    Uuid,
    any_,
    delete,
    func,
    insert,
    literal,
    select,
    true,
    union_all,
    update,
)
from sqlalchemy.orm import Session, aliased, defer

from likewise.errors import ConflictError
from likewise.schema.fields import UNPRINTABLE
from likewise.schema.progress import SPANS, Stage
from likewise.schema.requests import Status
from likewise.service.store.counters import add_to_counters
from likewise.service.store.models import Delivery, Evaluation, Job, Subset, Team

Owner = Evaluation | Subset

MAX_FAILURES = 5
MEMORY_REMEDY = "use a smaller sample size or fewer rows, or give the workers more memory"


class ClaimLostError(Exception):
    """The owner was cancelled or deleted, or the job went to another worker."""


@dataclass(frozen=True)
class Claim:
    job_id: UUID
    attempt: int
    team_id: UUID
    owner_type: type[Owner]
    owner_id: UUID
    was_split: bool
    shard: dict[str, Any] | None = field(repr=False)

    @classmethod
    def of(cls, job: Job, shard: dict[str, Any] | None = None) -> Claim:
        owner_id = job.subset_id or job.evaluation_id
        assert owner_id is not None
        owner_type = Subset if job.subset_id else Evaluation
        return cls(job.id, job.attempt, job.team_id, owner_type, owner_id, job.shard_count > 0, shard)

    @property
    def ids(self) -> dict[str, str]:
        """For the log."""
        return {f"{self.owner_type.__name__.lower()}_id": str(self.owner_id), "job_id": str(self.job_id)}


def claim(session: Session, lease: timedelta) -> Claim | None:
    """Serves the team with the fewest jobs running, then the one served longest ago; whole jobs go before shards."""
    running = aliased(Job)
    running_count = select(func.count()).where(running.team_id == Team.id, running.state == "running").scalar_subquery()
    waiting = _ready().where(Job.team_id == Team.id).limit(1).lateral()
    teams = select(Team.id).join(waiting, true()).order_by(running_count, Team.served_at.nulls_first())
    for team_id in session.scalars(teams).all():
        oldest = _ready().where(Job.team_id == team_id).order_by(Job.is_shard, Job.created_at).limit(1)
        if job := session.scalar(oldest.with_for_update(skip_locked=True)):
            job.state, job.attempt, job.lease_until = "running", job.attempt + 1, func.now() + lease
            session.execute(update(Team).where(Team.id == team_id).values(served_at=func.clock_timestamp()))
            return Claim.of(job, job.shard)
    return None


def has_ready_jobs(session: Session) -> bool:
    return bool(session.scalar(select(_ready().exists())))


def unfinished_among(session: Session, owner_ids: Collection[UUID]) -> set[UUID]:
    # One array each way, which costs less than a parameter and a row for each id.
    asked = any_(literal(list(owner_ids), ARRAY(Uuid)))
    owners: tuple[type[Owner], ...] = (Evaluation, Subset)
    found = union_all(*(select(each.id).where(each.id == asked, each.finished_at.is_(None)) for each in owners))
    return set(session.scalar(select(func.array_agg(found.subquery().c.id))) or ())


def hold(session: Session, claim: Claim) -> tuple[Owner, Job]:
    """The fence: locks the owner and the job for this transaction, if the claim still stands."""
    owner = session.get(claim.owner_type, claim.owner_id, with_for_update={"key_share": True})
    current = select(Job).where(Job.id == claim.job_id, Job.attempt == claim.attempt, Job.state == "running")
    job = session.scalar(current.options(defer(Job.shard)).with_for_update())
    if not isinstance(owner, Owner) or job is None:
        raise ClaimLostError
    return owner, job


def renew(session: Session, claim: Claim, lease: timedelta, stage: Stage, progress: float) -> None:
    owner, job = hold(session, claim)
    job.lease_until = func.clock_timestamp() + lease
    if owner.status == "queued":
        owner.status, owner.started_at = "running", func.clock_timestamp()
    if not job.is_shard and progress >= owner.progress:
        owner.stage, owner.progress = stage, round(progress, 4)


def split(session: Session, claim: Claim, shards: Sequence[dict[str, Any]]) -> None:
    owner, job = hold(session, claim)
    owner.stage, owner.progress = "embedding", SPANS["embedding"][0]
    job.state, job.shard_count = "split", len(shards)
    shared = {"team_id": job.team_id, "evaluation_id": job.evaluation_id, "subset_id": job.subset_id, "is_shard": True}
    session.execute(insert(Job), [shared | {"shard": shard} for shard in shards])


def finish_shard(session: Session, claim: Claim) -> None:
    """The last shard to finish puts the owner's own job back in the queue."""
    owner, shard = hold(session, claim)
    session.delete(shard)
    parent = session.scalars(select(Job).where(_of(owner), ~Job.is_shard)).one()
    left = session.scalars(select(func.count(Job.id)).where(_of(owner), Job.is_shard)).one()
    start, finish = SPANS["embedding"]
    owner.progress = round(finish - (finish - start) * left / parent.shard_count, 4)
    if not left:
        parent.state = "queued"


def retry(session: Session, claim: Claim, reason: str, *, wait: bool = True) -> None:
    """For a failure that may pass, or may not happen on another worker."""
    owner, job = hold(session, claim)
    job.state, job.failures = "queued", job.failures + 1
    job.due_at = func.now() + timedelta(seconds=2 ** (job.failures - 1) if wait else 0)
    add_to_counters(session, "job_failures", {"error" if wait else "lease_expired": 1})
    if job.failures >= MAX_FAILURES:
        end(session, owner, "failed", f"{reason.removesuffix('.')} (tried {MAX_FAILURES} times).")


def hand_back(session: Session, claim: Claim) -> None:
    """For a worker that is shutting down. It costs the job none of its tries."""
    _, job = hold(session, claim)
    job.state = "queued"


def expired_claims(session: Session, lease: timedelta) -> list[Claim]:
    """None for one lease after Postgres starts, since nobody could renew while it was away."""
    expired = select(Job).options(defer(Job.shard)).where(Job.state == "running", Job.lease_until < func.now())
    jobs = session.scalars(expired.where(func.pg_postmaster_start_time() < func.now() - lease))
    return list(map(Claim.of, jobs))


def recover(session: Session, claim: Claim) -> None:
    _, job = hold(session, claim)
    if job.lease_until and job.lease_until < session.scalars(select(func.now())).one():
        reason = f"The worker died or froze on this job, perhaps for lack of memory; {MEMORY_REMEDY}."
        retry(session, claim, reason, wait=False)


def cancel(session: Session, owner: Owner) -> None:
    """The caller holds the owner's lock."""
    if owner.finished_at is None:
        end(session, owner, "cancelled")
    elif owner.status != "cancelled":
        raise ConflictError(f"{type(owner).__name__} {owner.id} has already {owner.status}, so it cannot be cancelled.")


def end(session: Session, owner: Owner, status: Status, error: str | None = None) -> None:
    """The caller holds the owner's lock."""
    owner.status, owner.finished_at = status, func.clock_timestamp()
    owner.error = error and UNPRINTABLE.sub("\ufffd", error)
    if status == "succeeded":
        owner.stage, owner.progress = "done", 1.0
    session.execute(delete(Job).where(_of(owner)))
    if isinstance(owner, Evaluation) and owner.webhook:
        session.add(Delivery(team_id=owner.team_id, evaluation_id=owner.id))
    add_to_counters(session, owner.__tablename__, {status: 1})


def _of(owner: Owner) -> ColumnElement[bool]:
    return (Job.subset_id if isinstance(owner, Subset) else Job.evaluation_id) == owner.id


def _ready() -> Select[Job]:
    return select(Job).where(Job.state == "queued", Job.due_at <= func.now())
