"""Which groups of rows the synthetic file has too few or too many of, and how many it lacks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from likewise.arrays import Floats, Integers, Mask
from likewise.schema.topics import Supply

LEVEL = 0.01
FALSE_DISCOVERY_RATE = 0.2
MIN_RATIO = 1.5
"""Between the two sides' shares."""
MISSING_RATIO = 10


@dataclass(frozen=True)
class Shares:
    """Of the same groups, from each side's counts."""

    real_counts: Integers
    our_counts: Integers

    @cached_property
    def real(self) -> Floats:
        return self.real_counts / max(int(self.real_counts.sum()), 1)

    @cached_property
    def ours(self) -> Floats:
        return self.our_counts / max(int(self.our_counts.sum()), 1)

    @cached_property
    def _differs(self) -> Mask:
        """If the mix differs by a chi-squared test, then Fisher's test of each group, with Benjamini and Hochberg's."""
        from likewise.engine.scoring.libraries import chi2_contingency, false_discovery_control, hypergeom

        both = self.real_counts + self.our_counts
        if chi2_contingency([self.real_counts[both > 0], self.our_counts[both > 0]]).pvalue >= LEVEL:
            return np.zeros(len(both), bool)
        null = hypergeom(both.sum(), both, self.our_counts.sum())
        p_values = 2 * np.minimum(null.cdf(self.our_counts), null.sf(self.our_counts - 1))
        return np.asarray(false_discovery_control(p_values.clip(0, 1)) < FALSE_DISCOVERY_RATE)

    @cached_property
    def is_thin(self) -> Mask:
        return self._differs & (self.real >= MIN_RATIO * self.ours)

    def supply(self, group: int) -> Supply:
        if self.is_thin[group]:
            return "missing" if self.real[group] >= MISSING_RATIO * self.ours[group] else "thin"
        return "overdone" if self._differs[group] and self.ours[group] >= MIN_RATIO * self.real[group] else "even"

    def lacking(self, rows: int) -> Integers:
        """What a file of so many `rows` needs for its thin groups to reach their real shares. It at most doubles."""
        grown = self.ours[~self.is_thin].sum() / max(float(self.real[~self.is_thin].sum()), 1e-9)
        lacking = np.where(self.is_thin, self.real * max(float(grown), 1) - self.ours, 0)
        return np.asarray(np.ceil(rows * lacking / max(float(lacking.sum()), 1)), np.int64)
