from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewise.schema.figures import Reading
from likewise_api.web.charts import TrendChart

SCORES = st.floats(0, 100).map(lambda score: round(score, 2))


def chart_of(history, names=None):
    series = {}
    for n, (name, (low, score, high)) in enumerate(history):
        summary = SimpleNamespace(readings={"score": Reading(score, (low, high))}, series=name)
        moment = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=n)
        run = SimpleNamespace(id=n, run=names[n] if names else "r", created_at=moment, summary=summary)
        series.setdefault(name, []).append(run)
    return TrendChart.of(SimpleNamespace(series=list(series.values())), "score")


@given(st.lists(st.tuples(st.sampled_from("abc"), st.lists(SCORES, min_size=3, max_size=3).map(sorted)), min_size=1))
def test_points_stay_in_the_plot_in_order_and_with_their_own_series(history):
    chart = chart_of(history)

    assert [point.run.id for point in sorted(chart.points, key=lambda point: point.x)] == list(range(len(history)))
    assert all(0 < point.x < 100 and 0 <= point.top <= point.y <= point.bottom <= 100 for point in chart.points)
    assert all(len({point.run.summary.series for point in line}) == 1 for line in chart.series)
    assert chart.series[-1][-1] == chart.points[-1]


@pytest.mark.parametrize("count", [*range(1, 12), 100])
def test_each_name_has_a_box_of_its_own_under_its_point(count):
    chart = chart_of([("a", (1, 2, 3))] * count)
    width, named = 100 * chart.name_span / count, chart.names()
    assert min(count, 2) <= len(named) <= 6
    middles = [100 - (box + 0.5) * width for box in range(len(named))]
    assert [point.x for point, _ in reversed(named)] == pytest.approx(middles, abs=0.1)


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        ([f"客服对话生成模型第{n}次实验" for n in "一二三四五六"], [f"…{n}次实验" for n in "一二三四五六"]),
        (["checkpoint-1200", "checkpoint-1300"], ["…1200", "…1300"]),
        (["run-1", "run-2"], ["run-1", "run-2"]),
        (["nightly build", "nightly build"], ["nightly build", "nightly build"]),
    ],
)
def test_long_names_keep_what_tells_them_apart(names, shown):
    assert [name for _, name in chart_of([("a", (1, 2, 3))] * len(names), names).names()] == shown
