"""Whether a run may ship."""

from likewise.judging.gate_summary import summarise
from likewise.schema.responses import Comparison, Evaluation, Gate
from likewise.schema.result import Result
from likewise.schema.wording import describe_gap


def apply_gate(evaluation: Evaluation, result: Result, min_score: float | None, comparison: Comparison | None) -> Gate:
    reasons = []
    score = result.synthetic_data_quality_score.score
    if result.verdict == "fail":
        kinds = ", ".join(dict.fromkeys(finding.kind for finding in result.findings))
        reasons.append(f"The verdict is fail, with these findings: {kinds}.")
    if min_score is not None and score < min_score:
        reasons.append(f"Text SQS is {score:g}, under the minimum of {min_score:g}.")
    if comparison and comparison.outcome == "worse":
        reasons.append(f"Text SQS is worse than the baseline's: {describe_gap(comparison)}.")
    # Passing here would let a changed reference switch the baseline check off unnoticed.
    if comparison and comparison.outcome == "not_comparable":
        reasons.append(f"The baseline cannot be used; choose or pin another. {comparison.reason}")
    markdown = summarise(evaluation, result, reasons, comparison)
    return Gate(passed=not reasons, reasons=reasons, evaluation=evaluation, comparison=comparison, markdown=markdown)
