"""The work of an evaluation's job: run the pipeline, and save the outcome and the rows."""

import hashlib
from collections.abc import Iterator

from sqlalchemy.orm import Session

from likewise.engine.code_digest import code_digest
from likewise.engine.embedding import Encoder
from likewise.engine.evaluate import kept_encoder
from likewise.engine.pipeline import analyse
from likewise.schema.analysis import Analysis
from likewise.schema.responses import Evaluation
from likewise.schema.row_table import RowTable
from likewise.service.disks import require_room
from likewise.service.store import jobs, models
from likewise.service.store.counters import add_to_counters
from likewise.service.store.evaluations import describe, find_evaluation
from likewise.service.store.outcomes import find_analysis, report_title, save_outcome
from likewise.service.store.rows import Line, PackedRows, find_packed_rows, pack_rows, save_rows
from likewise_worker.lease import Lease
from likewise_worker.memos import StoredMemo
from likewise_worker.shards import split_if_large
from likewise_worker.sources import dataset_ids_of, options_of, read_sides, vector_cache


def score_evaluation(lease: Lease) -> None:
    encoder = kept_encoder(lease.backend.settings)
    with lease.transaction() as session:
        jobs.hold(session, lease.claim)
        evaluation = describe(find_evaluation(session, lease.claim.owner_id))
        recipe = _recipe(evaluation, encoder)
        rows = find_packed_rows(session, recipe)
        earlier = find_analysis(session, recipe) if rows else None
    analysis = earlier or _analyse_or_split(lease, evaluation, encoder)
    if analysis is None:
        return
    packed = pack_row_table(analysis.row_table) if analysis.row_table else rows
    assert packed is not None
    report = analysis.without_text().to_html(report_title(evaluation.project, evaluation.run))
    require_room(lease.backend.database.disk, packed.size)
    lease.on_stage("done", 1)

    def save(session: Session, claim: jobs.Claim) -> None:
        owner, _ = jobs.hold(session, claim)
        assert isinstance(owner, models.Evaluation)
        save_rows(session, owner, packed)
        save_outcome(session, owner, analysis, report, recipe)
        jobs.end(session, owner, "succeeded")
        add_to_counters(session, "stage_seconds", lease.stage_seconds)

    lease.write(save)


def pack_row_table(table: RowTable) -> PackedRows:
    def with_leaks() -> Iterator[Line]:
        for line in table:
            mark = table.marked_leaks.get(line["row"])
            yield line | {"leak": mark and mark().model_dump()}

    return pack_rows({"synthetic": with_leaks(), "reference": table.reference_lines()})


def _recipe(evaluation: Evaluation, encoder: Encoder) -> bytes:
    asked = evaluation.model_dump(include={"reference", "synthetic", "holdout", "options"})
    return hashlib.sha256(ascii([asked, encoder.identity, code_digest()]).encode()).digest()


def _analyse_or_split(lease: Lease, evaluation: Evaluation, encoder: Encoder) -> Analysis | None:
    options, dataset_ids = options_of(evaluation), dataset_ids_of(evaluation)
    pairings = read_sides(lease, evaluation, options)
    if split_if_large(lease, pairings, dataset_ids, options):
        return None
    caches = {part: vector_cache(lease, encoder, dataset_id) for part, dataset_id in dataset_ids.items()}
    memo = StoredMemo(lease.backend.database, lease.caller, dataset_ids["reference"])
    return analyse(pairings, options, encoder, caches, lease.on_stage, memo)
