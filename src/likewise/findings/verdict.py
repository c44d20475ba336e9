"""Runs every check and sums up."""

from likewise.diagnosis import Diagnosis, Evidence
from likewise.findings.empty_rows import check_empty_rows
from likewise.scoring.sample import Sample


def diagnose(reference: Sample, synthetic: Sample, holdout: Sample | None, seed: int) -> Diagnosis:
    outcomes = [check_empty_rows((holdout or reference).corpus, synthetic.corpus)]
    findings = [outcome.finding for outcome in outcomes if outcome.finding]
    return Diagnosis(
        verdict="review" if findings else "pass",
        findings=findings,
        checks=[outcome.check for outcome in outcomes],
        measures=[],
        evidence=[Evidence(kind=o.check.kind, examples=list(o.examples)) for o in outcomes if o.examples],
    )
