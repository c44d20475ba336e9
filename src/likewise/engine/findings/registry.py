"""Runs every check and sums up."""

from collections.abc import Callable, Sequence
from importlib import import_module

import numpy as np

from likewise.arrays import Mask
from likewise.engine.findings.coverage import measure_coverage
from likewise.engine.findings.labels import compare_labels
from likewise.engine.findings.measures import measure
from likewise.engine.findings.privacy.ngrams import MAX_HOLDERS
from likewise.engine.findings.quality.low_utility import judge_utility
from likewise.engine.findings.sides import Comparison, Rows
from likewise.engine.findings.support.exchanges import Prompts
from likewise.engine.findings.support.outcome import Outcome
from likewise.engine.findings.utility import train_and_test
from likewise.engine.scoring.sample import Sample
from likewise.schema.findings import Diagnosis, Evidence
from likewise.schema.kinds import KINDS, importance, verdict_of


def _declared_checks() -> list[Callable[[Comparison], Outcome | None]]:
    """A check gives None where it has nothing to look at, such as pairs in one column of plain text."""
    turns = sorted((turn, name) for declared in KINDS.values() for name, turn in declared.checks.items())
    return [getattr(import_module(f"{__package__}.quality.{name}"), f"check_{name}") for _, name in turns]


CHECKS = _declared_checks()


def diagnose(
    reference: Sample,
    synthetic: Sample,
    holdout: Sample | None,
    seed: int,
    leaks: Sequence[Outcome] = (),
    prompts: Prompts | None = None,
) -> Diagnosis:
    """`leaks` are the privacy audit's outcomes. The evidence is always filled in, and is confidential."""
    whole = Comparison(
        Rows.of(reference, seed), Rows.of(synthetic, seed), Rows.of(holdout, seed) if holdout else None, seed, prompts
    )
    measures = measure(whole)
    is_copy = _copies(whole, leaks)
    trial = train_and_test(reference, synthetic, holdout, ~is_copy)
    return sum_up([*run_checks(whole, leaks), judge_utility(whole, trial)]).model_copy(
        update={
            "measures": measures,
            "labels": compare_labels(reference, synthetic, trial.accuracies if trial else None),
            "utility": trial.figure if trial else None,
            "coverage": measure_coverage(whole.reference, whole.synthetic.without(is_copy)),
        }
    )


def _copies(comparison: Comparison, leaks: Sequence[Outcome]) -> Mask:
    """The synthetic rows that earn neither utility nor coverage, even if the reference is public.

    Against a public reference, a row that only seems reworded still counts: it may answer the same prompt.
    """
    corpus = comparison.synthetic.corpus
    rows = [row for each in leaks if each.finding or each.check.kind != "reworded_copies" for row in each.check.rows]
    real = np.concatenate([side.corpus.text_hashes for side in comparison.sides if side is not comparison.synthetic])
    known, holders = np.unique(real, return_counts=True)
    is_copy = np.isin(corpus.dataset.row_numbers, rows) | np.isin(corpus.text_hashes, known)
    # A reply that many real people give, such as "Yes", is nobody's record.
    return is_copy & ~np.isin(corpus.text_hashes, known[holders > MAX_HOLDERS])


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
        if (outcome := check(comparison)) is None:
            continue
        earlier = outcomes.setdefault(outcome.check.kind, outcome)
        if outcome.finding and not earlier.finding:
            outcomes[outcome.check.kind] = outcome
        comparison = comparison.without(outcome.explains)
    return list(outcomes.values())
