"""Many candidates against one reference, in order."""

from os import PathLike
from pathlib import Path
from typing import Self

from pydantic import Field

from likewise.schema.analysis import Analysis
from likewise.schema.figures import RankedBy
from likewise.schema.findings import Kind, Verdict
from likewise.schema.record import Record


class RankedRun(Record):
    name: str
    rank: int
    """Shared by tied runs. Runs whose verdict is `fail` rank below all others."""
    tied: bool
    verdict: Verdict
    score: float
    """Text SQS."""
    coverage: float | None
    utility: float | None
    intervals: dict[RankedBy, tuple[float, float]]
    """The 95% interval of each of those three that was measured."""
    findings: list[Kind]
    result: Analysis = Field(exclude=True, repr=False)

    @classmethod
    def of(cls, name: str, rank: int, tied: bool, result: Analysis) -> Self:
        readings = result.readings
        return cls(
            name=name,
            rank=rank,
            tied=tied,
            verdict=result.verdict,
            **{"coverage": None, "utility": None} | {by: reading.score for by, reading in readings.items()},
            intervals={by: reading.interval for by, reading in readings.items()},
            findings=result.kinds_found,
            result=result,
        )


class Ranking(Record):
    ranked_by: RankedBy
    runs: list[RankedRun]
    """Best first."""

    @property
    def leaders(self) -> list[RankedRun]:
        """Those that share the first place. None do if every run fails."""
        return [run for run in self.runs if run.rank == 1 and run.verdict != "fail"]

    def to_html(self, title: str | None = None) -> str:
        from likewise.report import render_ranking

        return render_ranking(self, title)

    def save_report(self, path: str | PathLike[str], title: str | None = None) -> None:
        Path(path).write_text(self.to_html(title), encoding="utf-8")
