"""The work of a subset's job: clean or select, and save the file."""

import tempfile
from collections.abc import Collection

from likewise.engine.cleaning import screen, summarise
from likewise.engine.evaluate import kept_encoder
from likewise.engine.selection.selecting import select_rows
from likewise.readers import Hints
from likewise.readers.writing import stream_without
from likewise.schema.cleaned import Cleaned
from likewise.schema.findings import SIDES
from likewise.schema.kinds import kinds_with_rows
from likewise.schema.progress import Tracker
from likewise.schema.selected import Selected
from likewise.service.store import jobs, subsets
from likewise.service.store.counters import add_to_counters
from likewise.service.store.database import TeamSession
from likewise.service.store.evaluations import describe, find_evaluation
from likewise_worker.lease import Lease
from likewise_worker.shards import split_if_large
from likewise_worker.sources import dataset_ids_of, fetched, options_of, read_sides, vector_cache


def make_subset(lease: Lease) -> None:
    settings = lease.backend.settings
    encoder = kept_encoder(settings)
    with lease.transaction() as session:
        jobs.hold(session, lease.claim)
        asked = subsets.describe(session, lease.claim.owner_id)
        evaluation = describe(find_evaluation(session, asked.evaluation_id))
    options, dataset_ids = options_of(evaluation), dataset_ids_of(evaluation)
    pairings = read_sides(lease, evaluation, options)
    # Every row is embedded, and none of the holdout's.
    every_row = options.model_copy(update={"sample_size": "all"})
    if split_if_large(lease, pairings, {side: dataset_ids[side] for side in SIDES}, every_row):
        return

    caches = {part: vector_cache(lease, encoder, dataset_id) for part, dataset_id in dataset_ids.items()}
    screening = screen(pairings, kinds_with_rows(asked.drop), options, encoder, caches, lease.on_stage)
    outcome: Cleaned | Selected
    left_out: Collection[int]
    if asked.count:
        outcome = select_rows(screening, asked.count, Tracker(lease.on_stage).step("checking"))
        left_out = outcome.rows_left_out()
    else:
        outcome, left_out = summarise(screening.audited, screening.reasons), screening.reasons.keys()

    with fetched(lease, evaluation.synthetic) as source, tempfile.TemporaryFile() as file:
        stream_without(source, file, left_out, settings, Hints.of(options))
        lease.on_stage("done", 1)

        def save(session: TeamSession, claim: jobs.Claim) -> None:
            subsets.finish(session, claim, outcome, file, settings)
            add_to_counters(session, "stage_seconds", lease.stage_seconds)

        lease.write(save)
