"""Figures that are reported whether or not anything is found, each beside what real text gives."""

from typing import Literal

import numpy as np

from likewise.engine.findings.quality.off_topic import TAILS
from likewise.engine.findings.quality.variety import vendi_score
from likewise.engine.findings.sides import Comparison, Rows
from likewise.engine.findings.support.classifier import Contest
from likewise.schema.findings import Measure

COVERAGE_NEIGHBOURS = 5


def measure(comparison: Comparison) -> list[Measure]:
    """Coverage and diversity depend on the row count, so they compare equally many rows. Without a holdout, one half
    of the reference stands in for real text and the other for the reference."""
    reference, synthetic, real = comparison.reference, comparison.synthetic, comparison.holdout
    anchor = reference
    if real is None:
        anchor, real = reference.only(slice(0, None, 2)), reference.only(slice(1, None, 2))
    size = min(len(anchor), len(synthetic), len(real))
    base, *rivals = (side.only(slice(size)) for side in (anchor, synthetic, real))
    whole = synthetic, comparison.real
    far = np.quantile(comparison.affinities[reference], TAILS[0], method="lower")
    diversity = vendi_score(base.embeddings)
    pairs = [side.words.ngrams(2)[0] for side in rivals]
    pair_count = min(map(len, pairs))
    values = {
        "coverage": [_coverage(base, side) for side in rivals],
        "off_topic_share": [(comparison.affinities[side] < far).mean() for side in whole],
        "vendi_ratio": [vendi_score(side.embeddings) / diversity for side in rivals],
        "distinct_ngrams": [len(np.unique(each[:pair_count])) / max(pair_count, 1) for each in pairs],
        "classifier_auc": [Contest(synthetic, reference).auc, Contest(real, anchor).auc],
        "closeness": [np.median(comparison.similarities[side].max(axis=1)) for side in whole],
    }
    return [
        Measure(
            name=name,
            title=title,
            meaning=meaning,
            unit=unit,
            value=round(float(values[name][0]), 4),
            real_value=round(float(values[name][1]), 4),
        )
        for name, title, unit, meaning in DESCRIPTIONS
    ]


def _coverage(reference: Rows, side: Rows) -> float:
    """After Naeem and others, 2020."""
    count = min(COVERAGE_NEIGHBOURS, len(reference) - 1)
    radii = np.partition(reference.similarities, -count, axis=1)[:, -count]
    return float(((reference.embeddings @ side.embeddings.T).max(axis=1) >= radii - 1e-5).mean())


DESCRIPTIONS: list[tuple[str, str, Literal["share", "number"], str]] = [
    ("coverage", "Coverage", "share", "Reference rows with a synthetic row as near as their fifth-nearest real row."),
    ("off_topic_share", "Off-topic share", "share", "Rows further from the reference than 99% of real rows are."),
    (
        "vendi_ratio",
        "Diversity of meaning",
        "number",
        "The Vendi score, as a ratio to the reference's. Lower is narrower.",
    ),
    ("distinct_ngrams", "Diversity of wording", "share", "Word pairs that are distinct, in equal amounts of text."),
    (
        "classifier_auc",
        "Classifier AUC",
        "number",
        "How well a classifier tells the sides apart: 0.5 is chance, 1 is always.",
    ),
    (
        "closeness",
        "Closeness to the reference",
        "number",
        "The median cosine to the nearest sampled reference row. Above real text's, rows are more typical than real "
        "ones, answer the same prompts, or are copies.",
    ),
]
