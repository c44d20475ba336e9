"""Saying what a deletion would take with it, before it is done."""

from uuid import UUID

from sqlalchemy import ColumnElement, func, select

from likewise.report.text import counted
from likewise.schema.deletion import Loss
from likewise.schema.wording import quoted_names
from likewise.service.store import datasets, evaluations
from likewise.service.store.database import TeamSession
from likewise.service.store.models import Dataset, Evaluation, Project, Subset


def dataset_loss(session: TeamSession, dataset_id: UUID) -> Loss:
    dataset = datasets.find_dataset(session, str(dataset_id))
    datasets.require_unneeded(session, dataset)
    consequences = ["Its text and its embeddings go for good.", *knock_on_effects(session, dataset)]
    return Loss(id=dataset.id, name=dataset.name or dataset.filename, consequences=consequences)


def knock_on_effects(session: TeamSession, dataset: Dataset) -> list[str]:
    effects = []
    pinned = select(Project.name).join(Evaluation, Evaluation.id == Project.baseline_id).order_by(Project.name)
    if projects := session.scalars(pinned.where(Evaluation.reference_id == dataset.id)).all():
        effects.append(
            f"It is the baseline's reference in the {quoted_names(projects, 'project')}. No new run can be compared "
            "with that baseline until the same text is uploaded again."
        )
    if runs := session.scalar(select(func.count(Evaluation.id)).where(datasets.uses(dataset.id))):
        effects.append(f"The rows behind the findings of {counted(runs, 'run')} go too. Scores and reports stay.")
    effects += _subset_effects(session, datasets.uses(dataset.id), dataset.id)
    if dataset.name:
        effects.append(f"Scripts that ask for “@{dataset.name}” will fail.")
    return effects


def evaluation_loss(session: TeamSession, evaluation_id: UUID) -> Loss:
    evaluation = evaluations.find_evaluation(session, evaluation_id)
    evaluations.require_unpinned(evaluation)
    consequences = ["It goes from the history for good. Its datasets stay."]
    if evaluation.finished_at is None:
        consequences.append("It has not ended, and is stopped.")
    elif evaluation.status == "succeeded":
        consequences.append("Its scores, its report and the rows behind its findings go with it.")
    consequences += _subset_effects(session, Evaluation.id == evaluation.id)
    if evaluations.is_last_of_project(session, evaluation):
        consequences.append(f"It is the last run of the project “{evaluation.project.name}”, which goes too.")
    return Loss(id=evaluation.id, name=evaluation.run, consequences=consequences)


def _subset_effects(session: TeamSession, runs: ColumnElement[bool], gone: UUID | None = None) -> list[str]:
    of_runs = Subset.evaluation_id.in_(select(Evaluation.id).where(runs))
    effects = []
    if files := session.scalar(
        select(func.count(Subset.id)).where(of_runs, Subset.status.not_in(("failed", "cancelled")))
    ):
        effects.append(f"{counted(files, 'cleaned or selected file')} will go too.")
    copies = select(Dataset.filename).join(Evaluation, Evaluation.synthetic_id == Dataset.id).where(Dataset.id != gone)
    scored = select(Subset.scored_id).where(of_runs)
    if names := session.scalars(copies.where(Evaluation.id.in_(scored)).distinct().order_by(Dataset.filename)).all():
        effects.append(f"What was scored as a new run stays, as the {quoted_names(names, 'dataset')}.")
    return effects
