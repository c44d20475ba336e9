"""Rows whose text belongs to another label, by what the reference's rows show each label to mean."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from likewise.arrays import Mask
from likewise.engine.findings.labels import nameable_labels
from likewise.engine.findings.sides import MIN_RATIO, Comparison
from likewise.engine.findings.support.excerpts import excerpt, row_numbers
from likewise.engine.findings.support.label_noise import MIN_LABEL_ROWS, MIN_ROWS, Reading, Readings, read_labels
from likewise.engine.findings.support.outcome import Outcome, clear, not_run, raised
from likewise.engine.findings.support.significance import is_mean_higher, is_significant
from likewise.schema.findings import Example, Finding
from likewise.schema.wording import percent

# The thresholds here were set on the corpora of `benchmarks/findings.py`.
# The classifier's balanced accuracy on real rows must be this far along the way from chance to perfect.
MIN_SKILL = 0.2
# The test compares the sides' doubt at this randomness, which is fixed so that it favours neither.
TESTED_RANDOMNESS = 0.2
MIN_GAP = 0.03
# A row is listed when its label is more likely wrong than right.
SUSPECT = 0.5
# Two labels are confused when this share of one's rows read as the other, beyond real rows and random noise.
MIN_PAIR_GAP = 0.2
NAMED_PAIRS = 3
# Either fails the run. With two labels or a dominant one, labels drawn at random are right half of the time or more.
MOSTLY_WRONG, MOSTLY_RANDOM = 0.5, 0.75


class Confusion(NamedTuple):
    given: int
    read: int
    share: float
    """Of the rows that were given the first label, those that read as the second."""
    real_share: float


def check_wrong_labels(comparison: Comparison) -> Outcome:
    corpus = comparison.synthetic.corpus
    if corpus.dataset.labels is None:
        return not_run("wrong_labels", "It needs a label column.")
    reading = read_labels(comparison)
    if reading is None:
        return not_run(
            "wrong_labels",
            f"It needs two labels with {MIN_LABEL_ROWS} reference rows each, and {MIN_ROWS} rows a side that have such "
            "labels, are on topic and are explained by no other finding.",
        )
    ours, real = reading.synthetic, reading.real
    if _skill(real) < MIN_SKILL:
        return not_run("wrong_labels", "The reference's own labels can hardly be told from its text.")
    confusions = sorted(_confusions(reading), key=lambda each: -_is_confused(ours, [each]).sum())
    is_noisy = ours.wrong_share - real.wrong_share >= MIN_GAP and is_mean_higher(
        ours.doubt(TESTED_RANDOMNESS), real.doubt(TESTED_RANDOMNESS), real.weights
    )
    suspect, natural = (
        (side.doubt(ours.randomness) > SUSPECT) | _is_confused(side, confusions) for side in (ours, real)
    )
    share, expected = float(suspect.mean()), real.mean(natural)
    if not (is_noisy or confusions) or share <= expected:
        return clear("wrong_labels", share, expected)

    nameable = set(nameable_labels([comparison.reference.corpus, corpus]))
    names = [f"“{label}”" if label in nameable else "a label that is not shown" for label in reading.classes]
    is_random = is_noisy and ours.randomness > MOSTLY_RANDOM
    judged = "rows" if len(ours) == len(corpus) else f"{len(ours):,} rows checked"
    finding = Finding(
        kind="wrong_labels",
        message=f"{percent(share)} of {judged} read as another label than their own, against {percent(expected)} of "
        f"real rows.{_describe(confusions, names)}"
        + " The labels fit the text hardly better than if they were drawn at random."
        * (is_random and not confusions),
        share=share,
        expected_share=expected,
        severe=is_random or (is_noisy and ours.wrong_share > MOSTLY_WRONG),
        rows=row_numbers(corpus, ours.indices[suspect]),
        advice="Check that labels and rows were joined in the same order, and that each label has the reference's "
        "meaning. Define the labels in the prompt, with real examples; relabel or drop these rows.",
    )
    worst = np.flatnonzero(suspect)[np.argsort(ours.fit[suspect], kind="stable")]
    examples = (
        Example(
            synthetic=excerpt(corpus, ours.indices[place]),
            note=f"Has {names[ours.given[place]]}, and reads as {names[ours.read[place]]}.",
        )
        for place in worst
        if ours.given[place] != ours.read[place]
    )
    return raised(finding, examples)


def _skill(real: Readings) -> float:
    recalls = np.bincount(real.given, real.read == real.given) / np.bincount(real.given)
    return float((recalls.mean() - 1 / len(recalls)) / (1 - 1 / len(recalls)))


def _confusions(reading: Reading) -> Iterator[Confusion]:
    """Each label is tested against its commonest misreading: by itself, and with the reverse, as after a swap."""
    ours, size = reading.synthetic, len(reading.classes)
    tables = [
        np.bincount(side.given * size + side.read, minlength=size**2).reshape(size, size)
        for side in (ours, reading.real)
    ]
    our_shares, real_shares = (table / np.maximum(table.sum(axis=1, keepdims=True), 1) for table in tables)
    at_random = ours.randomness * tables[0].sum(axis=0) / len(ours) + (1 - ours.randomness) * real_shares
    gaps = np.where(our_shares >= MIN_RATIO * real_shares, our_shares - np.maximum(at_random, real_shares), 0)
    np.fill_diagonal(gaps, 0)
    for given in np.flatnonzero(gaps.max(axis=1) >= MIN_PAIR_GAP).tolist():
        read = int(gaps[given].argmax())
        for labels, misreadings in ([given], [read]), ([given, read], [read, given]):
            counts = [(int(table[labels, misreadings].sum()), int(table[labels].sum())) for table in tables]
            is_beyond_chance = is_significant(*counts[0], *counts[1], tries=2 * size)
            if gaps[labels, misreadings].min() >= MIN_PAIR_GAP and is_beyond_chance:
                yield Confusion(given, read, our_shares[given, read], real_shares[given, read])
                break


def _is_confused(side: Readings, confusions: Sequence[Confusion]) -> Mask:
    confused = np.zeros(len(side), bool)
    for each in confusions:
        confused |= (side.given == each.given) & (side.read == each.read)
    return confused


def _describe(confusions: Sequence[Confusion], names: Sequence[str]) -> str:
    listed = [
        f"{percent(each.share)} of rows with {names[each.given]} read as {names[each.read]} "
        f"(real: {percent(each.real_share)})"
        for each in confusions[:NAMED_PAIRS]
    ]
    if more := len(confusions[NAMED_PAIRS:]):
        listed.append(f"and {more:,} more")
    return f" Confused labels: {'; '.join(listed)}." if listed else ""
