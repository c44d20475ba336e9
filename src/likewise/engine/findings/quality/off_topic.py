"""Synthetic rows that are about something that the reference is not."""

import numpy as np

from likewise.engine.findings.sides import TOO_FEW_ROWS, Comparison
from likewise.engine.findings.support.excerpts import excerpt, row_numbers
from likewise.engine.findings.support.outcome import Outcome, clear, not_run, raised
from likewise.engine.findings.support.topics import describe, name_topics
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
    if not excess.matters(MIN_GAP, MIN_RATIO):
        return clear("off_topic", excess.share, excess.expected)
    far = ours < limit
    topics = name_topics(synthetic, far, comparison.reference, comparison.reference.corpus)
    finding = Finding(
        kind="off_topic",
        message=f"{percent(excess.share)} {synthetic.of_rows()} are unlike anything in the reference, "
        f"against {percent(excess.expected)} of real rows.{describe(synthetic, far, comparison.reference, topics)}",
        share=excess.share,
        expected_share=excess.expected,
        rows=row_numbers(synthetic.corpus, synthetic.indices[far]),
        advice="Name the domain in the prompt and show real examples, lower the temperature, and check that rows from "
        "another job or the model's own remarks were not mixed in.",
        phrases=topics,
    )
    furthest = synthetic.indices[np.argsort(ours, kind="stable")[: far.sum()]]
    examples = (Example(synthetic=excerpt(synthetic.corpus, index)) for index in furthest)
    return raised(finding, examples, explains={synthetic: synthetic.indices[ours < max(excesses)]})
