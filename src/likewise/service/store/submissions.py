"""Accepting an evaluation."""

import hashlib
import io
import json
from uuid import UUID, uuid4

from sqlalchemy import func, select
from sqlalchemy.dialects.postgresql import insert

from likewise.errors import ConflictError, QuotaError
from likewise.schema.fields import plain_filename
from likewise.schema.options import column_list
from likewise.schema.requests import SideRequest, Submission
from likewise.service.store.database import TeamSession
from likewise.service.store.datasets import save_dataset, use_dataset
from likewise.service.store.models import Dataset, Evaluation, Job, Project
from likewise.service.webhooks import check_webhook_url
from likewise.settings import Settings

KEY_REUSED = "That Idempotency-Key was used for a different request; send a new key."


def submit(session: TeamSession, submission: Submission, idempotency_key: str | None, settings: Settings) -> UUID:
    # A team's submissions take turns, which makes the key, the quota and the order of dataset locks safe.
    session.take_turn()
    request_digest = None
    if idempotency_key:
        asked = submission.model_dump(exclude=submission.outside_digest())
        request_digest = hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).digest()
        if earlier := session.scalar(select(Evaluation).where(Evaluation.idempotency_key == idempotency_key)):
            if earlier.request_digest != request_digest:
                raise ConflictError(KEY_REUSED)
            return earlier.id
    if submission.webhook is not None:
        check_webhook_url(submission.webhook, settings)
    check_queue_quota(session, settings)

    requests = {"reference": submission.reference, "synthetic": submission.synthetic, "holdout": submission.holdout}
    evaluation = Evaluation(
        id=uuid4(),
        project_id=_ensure_project(session, submission.project),
        idempotency_key=idempotency_key,
        request_digest=request_digest,
        sides={},
        **submission.model_dump(include={"run", "model", "tags", "parameters", "options", "webhook"}),
    )
    for part, request in requests.items():
        if request is not None:
            dataset = _take_dataset(session, part, request, settings)
            setattr(evaluation, f"{part}_id", dataset.id)
            filename = plain_filename(request.filename or dataset.filename)
            columns = column_list(request.column) if request.dataset else []
            evaluation.sides[part] = {"filename": filename, "columns": columns}
    session.add(evaluation)
    session.flush()
    session.add(Job(evaluation_id=evaluation.id))
    return evaluation.id


def check_queue_quota(session: TeamSession, settings: Settings) -> None:
    waiting = session.scalars(select(func.count(Job.id)).where(Job.state == "queued", ~Job.is_shard)).one()
    if waiting >= settings.max_waiting_jobs:
        raise QuotaError(
            f"The team has {waiting:,} evaluations waiting, the most allowed; let some end, or cancel some."
        )


def _ensure_project(session: TeamSession, name: str) -> UUID:
    session.execute(insert(Project).values(team_id=session.caller.team_id, name=name).on_conflict_do_nothing())
    return session.scalars(select(Project.id).where(Project.name == name)).one()


def _take_dataset(session: TeamSession, part: str, request: SideRequest, settings: Settings) -> Dataset:
    if request.dataset is not None:
        return use_dataset(session, request.dataset)
    lines = "".join(json.dumps({"text": text}) + "\n" for text in request.texts or ())
    return save_dataset(session, f"{part}-texts.jsonl", io.BytesIO(lines.encode()), settings)
