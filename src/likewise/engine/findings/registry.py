"""Runs every check and sums up."""

from collections.abc import Callable, Sequence
from typing import get_args

import numpy as np

from likewise.engine.findings.labels import compare_labels
from likewise.engine.findings.measures import measure
from likewise.engine.findings.privacy import check_privacy
from likewise.engine.findings.quality.distinguishable import check_distinguishable
from likewise.engine.findings.quality.empty_rows import FAILING_SHARE, check_empty_rows
from likewise.engine.findings.quality.language_shift import check_language_shift
from likewise.engine.findings.quality.loops import check_loops
from likewise.engine.findings.quality.missing_labels import check_missing_labels
from likewise.engine.findings.quality.missing_topics import check_missing_topics
from likewise.engine.findings.quality.off_topic import check_off_topic
from likewise.engine.findings.quality.repeated_rows import check_repeated_rows
from likewise.engine.findings.quality.stock_phrases import check_stock_phrases
from likewise.engine.findings.quality.truncated_rows import check_truncated_rows
from likewise.engine.findings.quality.variety import check_variety
from likewise.engine.findings.sides import Comparison, Rows
from likewise.engine.findings.support.outcome import Outcome
from likewise.engine.scoring.sample import Sample
from likewise.engine.text.corpus import Corpus
from likewise.schema.findings import PRIVACY_KINDS, Diagnosis, Evidence, Finding, Kind, Verdict

# From the most specific to the least: the rows that one finding explains are hidden from the checks after it.
QUALITY_CHECKS: Sequence[Callable[[Comparison], Outcome]] = (
    check_empty_rows,
    check_loops,
    check_repeated_rows,
    check_language_shift,
    check_truncated_rows,
    check_stock_phrases,
    check_off_topic,
    check_variety,
    check_missing_topics,
    check_missing_labels,
    check_distinguishable,
)


def diagnose(
    reference: Sample, synthetic: Sample, holdout: Sample | None, seed: int, other_columns: Sequence[Corpus] = ()
) -> Diagnosis:
    """`other_columns` are those of the reference. The evidence is always filled in, and is confidential."""
    whole = Comparison(
        Rows.of(reference, seed), Rows.of(synthetic, seed), Rows.of(holdout, seed) if holdout else None, seed
    )
    measures = measure(whole)
    outcomes = sorted(run_checks(whole, other_columns), key=_rank)
    findings = [outcome.finding for outcome in outcomes if outcome.finding]
    return Diagnosis(
        verdict=_verdict(findings),
        findings=findings,
        checks=sorted((outcome.check for outcome in outcomes), key=lambda check: get_args(Kind).index(check.kind)),
        measures=measures,
        labels=compare_labels(reference, synthetic, holdout),
        evidence=[Evidence(kind=each.check.kind, examples=list(each.examples)) for each in outcomes if each.examples],
    )


def run_checks(comparison: Comparison, other_columns: Sequence[Corpus] = ()) -> list[Outcome]:
    """One outcome for each kind. Where two checks share a kind, the first that finds something speaks for it."""
    synthetic, holdout = comparison.synthetic, comparison.holdout
    leaks = check_privacy(
        comparison.reference.corpus, synthetic.corpus, holdout.corpus if holdout else None, other_columns
    )
    outcomes = {outcome.check.kind: outcome for outcome in leaks}
    if leaked := [row for outcome in leaks if outcome.finding for row in outcome.finding.rows]:
        comparison = comparison.without({synthetic: np.isin(synthetic.corpus.dataset.row_numbers, leaked)})
    for check in QUALITY_CHECKS:
        outcome = check(comparison)
        earlier = outcomes.setdefault(outcome.check.kind, outcome)
        if outcome.finding and not earlier.finding:
            outcomes[outcome.check.kind] = outcome
        comparison = comparison.without(outcome.explains)
    return list(outcomes.values())


def _rank(outcome: Outcome) -> tuple[bool, float]:
    finding = outcome.finding
    return outcome.check.kind not in PRIVACY_KINDS, finding.expected_share - finding.share if finding else 0


def _verdict(findings: Sequence[Finding]) -> Verdict:
    if any(f.kind in PRIVACY_KINDS or (f.kind == "empty_rows" and f.share > FAILING_SHARE) for f in findings):
        return "fail"
    return "review" if findings else "pass"
