"""Whether one run beats another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from likewise.arrays import Floats
from likewise.judging.differences import judge
from likewise.report.plots import Histogram
from likewise.schema.charts import Charts
from likewise.schema.findings import Finding
from likewise.schema.responses import Comparison, Evaluation, Overlay
from likewise.schema.result import Method, Result, Scores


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
