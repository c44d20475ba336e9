"""Where a project's runs fall on its trend chart, in percentages of the plot."""

from dataclasses import dataclass
from math import ceil
from os.path import commonprefix
from typing import NamedTuple, Self

from likewise.report.plots import Axis
from likewise.schema.figures import RankedBy, Reading
from likewise.schema.responses import Evaluation, Trend

LEAST_SPAN = 4
"""In points of score. A narrower axis would make noise look like movement."""
# Up to the first number of runs, each is named. Of more, at most as many as the second are.
ALL_NAMED, SOME_NAMED = 6, 5
SHORT_NAME = 8


class Point(NamedTuple):
    run: Evaluation
    reading: Reading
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
    def of(cls, trend: Trend, by: RankedBy) -> Self | None:
        """Of the runs that have that figure, if any do."""
        runs = sorted((run for series in trend.series for run in series), key=lambda run: run.created_at)
        scored = [(run, run.summary) for run in runs if run.summary and by in run.summary.readings]
        if not scored:
            return None
        readings = [summary.readings[by] for _, summary in scored]
        ends = [end for reading in readings for end in (reading.score, *reading.interval)]
        margin = max(0.1 * (max(ends) - min(ends)), (LEAST_SPAN - (max(ends) - min(ends))) / 2)
        y = Axis(max(0, min(ends) - margin), min(100, max(ends) + margin))
        x = Axis(-0.5, len(scored) - 0.5)
        points, series = [], dict[object, list[Point]]()
        for place, ((run, summary), reading) in enumerate(zip(scored, readings, strict=True)):
            heights = (round(100 - y.position(value), 2) for value in (reading.score, *reversed(reading.interval)))
            points.append(Point(run, reading, x.position(place), *heights))
            series.setdefault((summary.series, by != "score" and getattr(summary, by).series), []).append(points[-1])
        return cls(y, points, sorted(series.values(), key=lambda series: series[-1].x))

    @property
    def name_span(self) -> int:
        """How many points wide a name's box is. It is odd, so that the named point is in the middle."""
        return 1 if len(self.points) <= ALL_NAMED else ceil(len(self.points) / SOME_NAMED) | 1

    def names(self) -> list[tuple[Point, str]]:
        """One for each of a row of equal boxes that ends with the plot, so that none can print over another.

        Long names lose the beginning that they share, which leaves what tells them apart.
        """
        span = self.name_span
        named = self.points[len(self.points) % span + span // 2 :: span]
        names = [point.run.run for point in named]
        shared = commonprefix(names).rstrip("0123456789")  # noqa: RUF071
        if shared in names or len(shared) < SHORT_NAME // 2 or max(map(len, names)) <= SHORT_NAME:
            return list(zip(named, names, strict=True))
        return [(point, "…" + point.run.run.removeprefix(shared)) for point in named]
