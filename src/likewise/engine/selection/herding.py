"""Kernel herding (Chen, Welling and Smola, 2010): each next row is like the real ones, and unlike those chosen."""

from collections.abc import Iterator

import numpy as np

from likewise.arrays import Integers
from likewise.engine.selection.kernel import Features

MAX_COMPARISONS = 2 * 10**7
"""Each choice reads every candidate. Past this many readings they are split into blocks, each with its share."""


def herd(candidates: Features, among: Integers, real: Features, count: int) -> Iterator[int]:
    """Yields `count` of the places in `among`, which is in random order."""
    blocks = min(count, -(-len(among) * count // MAX_COMPARISONS))
    for block in range(blocks):
        places, quota = among[block::blocks], len(range(block, count, blocks))
        rows = candidates[places]
        pull, crowding = rows.mean_likeness(real), np.zeros(len(rows))
        for chosen in range(quota):
            best = int(np.argmax(pull - crowding / (chosen + 1)))
            crowding += rows.likeness_to(best)
            pull[best] = -np.inf
            yield int(places[best])
