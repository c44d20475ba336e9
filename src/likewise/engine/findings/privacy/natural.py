"""How much real rows overlap the reference by themselves."""

from dataclasses import dataclass

import numpy as np

from likewise.arrays import Floats
from likewise.engine.findings.privacy.overlap import Overlap
from likewise.schema.findings import PrivacyKind


@dataclass(frozen=True)
class Natural:
    own: Overlap
    holdout: Overlap | None = None

    def share(self, kind: PrivacyKind, min_bits: float = 0) -> float:
        return (self.holdout or self.own).share(kind, min_bits)

    @property
    def trials(self) -> float:
        """How many fresh rows the evidence is worth. Within the reference, each pair is met from both ends."""
        return self.own.side.count / 2 + (self.holdout.side.count if self.holdout else 0)

    def matches(self, kind: PrivacyKind, min_bits: float = 0) -> tuple[Floats, Floats]:
        """The bits of each match in those trials, and how many matches it counts for."""
        sides = [(self.own, self.own.side.copies / 2)]
        if self.holdout:
            sides.append((self.holdout, np.ones(len(self.holdout.side.keys))))
        parts = [(overlap.matches[kind].reaching(min_bits), weights) for overlap, weights in sides]
        return (
            np.concatenate([found.bits for found, _ in parts]),
            np.concatenate([weights[found.texts] for found, weights in parts]),
        )

    def count(self, kind: PrivacyKind, min_bits: Floats) -> Floats:
        return count_from(min_bits, *self.matches(kind))

    def rate(self, kind: PrivacyKind, min_bits: Floats) -> Floats:
        """Matches for each fresh text. A holdout may show more than a reference that was rid of its repeats."""
        pooled = self.count(kind, min_bits) / self.trials
        if self.holdout is None:
            return pooled
        return pooled.clip(count_from(min_bits, self.holdout.matches[kind].bits) / self.holdout.side.count)


def count_from(thresholds: Floats, bits: Floats, weights: Floats | None = None) -> Floats:
    """How many of `bits` reach each of the ascending `thresholds`."""
    counts = np.bincount(np.searchsorted(thresholds, bits, "right"), weights, len(thresholds) + 1)
    return np.cumsum(counts[:0:-1], dtype=np.float64)[::-1]
