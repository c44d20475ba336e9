from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from likewise_api.web.charts import TrendChart

SCORES = st.floats(0, 100).map(lambda score: round(score, 2))


@given(st.lists(st.tuples(st.sampled_from("abc"), st.lists(SCORES, min_size=3, max_size=3).map(sorted)), min_size=1))
def test_points_stay_in_the_plot_in_order_and_with_their_own_series(history):
    series = {}
    for n, (name, (low, score, high)) in enumerate(history):
        summary = SimpleNamespace(score=score, interval=(low, high), series=name)
        moment = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=n)
        series.setdefault(name, []).append(SimpleNamespace(id=n, created_at=moment, summary=summary))
    chart = TrendChart.of(SimpleNamespace(series=list(series.values())))

    assert [point.run.id for point in sorted(chart.points, key=lambda point: point.x)] == list(range(len(history)))
    assert all(0 < point.x < 100 and 0 <= point.top <= point.y <= point.bottom <= 100 for point in chart.points)
    assert all(len({point.run.summary.series for point in line}) == 1 for line in chart.series)
    assert chart.series[-1][-1] == chart.points[-1]
