"""The sides as a quality check sees them: without the rows that earlier findings explain."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from likewise.arrays import Floats, Integers, Mask
from likewise.engine.findings.support.exchanges import Prompts
from likewise.engine.findings.support.significance import FALSE_ALARM_RATE, UNSURE_LEVEL, excess_p_value
from likewise.engine.findings.support.words import Words, words_of
from likewise.engine.scoring.sample import Sample, draw
from likewise.engine.text.corpus import Corpus

# Neighbours are found by comparing all pairs, so only this much of a larger sample is used.
MAX_COMPARED_ROWS = 2_000
MAX_COMPARED_WORDS = 1_000
# With fewer rows a side, the checks that compare samples are not run.
MIN_COMPARED_ROWS = 30
NEIGHBOURS = 5
# Unless a check says otherwise, a finding needs twice the null rate.
MIN_RATIO = 2
# Rows that are faulty by themselves, such as loops, are worth listing from this excess on, however few they are.
NOTICEABLE_GAP = 0.02
TOO_FEW_ROWS = f"It needs {MIN_COMPARED_ROWS} sampled rows a side that no other finding explains."


@dataclass(frozen=True, eq=False)
class Rows:
    """One side. Its length, and the arrays derived here, cover the sampled rows that are still kept."""

    sample: Sample
    kept: Mask
    """For every row of the corpus."""
    order: Integers
    """Every row of the corpus, in a random order that does not depend on the file's."""

    @classmethod
    def of(cls, sample: Sample, seed: int) -> Rows:
        return cls(sample, np.ones(len(sample.corpus), bool), draw(sample.corpus, None, seed, "findings"))

    def __len__(self) -> int:
        return len(self.indices)

    @property
    def corpus(self) -> Corpus:
        return self.sample.corpus

    @property
    def sampled(self) -> int:
        """The denominator of a share. It includes the rows set aside, so that a share describes the whole file."""
        return min(len(self.sample), MAX_COMPARED_ROWS)

    @cached_property
    def _places(self) -> Integers:
        return np.flatnonzero(self.kept[self.sample.indices[:MAX_COMPARED_ROWS]])

    @cached_property
    def indices(self) -> Integers:
        return self.sample.indices[self._places]

    @cached_property
    def embeddings(self) -> Floats:
        return self.sample.embeddings[self._places].astype(np.float32, copy=False)

    @cached_property
    def texts(self) -> list[str]:
        return [self.corpus.dataset.texts[index] for index in self.indices]

    @cached_property
    def words(self) -> Words:
        return words_of(self.corpus, self.indices, MAX_COMPARED_WORDS)

    @cached_property
    def similarities(self) -> Floats:
        """The cosine of each row to each other row."""
        cosines: Floats = self.embeddings @ self.embeddings.T
        np.fill_diagonal(cosines, -np.inf)
        return cosines

    @cached_property
    def classifier_scores(self) -> dict[Rows, Floats]:
        """Filled by `Contest`, by the other side. A measure and a check often ask for the same fit."""
        return {}

    def among(self, chosen: Mask) -> Integers:
        """The positions of the `chosen` rows of the corpus, in random order."""
        return self.order[chosen[self.order]]

    def without(self, chosen: Mask | Integers) -> Rows:
        kept = self.kept.copy()
        kept[chosen] = False
        return replace(self, kept=kept)

    def only(self, part: slice) -> Rows:
        return self.without(np.delete(self.indices, part))

    def of_rows(self) -> str:
        """The words that name a share's denominator in a message."""
        return "of rows" if self.sampled == len(self.corpus) else f"of {self.sampled:,} sampled rows"


Explained = Mapping[Rows, Mask | Integers]


class Excess(NamedTuple):
    """The share of synthetic rows flagged, beside the null rate: the share that real text shows by itself."""

    share: float
    expected: float
    significant: bool
    suggestive: bool = False
    """Whether it is significant at `UNSURE_LEVEL`, with no correction for the number of tests."""

    @property
    def gap(self) -> float:
        return self.share - self.expected

    def reaches(self, gap: float, ratio: float = MIN_RATIO) -> bool:
        """Whether the effect size is at least `gap` as a difference and `ratio` as a ratio."""
        return self.gap >= gap and self.share >= ratio * self.expected

    def matters(self, gap: float, ratio: float = MIN_RATIO) -> bool:
        return self.significant and self.reaches(gap, ratio)

    def may_matter(self, gap: float, ratio: float = MIN_RATIO) -> bool:
        return self.suggestive and self.reaches(gap, ratio)


@dataclass(frozen=True, eq=False)
class Comparison:
    reference: Rows
    synthetic: Rows
    holdout: Rows | None
    seed: int
    prompts: Prompts | None = None

    @property
    def real(self) -> Rows:
        """The side that gives the null rate."""
        return self.reference if self.holdout is None else self.holdout

    @property
    def sides(self) -> list[Rows]:
        return [side for side in (self.synthetic, self.reference, self.holdout) if side is not None]

    @property
    def has_too_few_rows(self) -> bool:
        return min(len(self.reference), len(self.synthetic)) < MIN_COMPARED_ROWS

    @cached_property
    def similarities(self) -> dict[Rows, Floats]:
        """The cosine of each side's rows to the reference's. A reference row is not compared with itself."""
        reference = self.reference
        return {
            side: side.similarities if side is reference else side.embeddings @ reference.embeddings.T
            for side in self.sides
        }

    @cached_property
    def affinities(self) -> dict[Rows, Floats]:
        return {side: affinity(cosines) for side, cosines in self.similarities.items()}

    def flag(self, test: Callable[[Rows], Mask]) -> dict[Rows, Mask]:
        """Apply `test` to every side, and flag only rows that are still kept."""
        return {side: test(side) & side.kept for side in self.sides}

    def excess(self, flags: Mapping[Rows, Mask], tries: float = 1) -> Excess:
        """The test pools the reference and the holdout, so that a small holdout does not cost it power."""
        ours, natural = flags[self.synthetic], flags[self.real]
        real = np.concatenate([flagged for side, flagged in flags.items() if side is not self.synthetic])
        p_value = excess_p_value(int(ours.sum()), len(ours), int(real.sum()), len(real))
        significant = p_value * tries < FALSE_ALARM_RATE
        return Excess(float(ours.mean()), float(natural.mean()), significant, p_value < UNSURE_LEVEL)

    def excess_in_sample(self, flags: Mapping[Rows, Mask], tries: float = 1) -> Excess:
        return self.excess({side: np.pad(flags[side], (0, side.sampled - len(side))) for side in flags}, tries)

    def without(self, explained: Explained) -> Comparison:
        if not explained:
            return self
        left = {side: side.without(explained[side]) if side in explained else side for side in self.sides}
        holdout = None if self.holdout is None else left[self.holdout]
        return replace(self, reference=left[self.reference], synthetic=left[self.synthetic], holdout=holdout)


def affinity(similarities: Floats) -> Floats:
    """Each row's mean cosine to its `NEIGHBOURS` nearest neighbours."""
    count = min(NEIGHBOURS, similarities.shape[1] - 1)
    nearest: Floats = np.partition(similarities, -count, axis=1)[:, -count:].mean(axis=1)
    return nearest.round(5)
