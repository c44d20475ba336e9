"""Whether one run beats another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from likewise.arrays import Floats
from likewise.charts import Charts
from likewise.diagnosis import Finding
from likewise.report.plots import Histogram
from likewise.resources import Comparison, Difference, Evaluation, Overlay, Standing
from likewise.result import Method, Result, Scores

# Under 2.5%, because replicates hold the histograms' bins still, and so vary a little less than real samples do.
TAIL = 0.015


@dataclass(frozen=True)
class Run:
    evaluation: Evaluation
    result: Result
    charts: Sequence[Charts]
    replicates: Floats


def basis_of(method: Method) -> dict[str, str]:
    """What two runs must share for their scores to mean the same."""
    return {
        "references": method.reference.digest,
        "embedding models": method.model_digest,
        "scoring versions": str(method.scoring_version),
    }


def compare(baseline: Run, candidate: Run) -> Comparison:
    before, after = baseline.result, candidate.result
    runs = {"baseline": baseline.evaluation, "candidate": candidate.evaluation}
    unlike = [name for name, value in basis_of(before.method).items() if basis_of(after.method)[name] != value]
    if unlike:
        reason = f"The two runs have different {' and '.join(unlike)}."
        return Comparison(**runs, difference=None, interval=None, outcome="not_comparable", reason=reason)
    gaps = candidate.replicates - baseline.replicates
    text_sqs, semantic, structure = (
        judge(getattr(after, name).score - getattr(before, name).score, gaps[:, index])
        for index, name in enumerate(Scores.model_fields)
    )
    return Comparison(
        **runs,
        **dict(text_sqs),
        semantic_similarity=semantic,
        structure_similarity=structure,
        appeared=_only_in(after, before),
        went_away=_only_in(before, after),
        distributions=list(_overlays(baseline, candidate)),
    )


def judge(difference: float, replicate_gaps: Floats) -> Difference:
    """Rows that both runs scored get the same noise in both, so the gaps vary only by what the runs do not share."""
    tails = [TAIL, 1 - TAIL]
    centred = difference + np.quantile(replicate_gaps - np.median(replicate_gaps), tails)
    # Near 100 a small sample scores low by chance. Mirroring its replicates about the difference allows for that.
    mirrored = 2 * difference - np.quantile(replicate_gaps, tails)
    low, high = np.round(np.sort([*centred, *mirrored])[[0, -1]], 2)
    return Difference(
        difference=round(difference, 2),
        interval=(low, high),
        outcome="better" if low > 0 else "worse" if high < 0 else "too_close",
    )


def rank(runs: Sequence[tuple[Evaluation, float, Floats]], first_place: int) -> list[Standing]:
    """Takes runs with their Text SQS and its replicates, best first. A run ties with the first of its group."""
    groups: list[list[tuple[Evaluation, float, Floats]]] = []
    for run in runs:
        _, score, replicates = run
        if groups and judge(score - groups[-1][0][1], replicates - groups[-1][0][2]).outcome == "too_close":
            groups[-1].append(run)
        else:
            groups.append([run])
    standings: list[Standing] = []
    for group in groups:
        place = first_place + len(standings)
        standings += [Standing(rank=place, tied=len(group) > 1, evaluation=evaluation) for evaluation, _, _ in group]
    return standings


def _only_in(result: Result, other: Result) -> list[Finding]:
    shared = {(finding.kind, finding.column) for finding in other.findings}
    return [finding for finding in result.findings if (finding.kind, finding.column) not in shared]


def _overlays(baseline: Run, candidate: Run) -> Iterator[Overlay]:
    # The runs may list their columns in different orders, so columns are matched by the reference's content.
    earlier = dict(zip(_column_digests(baseline.result), baseline.charts, strict=True))
    columns = candidate.result.columns or [candidate.result]
    for column, charts in zip(columns, candidate.charts, strict=True):
        name = next(iter(column.method.reference.columns), None) if len(columns) > 1 else None
        for before, after in zip(
            earlier[column.method.reference.digest].distributions, charts.distributions, strict=True
        ):
            bins = Histogram.of([after.reference, before.synthetic, after.synthetic])
            edges = np.linspace(bins.x.low, bins.x.high, len(bins.shares[0]) + 1).round(4).tolist()
            shares = np.round(bins.shares, 4).tolist()
            yield Overlay(
                feature=after.feature,
                column=name,
                edges=edges,
                reference=shares[0],
                baseline=shares[1],
                candidate=shares[2],
            )


def _column_digests(result: Result) -> list[str]:
    return [column.method.reference.digest for column in result.columns or [result]]
