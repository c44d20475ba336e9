"""From the rows that `clean` keeps to those that are selected, and what that gains."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from likewise.arrays import Floats, Integers, Mask
from likewise.engine.scoring.headline import point_scores
from likewise.engine.scoring.sample import Sample
from likewise.engine.selection.herding import herd
from likewise.engine.selection.kernel import features_of
from likewise.engine.selection.shares import even_shares
from likewise.schema.options import MIN_SAMPLE_SIZE
from likewise.schema.progress import OnProgress, ignore_progress
from likewise.schema.selected import Gain

JUDGING_SHARE = 0.25
"""Of the reference's rows, which are set aside to measure the gain."""
MIN_LABEL_ROWS = 3
"""A label with fewer real rows is matched to the whole reference."""
RANDOM_DRAWS = 5
MAX_JUDGED_ROWS = 5_000


@dataclass(frozen=True)
class Side:
    """Some rows of a file, as a sample of each scored column."""

    columns: Sequence[Sample]

    @property
    def rows(self) -> Integers:
        """Their numbers, in the samples' random order."""
        numbers = np.concatenate([column.row_numbers for column in self.columns])
        return numbers[np.sort(np.unique(numbers, return_index=True)[1])]

    def only(self, rows: Integers) -> Side:
        masks = (np.isin(column.row_numbers, rows) for column in self.columns)
        return Side([Sample(c.corpus, c.indices[m], c.embeddings[m]) for c, m in zip(self.columns, masks, strict=True)])

    def labels(self, rows: Integers) -> list[str | None]:
        known: dict[int, str | None] = {}
        for column in self.columns:
            known.update(zip(column.corpus.dataset.row_numbers, column.corpus.dataset.labels or (), strict=False))
        return list(map(known.get, rows.tolist()))


def set_aside(reference: Side) -> tuple[Side, Side | None]:
    """The rows to match, and those to judge by unless there are too few."""
    rows = reference.rows
    count = max(round(JUDGING_SHARE * len(rows)), MIN_SAMPLE_SIZE)
    matched = reference.only(rows[count:])
    if min(map(len, matched.columns)) < MIN_SAMPLE_SIZE:
        return reference, None
    return matched, reference.only(rows[:count])


def choose(
    real: Side, synthetic: Side, fit: Integers, count: int, on_progress: OnProgress = ignore_progress
) -> Integers:
    """The numbers of `count` of the `fit` rows, which are in random order, or of them all."""
    if count >= len(fit):
        return fit
    real_rows, our_rows = np.sort(real.rows), np.sort(synthetic.rows)
    targets, candidates = (
        features_of(s.columns, r, real.columns) for s, r in ((real, real_rows), (synthetic, our_rows))
    )
    places, chosen = np.searchsorted(our_rows, fit), list[int]()
    for ours, theirs, quota in _groups(synthetic.labels(fit), real.labels(real_rows), count):
        target = targets[theirs] if theirs.sum() >= MIN_LABEL_ROWS else targets
        for place in herd(candidates, places[ours], target, quota):
            on_progress(len(chosen) / count)
            chosen.append(place)
    return our_rows[chosen]


def _groups(ours: Sequence[str | None], real: Sequence[str | None], count: int) -> Iterator[tuple[Mask, Mask, int]]:
    """Each label's rows on the two sides, and how many to choose. Rows without a real label only fill what is left."""
    codes = {label: code for code, label in enumerate(sorted(set(filter(None, real)).intersection(ours)))}
    our_codes, real_codes = (np.array([codes.get(label or "", len(codes)) for label in side]) for side in (ours, real))
    shares = even_shares(np.bincount(our_codes, minlength=len(codes))[: len(codes)], count).tolist()
    for code, quota in enumerate(shares):
        yield our_codes == code, real_codes == code, quota
    yield our_codes == len(codes), np.ones(len(real), bool), count - sum(shares)


def measure_gain(judges: Side, synthetic: Side, chosen: Integers, fit: Integers, seed: int) -> Gain | None:
    """Against as many of the `fit` rows drawn at random. None if there are too few rows to score."""
    rng, size = np.random.default_rng(seed), min(len(chosen), MAX_JUDGED_ROWS)
    draws = [rng.choice(rows, size, replace=False) for rows in (chosen, *[fit] * RANDOM_DRAWS)]
    selected, *random = (_text_sqs(judges, synthetic.only(rows)) for rows in draws)
    if not all(map(len, (selected, *random))):
        return None
    return Gain(
        selected_score=round(float(selected.mean()), 2),
        random_score=round(float(np.mean([each.mean() for each in random])), 2),
        real_rows=len(judges.rows),
    )


def _text_sqs(real: Side, ours: Side) -> Floats:
    """Of each column that has enough rows."""
    pairs = (pair for pair in zip(real.columns, ours.columns, strict=True) if min(map(len, pair)) >= MIN_SAMPLE_SIZE)
    return np.array([point_scores(a.embeddings, a.structure, b.embeddings, b.structure)[0] for a, b in pairs])
