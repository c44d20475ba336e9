"""Figures that are reported whether or not anything is found, each beside what real text gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Self, SupportsFloat

import numpy as np

from likewise.engine.findings.coverage import is_covered
from likewise.engine.findings.quality.off_topic import TAILS
from likewise.engine.findings.quality.variety import vendi_score
from likewise.engine.findings.sides import Comparison, Rows
from likewise.engine.findings.support.classifier import Contest
from likewise.schema.findings import Measure


@dataclass(frozen=True)
class Sides:
    """Without a holdout, one half of the reference stands in for real text and the other for the reference."""

    whole: Comparison
    anchor: Rows
    """What `real` is compared with."""
    real: Rows
    base: Rows
    """`anchor`, cut to the size of `rivals`."""
    rivals: Sequence[Rows]
    """Equally many synthetic and real rows, for measures that depend on the row count."""

    @classmethod
    def of(cls, comparison: Comparison) -> Self:
        anchor, real = comparison.reference, comparison.holdout
        if real is None:
            anchor, real = anchor.only(slice(0, None, 2)), anchor.only(slice(1, None, 2))
        sides = anchor, comparison.synthetic, real
        base, *rivals = (side.only(slice(min(map(len, sides)))) for side in sides)
        return cls(comparison, anchor, real, base, rivals)


Values = Sequence[SupportsFloat]
"""The synthetic side's value, then real text's."""
Formula = Callable[[Sides], Values]

_MEASURES: list[tuple[Formula, dict[str, str]]] = []


def measure(comparison: Comparison) -> list[Measure]:
    sides = Sides.of(comparison)
    measures = []
    for formula, description in _MEASURES:
        value, real_value = (round(float(each), 4) for each in formula(sides))
        measures.append(Measure(name=formula.__name__, value=value, real_value=real_value, **description))
    return measures


def _measure(title: str, unit: Literal["share", "number"], meaning: str) -> Callable[[Formula], Formula]:
    """Declares a measure, under its function's name. Results list them in the order of this file."""

    def declare(formula: Formula) -> Formula:
        _MEASURES.append((formula, {"title": title, "unit": unit, "meaning": meaning}))
        return formula

    return declare


@_measure(
    "Coverage at equal size",
    "share",
    "Reference rows with a synthetic row as near as their fifth-nearest real row, among equally many of each. "
    "Coverage itself takes all the sampled rows, so it differs.",
)
def coverage(sides: Sides) -> Values:
    return [is_covered(sides.base, side.embeddings, neighbours=5).mean() for side in sides.rivals]


@_measure("Off-topic share", "share", "Rows further from the reference than 99% of real rows are.")
def off_topic_share(sides: Sides) -> Values:
    whole = sides.whole
    far = np.quantile(whole.affinities[whole.reference], TAILS[0], method="lower")
    return [(whole.affinities[side] < far).mean() for side in (whole.synthetic, whole.real)]


@_measure("Diversity of meaning", "number", "The Vendi score, as a ratio to the reference's. Lower is narrower.")
def vendi_ratio(sides: Sides) -> Values:
    diversity = vendi_score(sides.base.embeddings)
    return [vendi_score(side.embeddings) / diversity for side in sides.rivals]


@_measure("Diversity of wording", "share", "Word pairs that are distinct, in equal amounts of text.")
def distinct_ngrams(sides: Sides) -> Values:
    pairs = [side.words.ngrams(2)[0] for side in sides.rivals]
    count = min(map(len, pairs))
    return [len(np.unique(each[:count])) / max(count, 1) for each in pairs]


@_measure("Classifier AUC", "number", "How well a classifier tells the sides apart: 0.5 is chance, 1 is always.")
def classifier_auc(sides: Sides) -> Values:
    return Contest(sides.whole.synthetic, sides.whole.reference).auc, Contest(sides.real, sides.anchor).auc


@_measure(
    "Closeness to the reference",
    "number",
    "The median cosine to the nearest sampled reference row. Above real text's, rows are more typical than real "
    "ones, answer the same prompts, or are copies.",
)
def closeness(sides: Sides) -> Values:
    whole = sides.whole
    return [np.median(whole.similarities[side].max(axis=1)) for side in (whole.synthetic, whole.real)]
