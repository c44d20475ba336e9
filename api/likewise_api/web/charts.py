"""Where a project's runs fall on its trend chart, in percentages of the plot."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from likewise.report.plots import Axis
from likewise.schema.responses import Evaluation, Trend

LEAST_SPAN = 4
"""In points of score. A narrower axis would make noise look like movement."""


class Point(NamedTuple):
    run: Evaluation
    x: float
    y: float
    top: float
    bottom: float


@dataclass(frozen=True)
class TrendChart:
    y: Axis
    points: list[Point]
    """In order of submission, evenly spaced."""
    series: list[list[Point]]
    """Only points of one series may be joined. The latest run's series comes last."""

    @classmethod
    def of(cls, trend: Trend) -> Self:
        runs = sorted((run for series in trend.series for run in series), key=lambda run: run.created_at)
        scored = [(run, run.summary) for run in runs if run.summary]
        ends = [end for _, summary in scored for end in (summary.score, *summary.interval)]
        margin = max(0.1 * (max(ends) - min(ends)), (LEAST_SPAN - (max(ends) - min(ends))) / 2)
        y = Axis(max(0, min(ends) - margin), min(100, max(ends) + margin))
        x = Axis(-0.5, len(scored) - 0.5)
        points = {}
        for place, (run, summary) in enumerate(scored):
            heights = (round(100 - y.position(value), 2) for value in (summary.score, *reversed(summary.interval)))
            points[run.id] = Point(run, x.position(place), *heights)
        series = [[points[run.id] for run in series] for series in trend.series]
        return cls(y, list(points.values()), sorted(series, key=lambda series: series[-1].x))
