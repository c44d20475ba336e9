"""A result as the pipeline makes it, with what reports and comparisons are drawn from."""

from os import PathLike
from pathlib import Path

from pydantic import Field, InstanceOf

from likewise.schema.charts import Charts
from likewise.schema.result import Result
from likewise.schema.row_table import RowTable


class Analysis(Result):
    charts: list[Charts] = Field(exclude=True, repr=False)
    """One for each scored column."""
    replicates: list[list[float]] = Field(exclude=True, repr=False)
    """The three scores as other samples might have given them."""
    row_table: InstanceOf[RowTable] | None = Field(default=None, exclude=True, repr=False)
    """Absent from a result that was stored."""

    def without_text(self) -> Analysis:
        return self.model_copy(update={"evidence": [], "row_table": self.row_table and self.row_table.without_text()})

    def to_html(self, title: str | None = None) -> str:
        from likewise.report import render_report

        return render_report(self, self.charts, title)

    def save_report(self, path: str | PathLike[str], title: str | None = None) -> None:
        Path(path).write_text(self.to_html(title), encoding="utf-8")
