import csv
import io
import json
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise
from typing import get_args

import pytest
from markdown_it import MarkdownIt
from sqlalchemy import update

from benchmarks.made_up import made_up
from likewise.errors import ConflictError, InputError
from likewise.judging.comparison import compare
from likewise.schema.export import flatten
from likewise.schema.requests import SortKey
from likewise.schema.result import format_score
from likewise.service.store.database import Caller
from likewise.service.store.history import _with_rounding
from likewise.service.store.models import Project
from likewise.service.store.outcomes import load_run
from likewise.service.store.teams import find_team
from tests.service.conftest import REFERENCE
from tests.texts import example_rows

HOSTILE = "=1+1 <b>`@all` [x](http://example.com)"


@pytest.fixture(scope="module")
def story(cluster):
    """One project's runs by name, and a client for its team."""
    with cluster.client("historians") as client:

        def run(name, synthetic, reference=REFERENCE, **details):
            return name, client.submit(reference, synthetic, project="org/p", run=name, **details)

        submitted = [
            run("moved", made_up(30, 1), reference=made_up(30, 8)),
            run("good", made_up(30, 1), model="large", tags={"branch": "main"}, parameters={"t": 0.7, "v": "2"}),
            run("twin", made_up(30, 2), model="large", tags={"branch": "dev"}, parameters={"t": 1}),
            run(
                HOSTILE, [f"{n} x {n} = {n * n}" for n in range(30)], model="-small", tags={"branch": "main", "a": "=b"}
            ),
            run("copy", REFERENCE),
            run(
                "broken", made_up(30, 1), reference=client.upload(REFERENCE), column="nothing", synthetic_column="text"
            ),
        ]
        yield client, {name: client.get(evaluation, wait=120) for name, evaluation in submitted}


@pytest.mark.parametrize(
    ("filters", "names"),
    [
        ({"model": "large"}, {"good", "twin"}),
        ({"run": HOSTILE}, {HOSTILE}),
        ({"run": "goo"}, set()),
        ({"run_contains": "OO"}, {"good"}),
        ({"run_contains": "%"}, set()),
        ({"model_contains": "mall"}, {HOSTILE}),
        ({"tags": {"branch": "main"}}, {"good", HOSTILE}),
        ({"tag": ["branch=main", "a==b"]}, {HOSTILE}),
        ({"parameters": {"t": 0.7, "v": 2}}, {"good"}),
        ({"parameters": {"t": 1.0}}, {"twin"}),
        ({"verdict": "fail"}, {"copy"}),
        ({"status": "failed"}, {"broken"}),
        ({"max_score": 60}, {HOSTILE}),
        ({"min_score": 60}, {"moved", "good", "twin", "copy"}),
        ({"until": "2000-01-01"}, set()),
        ({"project": "org"}, set()),
    ],
)
def test_filters(story, filters, names):
    client, _ = story
    assert {evaluation.run for evaluation in client.history(**{"project": "org/p"} | filters)} == names


def test_a_score_meets_a_bound_as_it_is_and_as_it_is_shown(story):
    client, runs = story
    for name in ("moved", "good", "twin", HOSTILE):
        for bound in (runs[name].summary.score, float(format_score(runs[name].summary.score))):
            assert name in [each.run for each in client.history(min_score=bound, max_score=bound)]


@pytest.mark.parametrize(
    ("bounds", "widened"), [((92.9, 95), (92.86, 95.05)), ((80, 100), (80, 100)), ((0, 79.9), (0, 79.99))]
)
def test_bounds_widen_only_to_what_is_shown_within_them(bounds, widened):
    assert _with_rounding(*bounds) == widened


def test_dates_include_their_start_and_not_their_end(story):
    client, runs = story
    start = runs["twin"].created_at
    assert [each.run for each in client.history(since=start, until=start + timedelta(microseconds=1))] == ["twin"]


@pytest.mark.parametrize("order", ["asc", "desc"])
@pytest.mark.parametrize("sort", get_args(SortKey))
def test_pages_give_every_run_once_in_order(story, sort, order):
    client, runs = story
    pages = [client.history_page(sort=sort, order=order, limit=2)]
    while pages[-1].next_cursor:
        pages.append(client.history_page(sort=sort, order=order, limit=2, cursor=pages[-1].next_cursor))
    listed = [evaluation for page in pages for evaluation in page.items]
    assert sorted(each.run for each in listed) == sorted(runs)
    values = [flatten(each)[sort] for each in listed]
    assert all((a <= b if order == "asc" else a >= b) for a, b in pairwise(filter(None, values)))


def test_a_mangled_cursor_is_refused(story):
    with pytest.raises(InputError, match="cursor"):
        story[0].history_page(cursor="WyJhIiwxXQ==")


def test_exports_agree_and_formulas_stay_text(story):
    client, runs = story
    rows = list(csv.DictReader(io.StringIO(client.export().removeprefix("\ufeff"))))
    records, frame = json.loads(client.export(format="json")), client.history_frame()
    assert [row["id"] for row in rows] == [record["id"] for record in records] == list(frame["id"])
    assert (rows[2]["run"], rows[2]["model"], records[2]["run"]) == (f"'{HOSTILE}", "'-small", HOSTILE)
    assert float(rows[2]["score"]) == frame["score"][2] == runs[HOSTILE].summary.score
    coverage = runs["good"].summary.coverage
    assert [records[4][name] for name in ("coverage", "coverage_low", "coverage_high", "utility")] == [
        coverage.score,
        *coverage.interval,
        None,
    ]
    assert (rows[0]["score"], frame["synthetic_training_lines_duplicated"][1]) == ("", 30)


