"""Rows that the generator left blank."""

import numpy as np

from likewise.arrays import Mask
from likewise.engine.findings.sides import Comparison
from likewise.engine.findings.support.outcome import Outcome, clear, raised
from likewise.readers.dataset import Dataset
from likewise.schema.findings import Finding
from likewise.schema.kinds import MOSTLY_EMPTY
from likewise.schema.wording import percent


def check_empty_rows(comparison: Comparison) -> Outcome:
    flags = {side: _missing(side.corpus.dataset) for side in comparison.sides}
    share, expected, _ = excess = comparison.excess(flags)
    if not MOSTLY_EMPTY.applies_to(share) and not excess.matters(gap=0.005, ratio=1.25):
        return clear("empty_rows", share, expected)
    return raised(
        Finding(
            kind="empty_rows",
            message=f"{percent(share)} of rows are empty, against {percent(expected)} of real rows.",
            share=share,
            expected_share=expected,
            rows=(np.flatnonzero(flags[comparison.synthetic]) + 1).tolist(),
            advice="Retry failed or filtered requests, and check that no stop sequence matches the start of a reply.",
        )
    )


def _missing(dataset: Dataset) -> Mask:
    missing = np.ones(dataset.row_count, bool)
    missing[np.asarray(dataset.row_numbers) - 1] = False
    return missing
