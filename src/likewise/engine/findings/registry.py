"""Runs every check and sums up."""

from collections.abc import Callable, Sequence
from importlib import import_module

import numpy as np

from likewise.engine.findings.labels import compare_labels
from likewise.engine.findings.measures import measure
from likewise.engine.findings.sides import Comparison, Rows
from likewise.engine.findings.support.outcome import Outcome
from likewise.engine.scoring.sample import Sample
from likewise.schema.findings import Diagnosis, Evidence
from likewise.schema.kinds import KINDS, importance, verdict_of


def _declared_checks() -> list[Callable[[Comparison], Outcome]]:
    turns = sorted((turn, name) for declared in KINDS.values() for name, turn in declared.checks.items())
    return [getattr(import_module(f"{__package__}.quality.{name}"), f"check_{name}") for _, name in turns]


CHECKS = _declared_checks()


def diagnose(
    reference: Sample, synthetic: Sample, holdout: Sample | None, seed: int, leaks: Sequence[Outcome] = ()
) -> Diagnosis:
    """`leaks` are the privacy audit's outcomes. The evidence is always filled in, and is confidential."""
    whole = Comparison(
        Rows.of(reference, seed), Rows.of(synthetic, seed), Rows.of(holdout, seed) if holdout else None, seed
    )
    measures = measure(whole)
    diagnosis = sum_up(run_checks(whole, leaks))
    return diagnosis.model_copy(update={"measures": measures, "labels": compare_labels(reference, synthetic, holdout)})


def sum_up(outcomes: Sequence[Outcome]) -> Diagnosis:
    findings = sorted((outcome.finding for outcome in outcomes if outcome.finding), key=importance)
    examples = {outcome.check.kind: list(outcome.examples) for outcome in outcomes}
    return Diagnosis(
        verdict=verdict_of(findings),
        findings=findings,
        checks=sorted((outcome.check for outcome in outcomes), key=lambda check: list(KINDS).index(check.kind)),
        measures=[],
        evidence=[Evidence(kind=each.kind, examples=examples[each.kind]) for each in findings if examples[each.kind]],
    )


def run_checks(comparison: Comparison, leaks: Sequence[Outcome] = ()) -> list[Outcome]:
    """One outcome for each kind. Where two checks share a kind, the first that finds something speaks for it."""
    synthetic = comparison.synthetic
    outcomes = {outcome.check.kind: outcome for outcome in leaks}
    if leaked := [row for outcome in leaks if outcome.finding for row in outcome.finding.rows]:
        comparison = comparison.without({synthetic: np.isin(synthetic.corpus.dataset.row_numbers, leaked)})
    for check in CHECKS:
        outcome = check(comparison)
        earlier = outcomes.setdefault(outcome.check.kind, outcome)
        if outcome.finding and not earlier.finding:
            outcomes[outcome.check.kind] = outcome
        comparison = comparison.without(outcome.explains)
    return list(outcomes.values())
