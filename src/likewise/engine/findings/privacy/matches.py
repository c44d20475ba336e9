"""Texts of one side, each paired with the reference text that it overlaps."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from likewise.arrays import Floats, Integers, Mask


@dataclass(frozen=True)
class Matches:
    texts: Integers
    sources: Integers
    bits: Floats
    """How surprising the overlap would be between two rows written apart."""

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, chosen: Mask | Integers) -> "Matches":
        return Matches(self.texts[chosen], self.sources[chosen], self.bits[chosen])

    def reaching(self, min_bits: float) -> "Matches":
        return self[self.bits >= min_bits]

    def without(self, texts: Integers) -> "Matches":
        return self[~np.isin(self.texts, texts)]

    def strongest_of_each_text(self) -> "Matches":
        ordered = self[np.lexsort((self.sources, -self.bits, self.texts))]
        return ordered[np.diff(ordered.texts, prepend=-1) != 0]


def joined(parts: Iterable[Matches]) -> Matches:
    columns = zip(*((part.texts, part.sources, part.bits) for part in parts), strict=True)
    return Matches(*map(np.concatenate, columns))
