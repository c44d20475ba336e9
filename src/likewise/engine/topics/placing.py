"""Builds the row table."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from likewise.engine.findings.labels import UNNAMED, nameable_labels
from likewise.engine.findings.privacy.audit import Audit
from likewise.engine.findings.privacy.evidence import example
from likewise.engine.findings.privacy.leaks import by_kind
from likewise.engine.findings.privacy.margins import nearest_cosines
from likewise.engine.findings.sides import MAX_COMPARED_ROWS
from likewise.engine.scoring.sample import Sample
from likewise.engine.text.counting import Counted
from likewise.engine.topics.survey import Survey
from likewise.schema.findings import SIDES, Finding, Kind, Side
from likewise.schema.row_table import Placement, RowTable, RowValues


def build_row_table(
    columns: Sequence[Counted],
    reference: Sample,
    synthetic: Sample,
    surveyed: Survey,
    findings: Sequence[Finding],
    audited: Audit,
) -> RowTable:
    """The samples are of the first column, by which rows are placed."""
    leaks = {leak.copy.row: leak for found in by_kind(audited.leaks).values() for leak in found}
    real_texts, our_texts = (
        [RowValues(column[side].dataset.row_numbers, column[side].dataset.texts) for column in columns]
        for side in SIDES
    )
    return RowTable(
        row_count=synthetic.corpus.dataset.row_count,
        findings=_kinds_by_row(findings, "synthetic"),
        labels=_labels(reference, synthetic),
        topic_names={topic.number: topic.name for topic in surveyed.topics},
        placements=_place(reference, synthetic, surveyed),
        sources={row: leak.source.row for row, leak in leaks.items()},
        texts=our_texts,
        reference_texts=real_texts,
        marked_leaks={row: partial(example, leak, audited.meaning.template) for row, leak in leaks.items()},
        reference_findings=_kinds_by_row(findings, "reference"),
    )


def _kinds_by_row(findings: Iterable[Finding], side: Side) -> dict[int, list[Kind]]:
    kinds = defaultdict[int, list[Kind]](list)
    for finding in findings:
        for row in finding.rows if finding.side == side else ():
            if finding.kind not in kinds[row]:
                kinds[row].append(finding.kind)
    return dict(kinds)


def _labels(reference: Sample, synthetic: Sample) -> RowValues:
    dataset = synthetic.corpus.dataset
    if dataset.labels is None:
        return RowValues([], [])
    shown = {None, *nameable_labels([reference.corpus, synthetic.corpus])}
    return RowValues(dataset.row_numbers, [label if label in shown else UNNAMED for label in dataset.labels])


def _place(reference: Sample, synthetic: Sample, surveyed: Survey) -> dict[int, Placement]:
    nearest, cosines = nearest_cosines(synthetic.embeddings, reference.embeddings)
    # A real row's nearest is itself.
    null = np.sort(nearest_cosines(reference.embeddings[:MAX_COMPARED_ROWS], reference.embeddings)[1][:, 1:].mean(1))
    typicality = np.searchsorted(null, cosines[:, :-1].mean(axis=1)) / len(null)
    topics = [None] * len(synthetic) if surveyed.row_topics is None else surveyed.row_topics.tolist()
    figures = (np.round(each, 3).tolist() for each in (cosines[:, 0].clip(-1, 1).astype(float), typicality))
    placements = map(Placement, topics, reference.row_numbers[nearest].tolist(), *figures, strict=True)
    return dict(zip(synthetic.row_numbers.tolist(), placements, strict=True))
