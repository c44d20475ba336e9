import re

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from likewise.report.plots import Axis, Histogram, dot_layers

values = st.lists(st.integers(0, 10**6) | st.floats(0, 10**6), min_size=1, max_size=60)


@given(values, values)
@example([1] * 20, [1] * 20)
@example([4.25], [4.25])
def test_a_histogram_counts_every_value_in_a_readable_number_of_bins(first, second):
    histogram = Histogram.of([first, second])
    assert [sum(shares) for shares in histogram.shares] == pytest.approx([1, 1])
    assert len(histogram.shares[0]) <= 45
    for axis in (histogram.x, histogram.y):
        positions, labels = zip(*axis.ticks(), strict=True)
        assert len(set(labels)) == len(labels) <= 7
        assert all(0 <= position <= 100 for position in positions)


def test_runaway_rows_do_not_stretch_the_axis():
    ordinary = np.random.default_rng(0).normal(15, 3, 1000).tolist()
    histogram = Histogram.of([ordinary, [*ordinary, 900, 5000, 80000]])
    assert histogram.x == Histogram.of([ordinary, ordinary]).x
    assert histogram.outliers == 3


def test_a_side_that_lies_apart_is_still_drawn_where_it_is():
    histogram = Histogram.of([[1, 2, 3] * 100, [40, 41]])
    assert histogram.outliers == 0
    assert not np.any(np.prod(histogram.shares, axis=0))


def test_counts_get_a_bin_each():
    histogram = Histogram.of([[1] * 8 + [2, 3], [1] * 10])
    assert histogram.shares == [[0.8, 0.1, 0.1], [1, 0, 0]]
    assert histogram.x.ticks() == [(16.67, "1"), (50, "2"), (83.33, "3")]


def test_every_point_is_drawn_once_with_the_sides_taking_turns():
    series = [[(n, 0) for n in range(100)], [(n, 100) for n in range(7)]]
    layers = list(dot_layers(series, Axis(0, 100), Axis(0, 100)))
    assert [number for number, _ in layers[:4]] == [0, 1, 0, 1]
    for side, points in enumerate(series):
        drawn = re.findall(r"M(\d+) (\d+)", "".join(path for number, path in layers if number == side))
        assert sorted((int(x) / 2, 100 - int(y) / 2) for x, y in drawn) == points
