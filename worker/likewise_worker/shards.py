"""Cutting a large job's embedding into pieces that any worker can take."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from uuid import UUID

import numpy as np

from likewise.engine.scoring.sample import draw_rows
from likewise.engine.text.corpus import hash_texts
from likewise.readers.inputs import Pairing, Part
from likewise.schema.options import Options

MAX_ROW_COST = 2_000
"""In characters: about what four windows hold, and the model reads no more of a row."""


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
