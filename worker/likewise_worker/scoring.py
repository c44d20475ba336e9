"""The work of a job: fetch the datasets, run the pipeline, save the outcome."""

import hashlib
import shutil
import tempfile
from contextlib import ExitStack
from functools import partial
from uuid import UUID

from sqlalchemy.orm import Session

from likewise.engine.code_digest import code_digest
from likewise.engine.embedding import Encoder, embed
from likewise.engine.evaluate import kept_encoder
from likewise.engine.pipeline import analyse
from likewise.readers import File
from likewise.readers.inputs import Pairing, Part, Selection, read_pairings
from likewise.schema.analysis import Analysis
from likewise.schema.options import Options
from likewise.schema.responses import DatasetInfo, Evaluation, SideInfo
from likewise.service.store import jobs
from likewise.service.store.counters import add_to_counters
from likewise.service.store.database import Caller
from likewise.service.store.datasets import CHUNK_BYTES, find_dataset
from likewise.service.store.evaluations import describe, find_evaluation
from likewise.service.store.outcomes import find_analysis, report_title, save_outcome
from likewise.service.store.stored_file import StoredFile
from likewise_worker.lease import Lease
from likewise_worker.memos import StoredMemo
from likewise_worker.shards import plan_shards
from likewise_worker.vectors import StoredVectors


def score_evaluation(lease: Lease) -> None:
    encoder = kept_encoder(lease.backend.settings)
    with lease.backend.database.transaction_for(_caller(lease)) as session:
        jobs.hold(session, lease.claim)
        evaluation = describe(find_evaluation(session, lease.claim.evaluation_id))
        recipe = _recipe(evaluation, encoder)
        earlier = find_analysis(session, recipe)
    analysis = earlier or _analyse_or_split(lease, evaluation, encoder)
    if analysis is None:
        return
    report = analysis.without_text().to_html(report_title(evaluation.project, evaluation.run))
    lease.on_stage("done", 1)

    def save(session: Session, claim: jobs.Claim) -> None:
        row, _ = jobs.hold(session, claim)
        save_outcome(session, row, analysis, report, recipe)
        jobs.end(session, row, "succeeded")
        add_to_counters(session, "stage_seconds", lease.stage_seconds)

    lease.write(save)


def embed_shard(lease: Lease) -> None:
    """Fills the team's cache, where the evaluation's own job will find the vectors."""
    shard = lease.claim.shard or {}
    encoder = kept_encoder(lease.backend.settings)
    embed(shard["texts"], encoder, _cache(lease, encoder, UUID(shard["dataset"])), partial(lease.on_stage, "embedding"))

    def finish(session: Session, claim: jobs.Claim) -> None:
        jobs.finish_shard(session, claim)
        add_to_counters(session, "stage_seconds", lease.stage_seconds)

    lease.write(finish)


def _recipe(evaluation: Evaluation, encoder: Encoder) -> bytes:
    asked = evaluation.model_dump(include={"reference", "synthetic", "holdout", "options"})
    return hashlib.sha256(ascii([asked, encoder.identity, code_digest()]).encode()).digest()


def _analyse_or_split(lease: Lease, evaluation: Evaluation, encoder: Encoder) -> Analysis | None:
    backend, sides = lease.backend, _sides(evaluation)
    dataset_ids = {part: side.dataset for part, side in sides.items() if side.dataset}
    # Checked again, so that an older worker refuses an option that it does not know, rather than ignore it.
    options = Options.checked(**dict(evaluation.options))
    pairings = _read(lease, sides, dataset_ids, options)

    if not lease.claim.was_split:
        shards = plan_shards(pairings, dataset_ids, options, backend.settings.shard_characters)
        if shards:
            lease.write(partial(jobs.split, shards=shards))
            backend.waker.wake(min(len(shards), 100))
            return None

    caches = {part: _cache(lease, encoder, dataset_id) for part, dataset_id in dataset_ids.items()}
    memo = StoredMemo(backend.database, _caller(lease), dataset_ids["reference"])
    return analyse(pairings, options, encoder, caches, lease.on_stage, memo)


def _sides(evaluation: Evaluation) -> dict[Part, SideInfo]:
    sides: dict[Part, SideInfo] = {"reference": evaluation.reference, "synthetic": evaluation.synthetic}
    if evaluation.holdout:
        sides["holdout"] = evaluation.holdout
    return sides


def _read(lease: Lease, sides: dict[Part, SideInfo], dataset_ids: dict[Part, UUID], options: Options) -> list[Pairing]:
    with ExitStack() as files:
        selections = {}
        for part, side in sides.items():
            # The file has no name, so no text stays on the disk if the worker is killed.
            stream = files.enter_context(tempfile.TemporaryFile())
            with lease.backend.database.transaction_for(_caller(lease)) as session:
                dataset = DatasetInfo.model_validate(find_dataset(session, str(dataset_ids[part])))
            shutil.copyfileobj(StoredFile(lease.backend.database, _caller(lease), dataset), stream, CHUNK_BYTES)
            selections[part] = Selection(File(side.filename, stream), side.columns)
        return read_pairings(selections, options, lease.backend.settings)


def _cache(lease: Lease, encoder: Encoder, dataset_id: UUID) -> StoredVectors:
    return StoredVectors(lease.backend.database, _caller(lease), encoder.identity.cache_key, dataset_id)


def _caller(lease: Lease) -> Caller:
    return Caller(lease.claim.team_id, "worker")
