"""Cutting a large job's embedding into pieces that any worker can take."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any
from uuid import UUID

import numpy as np
from sqlalchemy.orm import Session

from likewise.engine.embedding import embed
from likewise.engine.evaluate import kept_encoder
from likewise.engine.scoring.sample import draw_rows
from likewise.engine.text.corpus import hash_texts
from likewise.readers.inputs import Pairing, Part
from likewise.schema.options import Options
from likewise.service.store import jobs
from likewise.service.store.counters import add_to_counters
from likewise_worker.lease import Lease
from likewise_worker.sources import vector_cache

MAX_ROW_COST = 2_000
"""In characters: about what four windows hold, and the model reads no more of a row."""


def split_if_large(
    lease: Lease, pairings: Sequence[Pairing], dataset_ids: Mapping[Part, UUID], options: Options
) -> bool:
    """If so, the job runs again once its shards are done."""
    size = lease.backend.settings.shard_characters
    shards = [] if lease.claim.was_split else plan_shards(pairings, dataset_ids, options, size)
    if shards:
        lease.write(partial(jobs.split, shards=shards))
        lease.backend.waker.wake(min(len(shards), 100))
    return bool(shards)


def embed_shard(lease: Lease) -> None:
    """Fills the team's cache, where the owner's own job will find the vectors."""
    shard = lease.claim.shard or {}
    encoder = kept_encoder(lease.backend.settings)
    cache = vector_cache(lease, encoder, UUID(shard["dataset"]))
    embed(shard["texts"], encoder, cache, partial(lease.on_stage, "embedding"))

    def finish(session: Session, claim: jobs.Claim) -> None:
        jobs.finish_shard(session, claim)
        add_to_counters(session, "stage_seconds", lease.stage_seconds)

    lease.write(finish)


def plan_shards(
    pairings: Sequence[Pairing], dataset_ids: Mapping[Part, UUID], options: Options, shard_characters: int
) -> list[dict[str, Any]]:
    """None for a job that is no more than two shards' work."""
    samples = {
        part: list(dict.fromkeys(text for pairing in pairings for text in _sampled_texts(pairing, part, options)))
        for part in dataset_ids
    }
    costs = {part: np.minimum(list(map(len, texts)), MAX_ROW_COST) for part, texts in samples.items()}
    if sum(cost.sum() for cost in costs.values()) <= 2 * shard_characters:
        return []
    return [
        {"dataset": str(dataset_ids[part]), "texts": texts[rows[0] : rows[-1] + 1]}
        for part, texts in samples.items()
        for rows in np.array_split(
            np.arange(len(texts)), min(len(texts), -(-int(costs[part].sum()) // shard_characters))
        )
    ]


def _sampled_texts(pairing: Pairing, part: Part, options: Options) -> Iterator[str]:
    dataset = pairing[part]
    rows = draw_rows(hash_texts(dataset.texts), dataset.labels, options.row_limit, options.seed, part)
    return (dataset.texts[row] for row in rows)
