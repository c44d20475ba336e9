"""Whether a difference between two scores is beyond sampling noise."""

import numpy as np

from likewise.arrays import Floats
from likewise.schema.responses import Difference

# Under 2.5%, because replicates hold the histograms' bins still, and so vary a little less than real samples do.
TAIL = 0.015


def judge(difference: float, replicate_gaps: Floats) -> Difference:
    """Rows that both runs scored get the same noise in both, so the gaps vary only by what the runs do not share."""
    tails = [TAIL, 1 - TAIL]
    centred = difference + np.quantile(replicate_gaps - np.median(replicate_gaps), tails)
    # Near 100 a small sample scores low by chance. Mirroring its replicates about the difference allows for that.
    mirrored = 2 * difference - np.quantile(replicate_gaps, tails)
    low, high = np.round(np.sort([*centred, *mirrored])[[0, -1]], 2)
    return Difference(
        difference=round(difference, 2),
        interval=(low, high),
        outcome="better" if low > 0 else "worse" if high < 0 else "too_close",
    )
