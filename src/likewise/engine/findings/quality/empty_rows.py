"""Rows that the generator left blank."""

import numpy as np

from likewise.arrays import Mask
from likewise.engine.findings.sides import NOTICEABLE_GAP, Comparison
from likewise.engine.findings.support.outcome import Outcome, clear, raised, unsure
from likewise.engine.findings.support.significance import is_significant
from likewise.readers.dataset import Dataset
from likewise.schema.findings import Finding
from likewise.schema.kinds import MOSTLY_EMPTY
from likewise.schema.wording import percent

MIN_GAP, MIN_RATIO = 0.005, 1.25
# A column that real rows leave empty less often than this is meant to be filled.
MIN_OPTIONAL_SHARE = 0.02
# Below this ratio, over a fifth of the rows that leave the column empty are as good as the real ones that do.
MAX_OPTIONAL_RATIO = 5


def check_empty_rows(comparison: Comparison) -> Outcome:
    flags = {side: missing_rows(side.corpus.dataset) for side in comparison.sides}
    share, expected, *_ = excess = comparison.excess(flags)
    is_lost = MOSTLY_EMPTY.applies_to(share) and not is_optional(
        comparison.reference.corpus.dataset, comparison.synthetic.corpus.dataset
    )
    rows = (np.flatnonzero(flags[comparison.synthetic]) + 1).tolist()
    if not is_lost and not excess.matters(MIN_GAP, MIN_RATIO):
        if excess.may_matter(MIN_GAP, MIN_RATIO) or excess.reaches(NOTICEABLE_GAP):
            return unsure("empty_rows", share, expected, rows)
        return clear("empty_rows", share, expected)
    blank_lines = comparison.synthetic.corpus.dataset.blank_lines
    cause = f" The file has one column, so its blank lines ({blank_lines:,}) count as rows." if blank_lines else ""
    return raised(
        Finding(
            kind="empty_rows",
            message=f"{percent(share)} of rows are empty, against {percent(expected)} of real rows.{cause}",
            share=share,
            expected_share=expected,
            rows=rows,
            advice="Retry failed or filtered requests, and check that no stop sequence matches the start of a reply.",
        )
    )


def is_optional(reference: Dataset, synthetic: Dataset) -> bool:
    """Whether real rows leave the column empty too, and not clearly less than a fifth as often."""
    real, ours = (each.missing_count / each.row_count for each in (reference, synthetic))
    counts = (synthetic.missing_count, synthetic.row_count, reference.missing_count, reference.row_count)
    return real >= MIN_OPTIONAL_SHARE and not (ours > MAX_OPTIONAL_RATIO * real and is_significant(*counts))


def missing_rows(dataset: Dataset) -> Mask:
    missing = np.ones(dataset.row_count, bool)
    missing[np.asarray(dataset.row_numbers) - 1] = False
    return missing
