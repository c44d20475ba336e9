"""How much nearer a text is to one reference text than to the others, which is what a paraphrase looks like."""

from dataclasses import dataclass

import numpy as np

from likewise.arrays import Floats, Integers
from likewise.engine.embedding.encoder import unit_length
from likewise.schema.progress import OnProgress, ignore_progress, portion

NEIGHBOURS = 4
COSINES_AT_ONCE = 2**24


@dataclass(frozen=True)
class Nearest:
    """For each text, its nearest reference text."""

    sources: Integers
    margins: Floats
    """Their cosine, less the mean cosine of each to its next neighbours (Artetxe and Schwenk, 2019)."""


def find_margins(
    reference: Floats, records: Integers, synthetic: Floats, on_progress: OnProgress
) -> tuple[Nearest, Nearest]:
    """First each reference text against those of other `records`, which is the null, and then each synthetic text."""
    centre = reference.mean(axis=0)
    reference = unit_length(reference - centre)
    middle = len(reference) / (len(reference) + len(synthetic))
    own_sources, own = nearest_cosines(reference, reference, portion(on_progress, 0, middle), records)
    sources, cosines = nearest_cosines(unit_length(synthetic - centre), reference, portion(on_progress, middle, 1))
    crowding, next_crowding = own[:, :-1].mean(axis=1), own[:, 1:].mean(axis=1)
    # A synthetic text is not among its source's neighbours, so a reference text must not be among its own source's.
    is_mutual = own_sources[own_sources] == np.arange(len(reference))
    source_crowding = np.where(is_mutual, next_crowding[own_sources], crowding[own_sources])
    return (
        Nearest(own_sources, own[:, 0] - (next_crowding + source_crowding) / 2),
        Nearest(sources, cosines[:, 0] - (cosines[:, 1:].mean(axis=1) + crowding[sources]) / 2),
    )


def nearest_cosines(
    vectors: Floats, others: Floats, on_progress: OnProgress = ignore_progress, records: Integers | None = None
) -> tuple[Integers, Floats]:
    """The nearest of `others` to each vector, and the cosines to it and to the next few.

    With their `records`, the two are the same vectors, and those of one record are not neighbours.
    """
    nearest = np.zeros((len(vectors), NEIGHBOURS + 1), np.int64)
    cosines = np.zeros(nearest.shape, np.float32)
    step = max(1, COSINES_AT_ONCE // len(others))
    for start in range(0, len(vectors), step):
        on_progress(start / len(vectors))
        block = vectors[start : start + step] @ others.T
        rows = np.arange(len(block))
        if records is not None:
            block[records[start : start + step, None] == records] = -1
        # A few passes of argmax are quicker than a partition.
        for rank in range(NEIGHBOURS + 1):
            nearest[start + rows, rank] = best = block.argmax(axis=1)
            cosines[start + rows, rank], block[rows, best] = block[rows, best], -1
    return nearest[:, 0], cosines
