"""Chart geometry. Positions are percentages of the plot, so a chart stretches while its lettering keeps its size."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from likewise.arrays import Floats

MAX_BINS = 28
DOTS_PER_LAYER = 25


def round_step(least: float) -> float:
    """The smallest of ..., 1, 2, 5, 10, 20, ... that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least * (1 - 1e-9))


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    least_step: float = 0
    """1 keeps the ticks on whole numbers."""
    percent: bool = False

    @classmethod
    def around(cls, values: Sequence[float]) -> Axis:
        low, high = min(values), max(values)
        margin = 0.05 * (high - low) if high - low > 1e-6 else 0.5
        return cls(low - margin, high + margin)

    def position(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2)

    def ticks(self, most: int = 6) -> list[tuple[float, str]]:
        """The position and label of each round value."""
        step = round_step(max((self.high - self.low) / most, self.least_step))
        decimals = max(0, -math.floor(math.log10(step * (100 if self.percent else 1)) + 1e-9))
        multiples = range(math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1)
        style = f",.{decimals}{'%' if self.percent else 'f'}"
        return [(self.position(n * step), format(n * step, style).replace("-", "−")) for n in multiples]

    def inner_ticks(self) -> list[tuple[float, str]]:
        """At most three, clear of the ends, for a small panel that touches its neighbours."""
        ticks = [tick for tick in self.ticks(7) if 10 <= tick[0] <= 90]
        return ticks[:: math.ceil(len(ticks) / 3)]


@dataclass(frozen=True)
class Component:
    """One coordinate of the points of each series."""

    series: list[list[float]]
    axis: Axis

    @classmethod
    def split(cls, series: Sequence[Sequence[Sequence[float]]]) -> list[Component]:
        coordinates = zip(*(np.transpose(points).tolist() for points in series), strict=True)
        return [cls(list(each), Axis.around(np.concatenate(each).tolist())) for each in coordinates]

    def against(self, other: Component) -> list[list[tuple[float, float]]]:
        return [list(zip(*pair, strict=True)) for pair in zip(self.series, other.series, strict=True)]


@dataclass(frozen=True)
class Histogram:
    x: Axis
    shares: list[list[float]]
    """For each series, the share of its values in each bin."""
    outliers: int
    """How many values lie beyond the axis. They are counted in the outermost bins."""

    @classmethod
    def of(cls, series: Sequence[Sequence[float]], x: Axis | None = None) -> Histogram:
        arrays = [np.asarray(values, dtype=float) for values in series]
        x, bins = choose_bins(arrays) if x is None else (x, bin_count(arrays))
        counts = [np.histogram(values.clip(x.low, x.high), bins, (x.low, x.high))[0] for values in arrays]
        outliers = sum(int(((values < x.low) | (values > x.high)).sum()) for values in arrays)
        return cls(x, [(each / max(int(each.sum()), 1)).tolist() for each in counts], outliers)

    @property
    def y(self) -> Axis:
        return Axis(0, 1.08 * max(map(max, self.shares)), percent=True)

    def outlines(self) -> Iterator[str]:
        """An SVG path for each series, in a box of 100 by 100."""
        y = self.y
        for shares in self.shares:
            steps = (f"V{100 - y.position(share):.1f}H{100 * n / len(shares):.1f}" for n, share in enumerate(shares, 1))
            yield f"M0 100{''.join(steps)}V100"


def bin_count(series: Sequence[Floats]) -> int:
    return int(np.clip(1.5 * math.sqrt(min(map(len, series))), 8, MAX_BINS))


def choose_bins(series: Sequence[Floats]) -> tuple[Axis, int]:
    """Bins of a round width over the bulk of every series, so that a runaway row cannot flatten the chart."""
    pooled = np.concatenate(series)
    # Counts get bins centred on whole numbers: any others would show a comb that is not in the data.
    least_step = 1 if np.mean(pooled % 1 == 0) > 0.5 else 0
    fences = []
    for values in filter(len, series):
        first, third = np.quantile(values, [0.25, 0.75])
        reach = max(3 * (third - first), 4 * least_step)
        fences += [values[values >= first - reach].min(), values[values <= third + reach].max()]
    low, high = float(min(fences)), float(max(fences))
    if high - low < 1e-6:
        low, high = low - 1, high + 1
    width = round_step(max((high - low) / bin_count(series) / 1.4, least_step))
    start = math.floor(low / width) * width - least_step / 2
    bins = math.floor((high - start) / width) + 1
    return Axis(start, start + bins * width, least_step), bins


def dot_layers(series: Sequence[Sequence[Sequence[float]]], x: Axis, y: Axis) -> Iterator[tuple[int, str]]:
    """The number of a series and an SVG path of some of its points, in a box of 200 by 200.

    A path is a fifth of the size of its circles. The series take turns, so that neither buries the other.
    """
    layers = math.ceil(max(map(len, series)) / DOTS_PER_LAYER)
    for layer in range(layers):
        for number, points in enumerate(series):
            dots = (f"M{2 * x.position(a):.0f} {200 - 2 * y.position(b):.0f}h0" for a, b in points[layer::layers])
            yield number, "".join(dots)
