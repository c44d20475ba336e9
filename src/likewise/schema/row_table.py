"""One line for each synthetic row: its findings, its topic, and the reference row nearest to it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from likewise.schema.findings import Example, Kind
from likewise.schema.tables import save_table

if TYPE_CHECKING:
    import pandas

COLUMNS = {
    "row": int,
    "findings": list,
    "label": str,
    "sampled": bool,
    "topic": int,
    "topic_name": str,
    "nearest_reference_row": int,
    "closeness": float,
    "typicality": float,
    "leaked_reference_row": int,
}
TEXT_COLUMNS = {"text": str, "reference_text": str}


class Placement(NamedTuple):
    """Where a sampled row stands among the sampled reference rows."""

    topic: int | None
    nearest_reference_row: int
    closeness: float
    """The cosine of the two."""
    typicality: float
    """The share of real rows that lie further from their real neighbours than this row does."""


class RowValues(NamedTuple):
    rows: Sequence[int]
    values: Sequence[str | None]


@dataclass(frozen=True, repr=False)
class RowTable:
    row_count: int
    findings: Mapping[int, list[Kind]]
    labels: RowValues
    topic_names: Mapping[int, str]
    placements: Mapping[int, Placement]
    sources: Mapping[int, int]
    """For each row that leaks, the reference row that it gives away."""
    texts: Sequence[RowValues] = field(default_factory=list)
    """Of each scored column. Empty unless text was asked for."""
    reference_texts: Sequence[RowValues] = field(default_factory=list)
    marked_leaks: Mapping[int, Callable[[], Example]] = field(default_factory=dict)
    """Each leak beside its source, made when it is asked for. These hold text too."""
    reference_findings: Mapping[int, list[Kind]] = field(default_factory=dict)

    def without_text(self) -> RowTable:
        return replace(self, texts=[], reference_texts=[], marked_leaks={})

    @property
    def columns(self) -> Mapping[str, type]:
        return COLUMNS | TEXT_COLUMNS if self.texts else COLUMNS

    def __iter__(self) -> Iterator[dict[str, Any]]:
        labels, ours, real = (_by_row(each) for each in ([self.labels], self.texts, self.reference_texts))
        for row in range(1, self.row_count + 1):
            line: dict[str, Any] = dict.fromkeys(self.columns)
            line.update(row=row, findings=self.findings.get(row, []), label=labels.get(row))
            line.update(sampled=row in self.placements, leaked_reference_row=self.sources.get(row))
            if placement := self.placements.get(row):
                line.update(placement._asdict(), topic_name=self.topic_names.get(placement.topic or 0))
            if self.texts:
                shown = line["leaked_reference_row"] or line["nearest_reference_row"]
                line.update(text=ours.get(row), reference_text=real.get(shown))
            yield line

    def reference_lines(self) -> Iterator[dict[str, Any]]:
        """Only the reference rows that a finding points at."""
        texts = _by_row(self.reference_texts)
        for row, kinds in sorted(self.reference_findings.items()):
            yield {"row": row, "findings": kinds, "text": texts.get(row)}

    def to_frame(self) -> pandas.DataFrame:
        """Needs pandas."""
        import pandas

        whole_numbers = {name: "Int64" for name, kind in self.columns.items() if kind is int}
        return pandas.DataFrame(iter(self), columns=list(self.columns)).astype(whole_numbers)

    def save(self, path: str | PathLike[str]) -> None:
        """As CSV, JSON, JSON Lines or Parquet, by the name's ending."""
        save_table(Path(path), self.columns, self)


def _by_row(columns: Sequence[RowValues]) -> dict[int, str]:
    joined: dict[int, str] = {}
    for column in columns:
        for row, value in zip(*column, strict=True):
            if value is not None:
                joined[row] = f"{joined[row]}\n\n{value}" if row in joined else value
    return joined
