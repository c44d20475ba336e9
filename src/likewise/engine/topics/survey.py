"""The reference's topics with each side's share, and the gaps to fill."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from likewise.arrays import Integers, Mask
from likewise.engine.findings.labels import nameable_labels
from likewise.engine.findings.sides import Rows
from likewise.engine.scoring.sample import Sample
from likewise.engine.topics.clusters import cluster
from likewise.engine.topics.naming import Namer
from likewise.engine.topics.supply import Shares
from likewise.schema.topics import Gap, Topic


@dataclass(frozen=True)
class Survey:
    topics: list[Topic] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    """The largest first."""
    row_topics: Integers | None = None
    """The topic's number for each row of the synthetic sample."""


def survey(reference: Sample, synthetic: Sample, seed: int) -> Survey:
    real = Rows.of(reference, seed)
    namer = Namer(real)
    label_gaps = list(_label_gaps(real, synthetic, namer))
    clusters = cluster(real.embeddings, seed)
    if clusters is None:
        return Survey(gaps=_largest_first(label_gaps))
    ours = clusters.topics_of(synthetic.embeddings)
    shares = Shares(*(np.bincount(side, minlength=len(clusters)) for side in (clusters.real_topics, ours)))
    topics = [
        Topic(
            number=place + 1,
            phrases=namer.phrases(clusters.real_topics == place),
            supply=shares.supply(place),
            **_shares_of(shares, place),
        )
        for place in range(len(clusters))
    ]
    # A topic whose rows mostly have a thin label is already asked for, and one without a name cannot be.
    is_asked_for = _has_label(real, {gap.label for gap in label_gaps})
    lacking = shares.lacking(len(synthetic.corpus))
    topic_gaps = [
        Gap(label=None, topic=topic.number, phrases=topic.phrases, rows_lacking=rows, **_shares_of(shares, place))
        for place, (topic, rows) in enumerate(zip(topics, lacking.tolist(), strict=True))
        if rows and topic.phrases and is_asked_for[clusters.real_topics == place].mean() < 0.5
    ]
    return Survey(topics, _largest_first(label_gaps + topic_gaps), ours + 1)


def _label_gaps(real: Rows, synthetic: Sample, namer: Namer) -> Iterator[Gap]:
    sides = real.corpus, synthetic.corpus
    if any(side.dataset.labels is None for side in sides):
        return
    labels = nameable_labels(sides)
    counters = [Counter(side.dataset.labels or ()) for side in sides]
    counts = [[counter[label] for label in labels] for counter in counters]
    shares = Shares(*(np.array([*named, len(side) - sum(named)]) for named, side in zip(counts, sides, strict=True)))
    for place, (label, rows) in enumerate(zip(labels, shares.lacking(len(synthetic.corpus)).tolist(), strict=False)):
        if rows:
            phrases = namer.phrases(_has_label(real, {label}))
            yield Gap(label=label, topic=None, phrases=phrases, rows_lacking=rows, **_shares_of(shares, place))


def _has_label(real: Rows, wanted: set[str | None]) -> Mask:
    labels = real.corpus.dataset.labels
    return np.array([labels is not None and labels[index] in wanted for index in real.indices.tolist()])


def _shares_of(shares: Shares, group: int) -> dict[str, float]:
    return {"reference_share": round(shares.real[group], 4), "synthetic_share": round(shares.ours[group], 4)}


def _largest_first(gaps: list[Gap]) -> list[Gap]:
    return sorted(gaps, key=lambda gap: -gap.rows_lacking)