def test_comparisons(story):
    client, runs = story
    outcomes = {name: client.compare(runs["good"], runs[name]) for name in ("good", "twin", HOSTILE, "copy", "moved")}
    assert (outcomes["good"].outcome, outcomes["good"].interval) == ("too_close", (0, 0))
    assert (outcomes["twin"].outcome, outcomes[HOSTILE].outcome) == ("too_close", "worse")
    assert (outcomes["moved"].outcome, outcomes["moved"].reason) == (
        "not_comparable",
        "The two runs have different references.",
    )
    assert [finding.kind for finding in outcomes["copy"].appeared] == ["copied_rows"]
    assert client.compare(runs["copy"], runs["good"]).went_away == outcomes["copy"].appeared
    back = client.compare(runs[HOSTILE], runs["good"])
    assert (back.outcome, back.difference) == ("better", -outcomes[HOSTILE].difference)
    assert [sum(overlay.candidate) for overlay in back.distributions] == pytest.approx([1, 1, 1], abs=0.01)
    with pytest.raises(ConflictError, match="failed"):
        client.compare(runs["good"], runs["broken"])


@pytest.mark.parametrize(
    ("change", "reason"), [({"model_digest": "x"}, "embedding models"), ({"scoring_version": 0}, "scoring versions")]
)
def test_another_model_or_version_is_not_comparable(story, cluster, change, reason):
    with cluster.database.transaction() as session:
        caller = Caller(find_team(session, "historians").id, "test")
    with cluster.database.transaction_for(caller) as session:
        run = load_run(session, story[1]["good"].id)
    other = replace(run, result=run.result.model_copy(update={"method": run.result.method.model_copy(update=change)}))
    assert reason in compare(run, other).reason


@pytest.mark.parametrize(("by", "ranked_by"), [(None, "coverage"), ("score", "score"), ("utility", "utility")])
def test_the_leaderboard_marks_ties_and_ranks_a_leak_last(story, by, ranked_by):
    board = story[0].leaderboard("org/p", by=by)
    assert (board.ranked_by, {each.lacks_figure for each in board.standings}) == (ranked_by, {by == "utility"})
    assert {(each.evaluation.run, each.rank, each.tied) for each in board.standings} == {
        ("good", 1, True),
        ("twin", 1, True),
        (HOSTILE, 3, False),
        ("copy", 4, False),
    }
    assert (board.standings[-1].evaluation.run, board.has_other_series) == ("copy", True)


def test_the_trend_never_joins_different_references(story):
    series = story[0].trend("org/p").series
    assert [[each.run for each in runs] for runs in series] == [["moved"], ["good", "twin", HOSTILE, "copy"]]


def test_the_gate(story):
    client, runs = story
    assert client.gate(runs[HOSTILE]).passed
    assert "under the minimum" in client.gate(runs[HOSTILE], min_score=60).reasons[0]
    assert "copied_rows" in client.gate(runs["copy"], min_score=60).reasons[0]
    client.pin(runs["good"])
    assert [client.gate(runs[name]).passed for name in ("good", "twin", HOSTILE, "moved")] == [True, True, False, False]
    assert client.gate(runs[HOSTILE], baseline=runs[HOSTILE]).passed
    summary = MarkdownIt("js-default", {"html": True}).render(client.gate(runs[HOSTILE]).markdown)
    assert "<code>=1+1 &lt;b&gt;`@all` [x](http://example.com)</code>" in summary
    assert "<table>" in summary
    with pytest.raises(ConflictError, match="unpin"):
        client.delete(runs["good"])
    assert client.unpin(runs["good"]).baseline_id is None


def test_any_kind_of_finding_can_fail_the_gate(story):
    client, runs = story
    kind = runs[HOSTILE].summary.findings[0]
    assert kind in client.gate(runs[HOSTILE], fail_on=["copied_rows", kind]).reasons[0]
    assert client.gate(runs["good"], fail_on=kind).passed
    with pytest.raises(InputError, match="give one of"):
        client.gate(runs["good"], fail_on="loop")


def test_a_run_that_leaks_cannot_be_pinned_and_is_skipped_if_it_already_is(story, cluster):
    client, runs = story
    with pytest.raises(ConflictError, match="does not leak"):
        client.pin(runs["copy"])
    with cluster.database.transaction() as session:
        session.execute(
            update(Project).where(Project.id == client.projects()[0].id).values(baseline_id=runs["copy"].id)
        )
    gate = client.gate(runs[HOSTILE])
    client.unpin(runs["copy"])
    assert (gate.passed, gate.comparison) == (True, None)
    assert "The baseline was skipped" in gate.notes[0]


def test_runs_without_utility_follow_those_with_it_and_still_compare(team):
    real, made = example_rows("reference")[:60], example_rows("run-3")[:60]
    rotated = [row | {"label": other["label"]} for row, other in zip(made, made[7:] + made[:7], strict=True)]
    bare = team.submit(real, made, run="bare")
    first, second, again = (
        team.submit(real, rows, run=name, label_column="label")
        for name, rows in (("right", made), ("wrong", rotated), ("again", made))
    )
    for run in (bare, first, second, again):
        team.client.wait(run)
    board = team.client.leaderboard("p")
    standings = [each for each in board.standings if each.evaluation.run != "wrong"]
    assert board.ranked_by == "utility"
    assert [(each.evaluation.run, each.tied, each.lacks_figure) for each in standings] == [
        ("right", True, False),
        ("again", True, False),
        ("bare", False, True),
    ]
    assert any("Utility is worse" in reason for reason in team.client.gate(second, baseline=again).reasons)
    comparison = team.client.compare(bare, first)
    assert (comparison.outcome, comparison.utility, comparison.coverage.outcome) == ("too_close", None, "too_close")
