"""Whether one run beats another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from likewise.arrays import Floats
from likewise.judging.differences import Sampled, judge
from likewise.judging.finding_changes import finding_changes
from likewise.report.plots import Histogram
from likewise.schema.charts import Charts
from likewise.schema.figures import Figure
from likewise.schema.responses import Comparison, Difference, Evaluation, Overlay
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
    text_sqs, semantic, structure = (
        judge(*(Sampled(getattr(run.result, name).score, run.replicates[:, index]) for run in (baseline, candidate)))
        for index, name in enumerate(Scores.model_fields)
    )
    changes = list(finding_changes(before, after))
    return Comparison(
        **runs,
        **dict(text_sqs),
        semantic_similarity=semantic,
        structure_similarity=structure,
        utility=_judge_figures(before.utility, after.utility),
        coverage=_judge_figures(before.coverage, after.coverage),
        findings=changes,
        appeared=[change.finding for change in changes if change.baseline.status != "raised"],
        went_away=[change.finding for change in changes if change.candidate.status == "clear"],
        distributions=list(_overlays(baseline, candidate)),
    )


def _judge_figures(before: Figure | None, after: Figure | None) -> Difference | None:
    if not (before and after and before.series == after.series):
        return None
    return judge(Sampled.from_noise(before.score, before.noise), Sampled.from_noise(after.score, after.noise))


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
