from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from typing import NamedTuple

from markupsafe import Markup

from likewise.report.command import score_command
from likewise.report.environment import create_environment, stylesheet
from likewise.report.plots import Axis
from likewise.schema.charts import Charts
from likewise.schema.ranking import Ranking
from likewise.schema.result import Result

MAX_BYTES = 1_000_000
VERDICTS_WORST_FIRST = ("fail", "review", "pass")

shared_environment = cache(create_environment)


class Limits(NamedTuple):
    """How many of each thing a report shows. It says what it leaves out."""

    listed_columns: int = 200
    detailed_columns: int = 12
    findings: int = 60
    labels: int = 100
    evidence: int = 26
    examples: int = 20
    points: int = 2_400
    """In each panel of the scatter matrix, shared among the sides and the columns."""


class Column(NamedTuple):
    number: int
    result: Result
    charts: Charts


def render_report(result: Result, charts: Sequence[Charts], title: str | None = None) -> str:
    """One self-contained page of under 1 MB. `charts` has an entry for each scored column."""
    pairs = zip(result.columns or [result], charts, strict=True)
    columns = sorted((Column(number, *pair) for number, pair in enumerate(pairs, 1)), key=severity)
    command = score_command(result.method)
    return _render("page", result=result, columns=columns, title=title, command=command)


def render_ranking(ranking: Ranking, title: str | None = None) -> str:
    """One self-contained page. It lists every candidate, so only its findings are cut down to fit."""
    ends = [end for run in ranking.runs for end in run.intervals[ranking.ranked_by]]
    axis = Axis(max(0, min(ends) - 1), min(100, max(ends) + 1))
    return _render("ranking", ranking=ranking, title=title, axis=axis)


def _render(name: str, **context: object) -> str:
    style = stylesheet() + stylesheet("report")
    context |= {"style": Markup(style), "style_digest": b64encode(sha256(style.encode()).digest()).decode()}
    template = shared_environment().get_template(f"report/{name}.html")
    limits = Limits()
    # Every string is clipped, so a page with one of each thing always fits.
    while len((page := template.render(context, limits=limits)).encode()) >= MAX_BYTES and max(limits) > 1:
        limits = Limits(*(max(1, limit * 2 // 3) for limit in limits))
    return page


def severity(column: Column) -> tuple[int, float]:
    return VERDICTS_WORST_FIRST.index(column.result.verdict), column.result.synthetic_data_quality_score.score


def render_summary(result: Result) -> str:
    """A fragment for notebooks, with styles that reach nothing outside it."""
    template = shared_environment().get_template("report/summary.html")
    return template.render(result=result, style=Markup(stylesheet("summary")))
