"""`missing_topics` by the user's own labels, which also finds topics that overlap too much for the embedding."""

from collections import Counter

import numpy as np

from likewise.engine.findings.labels import nameable_labels
from likewise.engine.findings.sides import Comparison
from likewise.engine.findings.support.excerpts import excerpt, row_numbers
from likewise.engine.findings.support.outcome import Outcome, clear, not_run, raised
from likewise.engine.findings.support.significance import is_significant
from likewise.engine.findings.support.topics import MAX_TOPICS, quote
from likewise.schema.findings import Example, Finding
from likewise.schema.wording import percent

# A label is missing when its share of the reference is this many times its share of the synthetic rows.
MIN_RATIO = 5
# The least share of the reference that the missing labels must cover together.
MIN_SHARE = 0.02


def check_missing_labels(comparison: Comparison) -> Outcome:
    reference, synthetic = comparison.reference.corpus, comparison.synthetic.corpus
    labels = reference.dataset.labels
    if labels is None or synthetic.dataset.labels is None:
        return not_run("missing_topics", "It needs a label column.")
    real_counts, our_counts = Counter(labels), Counter(synthetic.dataset.labels)
    names = nameable_labels([reference])
    missing = [
        label
        for label in names
        if real_counts[label] / len(reference) >= MIN_RATIO * our_counts[label] / len(synthetic)
        and is_significant(real_counts[label], len(reference), our_counts[label], len(synthetic), tries=len(names))
    ]
    lacking = np.fromiter(map(set(missing).__contains__, labels), bool)
    share = float(lacking.mean())
    if share < MIN_SHARE:
        return clear("missing_topics", share, 0)
    more = f" and {len(missing) - MAX_TOPICS:,} more" * (len(missing) > MAX_TOPICS)
    finding = Finding(
        kind="missing_topics",
        message=f"{percent(share)} of reference rows have a label that the synthetic rows lack or hardly have: "
        f"{quote(missing[:MAX_TOPICS])}{more}.",
        share=share,
        expected_share=0,
        rows=row_numbers(reference, lacking),
        side="reference",
        advice="Generate rows for each label in turn, in the reference's proportions, and spell the labels as it does.",
        phrases=missing[:MAX_TOPICS],
    )
    return raised(finding, (Example(reference=excerpt(reference, i)) for i in comparison.reference.among(lacking)))
