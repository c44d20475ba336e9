"""The milder form of `repeated_rows`: rows that differ in their words yet say much the same."""

import numpy as np

from likewise.arrays import Floats
from likewise.engine.findings.sides import MIN_COMPARED_ROWS, TOO_FEW_ROWS, Comparison, Excess, affinity
from likewise.engine.findings.support.excerpts import excerpt, row_numbers
from likewise.engine.findings.support.outcome import Outcome, clear, not_run, raised
from likewise.engine.findings.support.significance import is_significant
from likewise.schema.findings import Example, Finding
from likewise.schema.wording import percent

# The thresholds here were set on the corpora of `benchmarks/findings.py`.
# The null rate: a row is crowded when its affinity to its own side is above that of all but this share of real rows.
NATURAL_SHARE = 0.25
MIN_GAP = 0.25
# A design effect. Neighbours' affinities are correlated, so the test divides its counts by this.
ROWS_PER_INDEPENDENT_ROW = 4

# Smaller eigenvalues are float32 rounding error, and may be negative.
MIN_EIGENVALUE = 1e-7


def check_variety(comparison: Comparison) -> Outcome:
    if comparison.has_too_few_rows:
        return not_run("repeated_rows", TOO_FEW_ROWS)
    synthetic = comparison.synthetic
    real = comparison.real if len(comparison.real) >= MIN_COMPARED_ROWS else comparison.reference
    size = min(len(synthetic), len(real))
    ours, theirs = (affinity(side.similarities[:size, :size]) for side in (synthetic, real))
    limit = np.quantile(theirs, 1 - NATURAL_SHARE)
    crowded = ours > limit
    counts = (int(crowded.sum()), size, int((theirs > limit).sum()), size)
    significant = is_significant(*(count // ROWS_PER_INDEPENDENT_ROW for count in counts))
    excess = Excess(counts[0] / size, counts[2] / size, significant)
    if not excess.matters(MIN_GAP):
        return clear("repeated_rows", excess.share, excess.expected)
    ratio = vendi_score(synthetic.embeddings[:size]) / vendi_score(real.embeddings[:size])
    finding = Finding(
        kind="repeated_rows",
        message=f"The rows lack variety: among {size:,} sampled rows of each side, {percent(excess.share)} closely "
        f"resemble several others in meaning, against {percent(excess.expected)} of real rows. Their diversity (the "
        f"Vendi score) is {ratio:.2f} times the real text's.",
        share=excess.share,
        expected_share=excess.expected,
        rows=row_numbers(synthetic.corpus, synthetic.indices[:size][crowded]),
        advice="Give each request its own details, persona, length or real example to start from, and raise the "
        "temperature.",
    )
    most_crowded = int(ours.argmax())
    alike = [most_crowded, *np.argsort(-synthetic.similarities[most_crowded, :size], kind="stable")[:9]]
    return raised(finding, (Example(synthetic=excerpt(synthetic.corpus, index)) for index in synthetic.indices[alike]))


def vendi_score(embeddings: Floats) -> float:
    """The effective number of different rows (Friedman and Dieng, 2023)."""
    gram = embeddings @ embeddings.T if len(embeddings) < embeddings.shape[1] else embeddings.T @ embeddings
    weights = np.linalg.eigvalsh(gram / gram.trace())
    weights = weights[weights > MIN_EIGENVALUE]
    return float(np.exp(-(weights * np.log(weights)).sum()))
