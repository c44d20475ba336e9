"""`low_utility`: a classifier learns clearly less from the synthetic rows than from as many real ones."""

from statistics import NormalDist

from likewise.engine.findings.labels import nameable_labels
from likewise.engine.findings.sides import Comparison
from likewise.engine.findings.support.outcome import Outcome, clear, not_run, raised
from likewise.engine.findings.support.significance import FALSE_ALARM_RATE
from likewise.engine.findings.support.topics import quote
from likewise.engine.findings.utility import MIN_TRAINING_ROWS, Trial
from likewise.schema.findings import Finding
from likewise.schema.result import format_score

# The least loss of macro-F1, overall or on a label that is named.
MIN_GAP = 0.05
MIN_STANDARD_ERRORS = NormalDist().inv_cdf(1 - FALSE_ALARM_RATE)
NAMED_LABELS = 3


def judge_utility(comparison: Comparison, trial: Trial | None) -> Outcome:
    """Its shares are the two classifiers' errors: 1 less their macro-F1."""
    if trial is None or trial.training_rows < MIN_TRAINING_ROWS:
        return not_run(
            "low_utility", f"It needs a label column, and {MIN_TRAINING_ROWS} labelled rows a side that are no copies."
        )
    error, real_error = 1 - trial.synthetic.macro_f1, 1 - trial.real.macro_f1
    standard_error = float((trial.synthetic.noise - trial.real.noise).std())
    if error - real_error < max(MIN_GAP, MIN_STANDARD_ERRORS * standard_error):
        return clear("low_utility", error, real_error)
    weakest = _weakest_labels(comparison, trial)
    finding = Finding(
        kind="low_utility",
        message=f"A classifier trained on these rows scores {format_score(trial.figure.score)} of 100 on real rows "
        f"(macro-F1), against {format_score(trial.figure.real_score)} for one trained on real rows."
        + (f" It loses most on the label{'s' * (len(weakest) > 1)} {quote(weakest)}." if weakest else ""),
        share=error,
        expected_share=real_error,
        rows=[],
        advice="Fix any other finding first. Then check that each label means what it does in the reference, and ask "
        "for more varied rows, with hard cases near the other labels.",
    )
    return raised(finding)


def _weakest_labels(comparison: Comparison, trial: Trial) -> list[str]:
    nameable = set(nameable_labels([comparison.reference.corpus]))
    losses = dict(zip(trial.classes, trial.real.f1_by_class - trial.synthetic.f1_by_class, strict=True))
    weak = [label for label, loss in losses.items() if loss >= MIN_GAP and label in nameable]
    return sorted(weak, key=lambda label: -losses[label])[: min(NAMED_LABELS, len(losses) // 2)]
