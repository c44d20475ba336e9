"""How many rows each label gets."""

import numpy as np

from likewise.arrays import Integers


def even_shares(available: Integers, count: int) -> Integers:
    """As equal as the rows at hand allow. A classifier learns a rare label badly from the reference's own shares."""
    shares, left = np.zeros_like(available), min(count, int(available.sum()))
    for done, label in enumerate(np.argsort(available, kind="stable")):
        shares[label] = min(available[label], left // (len(available) - done))
        left -= shares[label]
    return shares
