"""One evaluation: finding it, describing it, cancelling and deleting it."""

from uuid import UUID

from sqlalchemy import Select, delete, select
from sqlalchemy.orm import joinedload, selectinload

from likewise.errors import ConflictError, NotFoundError
from likewise.schema import responses
from likewise.schema.result import Result
from likewise.service.store import audit, jobs, row_names
from likewise.service.store.database import TeamSession
from likewise.service.store.models import Evaluation, Outcome, Project


def select_evaluations() -> Select[Evaluation]:
    """With all that `describe` reads."""
    return select(Evaluation).options(
        joinedload(Evaluation.project, innerjoin=True), selectinload(Evaluation.statistics)
    )


def find_evaluation(session: TeamSession, evaluation_id: UUID, *, lock: bool = False) -> Evaluation:
    query = select_evaluations().where(Evaluation.id == evaluation_id).execution_options(populate_existing=True)
    evaluation = session.scalar(query.with_for_update(of=Evaluation, key_share=True) if lock else query)
    if evaluation is None:
        raise NotFoundError(f"There is no evaluation {evaluation_id}; the history lists the team's ids.")
    return evaluation


def find_succeeded(session: TeamSession, evaluation_id: UUID) -> Evaluation:
    evaluation = find_evaluation(session, evaluation_id)
    if evaluation.status != "succeeded":
        raise ConflictError(f"Evaluation {evaluation_id} has no result, since its status is {evaluation.status}.")
    return evaluation


def is_unfinished(session: TeamSession, evaluation_id: UUID) -> bool:
    unfinished = select(Evaluation.id).where(Evaluation.id == evaluation_id, Evaluation.finished_at.is_(None))
    return session.scalar(unfinished) is not None


def has_datasets(evaluation: Evaluation) -> bool:
    return all(getattr(evaluation, f"{part}_id") for part in evaluation.sides)


def describe(evaluation: Evaluation, result: Result | None = None) -> responses.Evaluation:
    summary = None
    if evaluation.status == "succeeded":
        summary = {name: getattr(evaluation, name, None) for name in responses.Summary.model_fields} | {
            "interval": (evaluation.score_low, evaluation.score_high),
            "statistics": {row.side: row for row in evaluation.statistics},
            **(evaluation.figures or {}),
        }
    shown = row_names.shown_fields(evaluation)
    return responses.Evaluation.model_validate(
        {name: getattr(evaluation, name, None) for name in responses.Evaluation.model_fields}
        | shown
        | {part: side | {"dataset": getattr(evaluation, f"{part}_id")} for part, side in shown["sides"].items()}
        | {"project": evaluation.project.name, "summary": summary, "result": result}
    )


def describe_with_result(session: TeamSession, evaluation_id: UUID) -> responses.Evaluation:
    evaluation = find_evaluation(session, evaluation_id)
    return describe(evaluation, load_result(session, evaluation) if evaluation.status == "succeeded" else None)


def load_result(session: TeamSession, evaluation: Evaluation) -> Result:
    result = session.scalars(select(Outcome.result).where(Outcome.evaluation_id == evaluation.id)).one()
    return Result.model_validate(row_names.shown_result(evaluation, result))


def cancel(session: TeamSession, evaluation_id: UUID) -> None:
    jobs.cancel(session, find_evaluation(session, evaluation_id, lock=True))


def delete_evaluation(session: TeamSession, evaluation_id: UUID) -> bool:
    """Tells whether the project remains. It goes with its last run, so no submission may be adding one."""
    session.take_turn()
    evaluation = find_evaluation(session, evaluation_id, lock=True)
    require_unpinned(evaluation)
    session.execute(delete(Evaluation).where(Evaluation.id == evaluation.id))
    audit.record(session, "evaluation.delete", f"{evaluation.run} ({evaluation.id})")
    if not is_last_of_project(session, evaluation):
        return True
    session.execute(delete(Project).where(Project.id == evaluation.project_id))
    return False


def require_unpinned(evaluation: Evaluation) -> None:
    if evaluation.project.baseline_id == evaluation.id:
        raise ConflictError(f"Evaluation {evaluation.id} is its project's baseline; unpin it first.")


def is_last_of_project(session: TeamSession, evaluation: Evaluation) -> bool:
    others = select(Evaluation.id).where(Evaluation.project_id == evaluation.project_id, Evaluation.id != evaluation.id)
    return session.scalar(others.limit(1)) is None
