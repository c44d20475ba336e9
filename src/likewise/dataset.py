"""One side of an evaluation, as the readers hand it over."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Dataset:
    """The usable rows of one text column: NFC, `\\n` line ends, trimmed, never empty, and encodable as UTF-8."""

    name: str
    column: str | None
    column_count: int
    row_count: int
    """Missing rows included."""
    texts: Sequence[str] = field(repr=False)
    row_numbers: Sequence[int] = field(repr=False)
    """Where each text stands in its file: the first row of data is 1, and missing rows keep their numbers."""
    labels: Sequence[str | None] | None = field(default=None, repr=False)

    @property
    def missing_count(self) -> int:
        return self.row_count - len(self.texts)
