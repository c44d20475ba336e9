"""Reference content that the synthetic text has no counterpart for."""

import numpy as np

from likewise.arrays import Floats, Integers, Mask
from likewise.engine.findings.quality.variety import vendi_score
from likewise.engine.findings.sides import MIN_COMPARED_ROWS, TOO_FEW_ROWS, Comparison, Excess
from likewise.engine.findings.support.excerpts import excerpt, row_numbers
from likewise.engine.findings.support.outcome import Outcome, clear, not_run, raised
from likewise.engine.findings.support.significance import FALSE_ALARM_RATE
from likewise.engine.findings.support.topics import (
    MANNER_NOTE,
    apart_in_subject,
    centred,
    directions,
    mention,
    name_topics,
    topic_vectors,
)
from likewise.schema.findings import Example, Finding
from likewise.schema.wording import percent

# The thresholds here were set on the corpora of `benchmarks/findings.py`.
# k: m. A row is alone when at most m of its k nearest neighbours are from the other side. Each k suits a size of topic.
SCALES = {5: 0, 10: 1, 25: 6, 59: 19}
# The smallest p-value is then 0.001, which is below FALSE_ALARM_RATE.
PERMUTATIONS = 999
MIN_GAP = 0.015
# The scale reported has the largest share less this many times its null rate, which favours few false rows.
NULL_RATE_PENALTY = 3
# Under this ratio of the centred sides' Vendi scores, what the synthetic rows share is their subject, and not a manner.
# GPT-4's hotel reviews have about 0.8, and headline sets that are half repeats about 0.4.
COLLAPSED_DIVERSITY = 0.6


def check_missing_topics(comparison: Comparison) -> Outcome:
    """A nearest-neighbour permutation test. Its statistic is the sum, over the scales, of the z-scored share alone."""
    if comparison.has_too_few_rows:
        return not_run("missing_topics", TOO_FEW_ROWS)
    size = min(len(comparison.reference), len(comparison.synthetic))
    reference = comparison.reference.only(slice(size))
    synthetic = comparison.synthetic.only(slice(size))
    alone = _alone_by_scale(topic_vectors(reference, synthetic), PERMUTATIONS, comparison.seed)
    shares = alone.sum(axis=1) / size
    expected = shares[:, 1:].mean(axis=1)
    statistic = ((shares - expected[:, None]) / (shares[:, 1:].std(axis=1, keepdims=True) + 1 / size)).sum(axis=0)
    significant = bool((statistic >= statistic[0]).mean() <= FALSE_ALARM_RATE)
    if comparison.holdout is not None and len(comparison.holdout) >= MIN_COMPARED_ROWS:
        fewer = min(size, len(comparison.holdout))
        vectors = topic_vectors(*(side.only(slice(fewer)) for side in (reference, comparison.holdout)))
        expected = _alone_by_scale(vectors, 0, comparison.seed).sum(axis=(1, 2)) / fewer
    excesses = [
        Excess(share, null, significant) for share, null in zip(shares[:, 0].tolist(), expected.tolist(), strict=True)
    ]
    mattering = [scale for scale, excess in enumerate(excesses) if excess.matters(MIN_GAP)]
    if not mattering:
        return clear("missing_topics", excesses[1].share, excesses[1].expected)

    scale = max(mattering, key=lambda scale: excesses[scale].share - NULL_RATE_PENALTY * excesses[scale].expected)

    def is_alone(ours: Floats, theirs: Floats) -> Mask:
        return _alone_by_scale(np.vstack([ours, theirs]), 0, comparison.seed)[scale, :size, 0]

    missing = alone[scale, :size, 0]
    ours, real = (vendi_score(centred(side.embeddings)) for side in (synthetic, reference))
    if ours >= COLLAPSED_DIVERSITY * real:
        missing = apart_in_subject(reference, missing, synthetic, is_alone)
    excess = excesses[scale]._replace(share=float(missing.mean()))
    if not excess.matters(MIN_GAP):
        return clear("missing_topics", excess.share, excess.expected, note=MANNER_NOTE)
    topics = name_topics(reference, missing, comparison.synthetic, reference.corpus)
    rows = "reference rows" if size == len(reference.corpus) else f"{size:,} sampled reference rows"
    finding = Finding(
        kind="missing_topics",
        message=f"{percent(excess.share)} of {rows} are on subjects that the synthetic rows hardly touch, against "
        f"{percent(excess.expected)} for real text.{mention(topics)}",
        share=excess.share,
        expected_share=excess.expected,
        rows=row_numbers(reference.corpus, reference.indices[missing]),
        side="reference",
        advice="Prompt for what these rows cover, or seed the generator with rows drawn from the whole reference; "
        "check that no filter or label list leaves it out.",
        phrases=topics,
    )
    nearest = (reference.embeddings[missing] @ comparison.synthetic.embeddings.T).max(axis=1)
    loneliest = reference.indices[missing][np.argsort(nearest, kind="stable")]
    examples = (Example(reference=excerpt(reference.corpus, index)) for index in loneliest)
    return raised(finding, examples, explains={comparison.reference: reference.indices[missing]})


def _alone_by_scale(vectors: Floats, permutations: int, seed: int) -> Mask:
    """Which rows count as the reference's and are alone: (scales, rows, permutations).

    Permutation 0 is observed, and in it the first half of `vectors` is the reference's.
    """
    size = len(vectors) // 2
    rng = np.random.default_rng(seed)
    neighbours = _nearest(directions(vectors), rng)
    is_other = np.repeat(np.arange(2 * size)[:, None] >= size, permutations + 1, axis=1).astype(np.uint8)
    is_other[:, 1:] = rng.permuted(is_other[:, 1:], axis=0)
    # Where both sides answer the same prompts, a row has just one counterpart. So its nearest neighbour is enough.
    lacks_twin = (is_other | is_other[neighbours[:, 0]]) == 0
    others, alone = np.zeros_like(is_other), []
    for count, column in enumerate(neighbours.T, 1):
        others += is_other[column]
        if count in SCALES:
            alone.append((others <= SCALES[count]) & lacks_twin)
    return np.array(alone)


def _nearest(embeddings: Floats, rng: np.random.Generator) -> Integers:
    """Nearest first. Ties are broken at random, since breaking them by position would favour one side."""
    shuffle = rng.permutation(len(embeddings))
    distances = -embeddings @ embeddings[shuffle].T
    distances[shuffle, np.arange(len(shuffle))] = np.inf
    count = min(max(SCALES), len(embeddings) - 1)
    nearest = np.empty((len(embeddings), count), np.int64)
    # Row by row, because the whole matrix's partition would be a fresh 128 MB of indices.
    for row, to_others in enumerate(distances):
        nearest[row] = np.argpartition(to_others, count - 1)[:count]
    order = np.take_along_axis(distances, nearest, axis=1).argsort(axis=1)
    return shuffle[np.take_along_axis(nearest, order, axis=1)]
