"""Synthetic rows that are about something that the reference is not."""

import numpy as np

from likewise.arrays import Floats, Mask
from likewise.engine.findings.sides import TOO_FEW_ROWS, Comparison, affinity
from likewise.engine.findings.support.excerpts import excerpt, row_numbers
from likewise.engine.findings.support.outcome import Outcome, clear, not_run, raised, unsure
from likewise.engine.findings.support.topics import MANNER_NOTE, apart_in_subject, mention, name_topics
from likewise.schema.findings import Example, Finding
from likewise.schema.wording import percent

# The thresholds here were set on the corpora of `benchmarks/findings.py`.
# Null rates, tried in order. A row is off topic when only this share of reference rows has so low an affinity.
TAILS = (0.01, 0.002, 0.03)
MIN_GAP, MIN_RATIO = 0.02, 2.5


def check_off_topic(comparison: Comparison) -> Outcome:
    if comparison.has_too_few_rows:
        return not_run("off_topic", TOO_FEW_ROWS)
    synthetic = comparison.synthetic
    affinities = comparison.affinities
    ours = affinities[synthetic]
    excesses = {
        limit: comparison.excess_in_sample({side: affinities[side] < limit for side in affinities}, len(TAILS))
        for limit in np.quantile(affinities[comparison.reference], TAILS, method="lower")
    }
    limit, excess = max(excesses.items(), key=lambda item: item[1].matters(MIN_GAP, MIN_RATIO))
    if not excess.may_matter(MIN_GAP, MIN_RATIO):
        return clear("off_topic", excess.share, excess.expected)

    def is_far(rows: Floats, real: Floats) -> Mask:
        cosines = real @ real.T
        np.fill_diagonal(cosines, -np.inf)
        return affinity(rows @ real.T) < np.quantile(affinity(cosines), max(TAILS), method="lower")

    far = apart_in_subject(synthetic, ours < limit, comparison.reference, is_far)
    excess, rows = excess._replace(share=float(far.sum() / synthetic.sampled)), synthetic.indices[far]
    if not excess.reaches(MIN_GAP, MIN_RATIO):
        return clear("off_topic", excess.share, excess.expected, note=MANNER_NOTE if excess.significant else None)
    if not excess.significant:
        return unsure("off_topic", excess.share, excess.expected, row_numbers(synthetic.corpus, rows))
    topics = name_topics(synthetic, far, comparison.reference, comparison.reference.corpus)
    finding = Finding(
        kind="off_topic",
        message=f"{percent(excess.share)} {synthetic.of_rows()} are on subjects that the reference lacks, "
        f"against {percent(excess.expected)} of real rows.{mention(topics)}",
        share=excess.share,
        expected_share=excess.expected,
        rows=row_numbers(synthetic.corpus, rows),
        advice="Name the domain in the prompt and show real examples, lower the temperature, and check that rows from "
        "another job or the model's own remarks were not mixed in.",
        phrases=topics,
    )
    furthest = rows[np.argsort(ours[far], kind="stable")]
    examples = (Example(synthetic=excerpt(synthetic.corpus, index)) for index in furthest)
    # Rows that are nearly as far go too, unless some were put down to manner, which a later check names.
    is_all_subject = far.sum() == (ours < limit).sum()
    return raised(finding, examples, {synthetic: synthetic.indices[ours < max(excesses)] if is_all_subject else rows})
