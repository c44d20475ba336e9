"""A cell that reproduces something distinctive from a reference record."""

from collections.abc import Iterable
from typing import NamedTuple

from likewise.engine.findings.privacy.cells import Cell
from likewise.schema.findings import Kind
from likewise.schema.kinds import PRIVACY_KINDS


class Leak(NamedTuple):
    kind: Kind
    copy: Cell
    source: Cell
    strength: float
    is_distinctive: bool = True
    """If not, one such match is chance, and only an excess of them leaks."""

    def rank(self) -> tuple[bool, int, float]:
        """The closest kind first, then the strongest."""
        return not self.is_distinctive, PRIVACY_KINDS.index(self.kind), -self.strength


def by_kind(leaks: Iterable[Leak]) -> dict[Kind, list[Leak]]:
    """Each row once, under the first kind that fits. The strongest come first."""
    firsts: dict[int, Leak] = {}
    for leak in sorted(leaks, key=Leak.rank):
        firsts.setdefault(leak.copy.row, leak)
    return {kind: [leak for leak in firsts.values() if leak.kind == kind] for kind in PRIVACY_KINDS}


def rows_of(leaks: Iterable[Leak]) -> list[int]:
    return sorted({leak.copy.row for leak in leaks})
