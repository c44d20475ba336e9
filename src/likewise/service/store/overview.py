"""What the web pages look up beyond the API's own lists."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import select, true

from likewise.errors import NotFoundError
from likewise.schema import responses
from likewise.service.store.database import TeamSession
from likewise.service.store.evaluations import describe, select_evaluations
from likewise.service.store.models import Dataset, Evaluation, Job, Project

UNFINISHED_RUNS = 5
OFFERED_DATASETS = 100


def get_project(session: TeamSession, project_id: UUID) -> Project:
    project = session.get(Project, project_id)
    if project is None:
        raise NotFoundError(f"There is no project {project_id}.")
    return project


def latest_scored_runs(session: TeamSession, project_ids: Sequence[UUID]) -> dict[UUID, responses.Evaluation]:
    scored = select(Evaluation.id).where(Evaluation.project_id == Project.id, Evaluation.status == "succeeded")
    latest = scored.order_by(Evaluation.created_at.desc(), Evaluation.id.desc()).limit(1).scalar_subquery()
    ids = session.scalars(select(latest).select_from(Project).where(Project.id.in_(project_ids))).all()
    return {
        run.project_id: describe(run) for run in session.scalars(select_evaluations().where(Evaluation.id.in_(ids)))
    }


def latest_sound_run(session: TeamSession, project_id: UUID) -> UUID | None:
    """Not one that failed or was cancelled, which its files or options may have been the reason for."""
    sound = (Evaluation.project_id == project_id, Evaluation.status.not_in(("failed", "cancelled")))
    return session.scalar(select(Evaluation.id).where(*sound).order_by(Evaluation.created_at.desc()).limit(1))


def unfinished_runs(session: TeamSession, project_id: UUID | None = None) -> list[responses.Evaluation]:
    """The few that will end first. They are found through their jobs, since that table stays small."""
    in_project = Evaluation.project_id == project_id if project_id else true()
    query = select_evaluations().where(in_project, Evaluation.id.in_(select(Job.evaluation_id)))
    return list(map(describe, session.scalars(query.order_by(Evaluation.created_at).limit(UNFINISHED_RUNS))))


def offered_datasets(session: TeamSession) -> list[responses.DatasetInfo]:
    """Those with a name, then the most recently used."""
    query = select(Dataset).order_by(Dataset.name.nulls_last(), Dataset.used_at.desc()).limit(OFFERED_DATASETS)
    return list(map(responses.DatasetInfo.model_validate, session.scalars(query)))
