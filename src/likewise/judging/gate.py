"""Whether a run may ship."""

from collections.abc import Iterator, Sequence

from likewise.judging.comparison import Run, compare
from likewise.judging.gate_summary import summarise
from likewise.schema.kinds import PRIVACY_KINDS
from likewise.schema.options import column_list
from likewise.schema.requests import GateRules
from likewise.schema.responses import Comparison, Decision, Gate
from likewise.schema.result import Result
from likewise.schema.wording import describe_gap

LEAKY_BASELINE = (
    "The baseline was skipped: it repeats parts of the reference, which flatters its score. "
    "Choose or pin a run that does not leak."
)


def gate(result: Result, *, min_score: float | None = None, fail_on: str | Sequence[str] = ()) -> Decision:
    """Decide whether a result may ship, with no service and so no baseline.

    It fails on the verdict `fail`, on a Text SQS under `min_score`, and on a finding of any kind in `fail_on`.
    """
    rules = GateRules.checked(min_score=min_score, fail_on=column_list(fail_on))
    return _decide(result.method.synthetic.name, result, rules, None, [])


def gate_against(run: Run, rules: GateRules, baseline: Run | None) -> Gate:
    comparison, notes = None, []
    if baseline and leaks(baseline.result.kinds_found):
        notes.append(LEAKY_BASELINE)
    elif baseline:
        comparison = compare(baseline, run)
        if not (comparison.reason or comparison.utility) and (baseline.result.utility or run.result.utility):
            notes.append(
                "Utility was not compared with the baseline's, since only one of the runs has it or their labels, "
                "holdouts or sample sizes differ."
            )
    return Gate(
        **dict(_decide(run.evaluation.run, run.result, rules, comparison, notes)),
        evaluation=run.evaluation.model_copy(update={"result": run.result}),
        comparison=comparison,
    )


def leaks(kinds: Sequence[str]) -> bool:
    return any(kind in PRIVACY_KINDS for kind in kinds)


def _decide(name: str, result: Result, rules: GateRules, comparison: Comparison | None, notes: list[str]) -> Decision:
    reasons = list(_reasons(result, rules, comparison))
    ran = {check.kind for check in result.all_checks if check.status != "not_run"}
    if unchecked := [kind for kind in dict.fromkeys(rules.fail_on) if kind not in ran]:
        notes = [*notes, f"These checks did not run, so they could not fail the gate: {', '.join(unchecked)}."]
    markdown = summarise(name, result, reasons, notes, comparison)
    return Decision(passed=not reasons, reasons=reasons, notes=notes, fail_on=rules.fail_on, markdown=markdown)


def _reasons(result: Result, rules: GateRules, comparison: Comparison | None) -> Iterator[str]:
    score = result.synthetic_data_quality_score.score
    if result.verdict == "fail":
        yield f"The verdict is fail, with these findings: {', '.join(result.kinds_found)}."
    if barred := [kind for kind in result.kinds_found if kind in rules.fail_on]:
        yield f"These findings were set to fail the gate: {', '.join(barred)}."
    if rules.min_score is not None and score < rules.min_score:
        yield f"Text SQS is {score:g}, under the minimum of {rules.min_score:g}."
    if comparison is None:
        return
    for title, gap in (("Text SQS", comparison), ("Utility", comparison.utility)):
        if gap and gap.outcome == "worse":
            yield f"{title} is worse than the baseline's: {describe_gap(gap)}."
    # Passing here would let a changed reference switch the baseline check off unnoticed.
    if comparison.outcome == "not_comparable":
        yield f"The baseline cannot be used; choose or pin another. {comparison.reason}"
