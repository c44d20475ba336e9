"""Cleaning or selecting from a run: accepting the job, keeping its file, and scoring that as a new run.

A subset goes with its run, and with any of the run's datasets.
"""

import tempfile
from typing import IO, BinaryIO, cast
from uuid import UUID, uuid4

from sqlalchemy import delete, insert, select

from likewise.errors import ConflictError, NotFoundError
from likewise.schema import subsets as schema
from likewise.schema.cleaned import Cleaned
from likewise.schema.fields import plain_filename
from likewise.schema.kinds import kinds_with_rows
from likewise.schema.requests import Paging, Submission
from likewise.schema.responses import Page
from likewise.schema.selected import Selected
from likewise.service.disks import require_room
from likewise.service.store import audit, jobs, row_names, submissions
from likewise.service.store.database import TeamSession
from likewise.service.store.datasets import blocks, require_quota, save_dataset, use_dataset
from likewise.service.store.evaluations import find_evaluation, find_succeeded, has_datasets
from likewise.service.store.models import Evaluation, Job, Subset, SubsetChunk
from likewise.service.store.paging import fetch_page
from likewise.settings import Settings


def submit(
    session: TeamSession,
    evaluation_id: UUID,
    request: schema.SubsetRequest,
    idempotency_key: str | None,
    settings: Settings,
) -> UUID:
    session.take_turn()
    evaluation = find_succeeded(session, evaluation_id)
    asked = {"evaluation_id": evaluation_id, "count": request.count, "drop": sorted(set(kinds_with_rows(request.drop)))}
    if idempotency_key and (earlier := session.scalar(select(Subset).filter_by(idempotency_key=idempotency_key))):
        if any(getattr(earlier, name) != value for name, value in asked.items()):
            raise ConflictError(submissions.KEY_REUSED)
        return earlier.id
    submissions.check_queue_quota(session, settings)
    _use_datasets(session, evaluation)
    prefix = f"best-{request.count}" if request.count else "cleaned"
    filename = plain_filename(f"{prefix}-{evaluation.sides['synthetic']['filename']}")
    subset = Subset(id=uuid4(), filename=filename, idempotency_key=idempotency_key, **asked)
    session.add(subset)
    session.flush()
    session.add(Job(subset_id=subset.id))
    return subset.id


def find_subset(session: TeamSession, subset_id: UUID, *, lock: bool = False) -> Subset:
    query = select(Subset).where(Subset.id == subset_id).execution_options(populate_existing=True)
    subset = session.scalar(query.with_for_update(key_share=True) if lock else query)
    if subset is None:
        raise NotFoundError(f"There is no subset {subset_id}; one goes with its run, or any of that run's datasets.")
    return subset


def describe(session: TeamSession, subset_id: UUID) -> schema.Subset:
    found = find_subset(session, subset_id)
    evaluation = find_evaluation(session, found.evaluation_id)
    subset = _summarise(found, evaluation)
    if (outcome := session.scalar(select(Subset.outcome).where(Subset.id == subset_id))) is None:
        return subset
    name, record = ("selected", Selected) if subset.count else ("cleaned", Cleaned)
    shown = row_names.replaced(outcome, row_names.hidden_names(session, evaluation))
    return subset.model_copy(update={name: record.model_validate(shown)})


def _summarise(subset: Subset, evaluation: Evaluation) -> schema.Subset:
    return schema.Subset.model_validate(subset).model_copy(
        update={"error": row_names.shown_error(evaluation, subset.error)}
    )


def list_subsets(session: TeamSession, evaluation_id: UUID, paging: Paging) -> Page[schema.Subset]:
    evaluation = find_evaluation(session, evaluation_id)
    of_run = select(Subset).where(Subset.evaluation_id == evaluation.id)
    found, cursor = fetch_page(session, of_run, (Subset.created_at, Subset.id), paging)
    return Page(items=[_summarise(subset, evaluation) for subset in found], next_cursor=cursor)


def cancel(session: TeamSession, subset_id: UUID) -> None:
    jobs.cancel(session, find_subset(session, subset_id, lock=True))


def delete_subset(session: TeamSession, subset_id: UUID) -> None:
    subset = find_subset(session, subset_id, lock=True)
    session.execute(delete(Subset).where(Subset.id == subset_id))
    audit.record(session, "subset.delete", f"{subset.filename} ({subset.id})")


def finish(
    session: TeamSession, claim: jobs.Claim, outcome: Cleaned | Selected, file: IO[bytes], settings: Settings
) -> None:
    subset, _ = jobs.hold(session, claim)
    assert isinstance(subset, Subset)
    size = file.seek(0, 2)
    require_quota(session, subset.filename, settings, size)
    for position, block in enumerate(blocks(file)):
        require_room(session.disk, len(block))
        chunk = {"team_id": subset.team_id, "subset_id": subset.id, "position": position, "content": block}
        session.execute(insert(SubsetChunk), chunk)
    # Set last, so that the row is updated once. A second update would lock the run, which its deletion may hold.
    subset.size, subset.outcome = size, outcome.model_dump(mode="json")
    subset.rows_kept = len(outcome.rows) if isinstance(outcome, Selected) else outcome.rows_kept
    jobs.end(session, subset, "succeeded")


def download(session: TeamSession, subset_id: UUID, file: IO[bytes]) -> Subset:
    subset = find_subset(session, subset_id)
    audit.record_seeing_text(session, "subset.download", f"{subset.filename} ({subset.id})")
    _copy_file(session, subset, file)
    return subset


def score(session: TeamSession, subset_id: UUID, settings: Settings) -> UUID:
    """Asked again, it gives the same run, unless that failed or was cancelled. The file becomes a dataset."""
    session.take_turn()
    source = find_evaluation(session, find_subset(session, subset_id).evaluation_id)
    # Datasets before the subset, in the order in which deleting one locks them.
    _use_datasets(session, source)
    subset = find_subset(session, subset_id, lock=True)
    if subset.scored_id and find_evaluation(session, subset.scored_id).status not in ("failed", "cancelled"):
        return subset.scored_id
    with tempfile.TemporaryFile() as file:
        _copy_file(session, subset, file)
        dataset = save_dataset(session, subset.filename, cast(BinaryIO, file), settings)
    sides = {
        part: {"dataset": str(getattr(source, f"{part}_id")), "column": side["columns"], "filename": side["filename"]}
        for part, side in source.sides.items()
    }
    sides["synthetic"] |= {"dataset": str(dataset.id), "filename": subset.filename}
    suffix = f", best {subset.count:,}" if subset.count else ", cleaned"
    submission = Submission.checked(
        project=source.project.name,
        run=source.run[: 200 - len(suffix)] + suffix,
        **{name: getattr(source, name) for name in ("model", "tags", "parameters", "options")},
        **sides,
    )
    subset.scored_id = submissions.submit(session, submission, None, settings)
    return subset.scored_id


def _use_datasets(session: TeamSession, evaluation: Evaluation) -> None:
    if not has_datasets(evaluation):
        raise ConflictError("A dataset of this run has been deleted; submit the files again as a new run.")
    for part in evaluation.sides:
        use_dataset(session, str(getattr(evaluation, f"{part}_id")))


def _copy_file(session: TeamSession, subset: Subset, file: IO[bytes]) -> None:
    if subset.status != "succeeded":
        raise ConflictError(f"Subset {subset.id} has no file, since its status is {subset.status}.")
    chunks = select(SubsetChunk.content).filter_by(subset_id=subset.id).order_by(SubsetChunk.position)
    file.writelines(session.scalars(chunks, execution_options={"yield_per": 4}))
