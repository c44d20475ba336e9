"""A result as the pipeline makes it, with what reports and comparisons are drawn from."""

from os import PathLike
from pathlib import Path

from pydantic import Field

from likewise.schema.charts import Charts
from likewise.schema.result import Result


class Analysis(Result):
    charts: list[Charts] = Field(exclude=True, repr=False)
    """One for each scored column."""
    replicates: list[list[float]] = Field(exclude=True, repr=False)
    """The three scores as other samples might have given them."""

    def without_text(self) -> "Analysis":
        return self.model_copy(update={"evidence": []})

    def to_html(self, title: str | None = None) -> str:
        from likewise.report import render_report

        return render_report(self, self.charts, title)

    def save_report(self, path: str | PathLike[str], title: str | None = None) -> None:
        Path(path).write_text(self.to_html(title), encoding="utf-8")
