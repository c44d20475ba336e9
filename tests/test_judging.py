"""Comparisons, rankings and gates, on made-up results."""

from datetime import UTC, datetime
from uuid import uuid4

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import likewise
from likewise.cli.views import show_comparison
from likewise.judging.comparison import Run, compare
from likewise.judging.differences import Sampled
from likewise.judging.gate import gate_against
from likewise.judging.ranking import Contender, place, rank_results
from likewise.schema.analysis import Analysis
from likewise.schema.findings import Check
from likewise.schema.kinds import verdict_of
from likewise.schema.requests import GateRules
from likewise.schema.responses import Evaluation, Summary
from tests.report.page import Page
from tests.report.results import make_charts, make_figure, make_finding, make_method, make_result


def result_with(shares=(), not_run=(), **changes):
    findings = [make_finding(kind, share=share) for kind, share in dict(shares).items()]
    checks = [Check(kind=c.kind, status="not_run") if c.kind in not_run else c for c in make_result().checks]
    return make_result(findings=findings, verdict=verdict_of(findings), checks=checks, **changes)


def run_of(result):
    text_sqs = result.synthetic_data_quality_score
    scores = {"score": text_sqs.score, "interval": text_sqs.interval, "semantic": 88.8, "structure": 52.4}
    summary = Summary(**dict(result) | scores | {"findings": result.kinds_found, "series": "s"})
    evaluation = Evaluation.model_construct(id=uuid4(), run="r", created_at=datetime.now(UTC), summary=summary)
    replicates = np.tile([text_sqs.score, 88.8, 52.4], (8, 1))
    return Run(evaluation, result, [make_charts()] * len(result.columns or [result]), replicates)


def changes_between(before, after):
    changes = compare(run_of(before), run_of(after)).findings
    return {each.finding.kind: (each.baseline.share, each.candidate.share, each.outcome) for each in changes}


def test_a_comparison_gives_every_finding_with_both_shares():
    before = result_with({"loops": 0.1, "stock_phrases": 0.3, "off_topic": 0.2, "copied_rows": 0.1, "empty_rows": 0.1})
    after = result_with(
        {"loops": 0.11, "stock_phrases": 0.1, "truncated_rows": 0.2, "copied_rows": 0.8}, not_run=["off_topic"]
    )
    assert list(changes_between(before, after).items()) == [
        ("copied_rows", (0.1, 0.8, "worse")),
        ("loops", (0.1, 0.11, "too_close")),
        ("stock_phrases", (0.3, 0.1, "better")),
        ("truncated_rows", (0, 0.2, "worse")),
        ("off_topic", (0.2, None, "not_comparable")),
        ("empty_rows", (0.1, 0, "better")),
    ]
    comparison = compare(run_of(before), run_of(after))
    assert [[each.kind for each in side] for side in (comparison.appeared, comparison.went_away)] == [
        ["truncated_rows"],
        ["empty_rows"],
    ]


def test_the_terminal_says_that_a_higher_score_came_with_more_copies(capsys):
    runs = (run_of(result_with({"copied_rows": share}, score=score)) for share, score in ((0.1, 80), (0.8, 95)))
    show_comparison(compare(*runs))
    printed = " ".join(capsys.readouterr().out.split())
    assert "better; it fails; it leaks more" in printed
    assert "copied_rows 10% 80% worse" in printed


def test_findings_are_matched_by_the_references_column_whatever_each_run_calls_it():
    def two_columns(names, share):
        method, columns = make_method(), []
        for digest, name in zip("qa", names, strict=True):
            sides = {"reference": {"digest": digest}, "synthetic": {"columns": [name]}}
            inputs = {side: getattr(method, side).model_copy(update=update) for side, update in sides.items()}
            columns.append(make_result(method=make_method(**inputs)))
        return make_result(columns=columns, findings=[make_finding(share=share, column=names[1])])

    before, after = two_columns(["question", "answer"], 0.1), two_columns(["prompt", "response"], 0.4)
    assert changes_between(before, after) == {"loops": (0.1, 0.4, "worse")}


@pytest.mark.parametrize(
    ("baseline", "passed", "noted"),
    [
        (make_figure(80), False, False),
        (make_figure(61), True, False),
        (make_figure(40), True, False),
        (make_figure(80, series="other labels"), True, True),
        (None, True, True),
    ],
)
def test_a_gate_fails_on_clearly_worse_utility_and_says_when_it_cannot_tell(baseline, passed, noted):
    run, earlier = (run_of(make_result(utility=figure)) for figure in (make_figure(60), baseline))
    gate = gate_against(run, GateRules(), earlier)
    assert (gate.passed, bool(gate.notes)) == (passed, noted)
    assert passed or gate.reasons[0].startswith("Utility is worse than the baseline's: -20.0")
    assert "| Utility | 60.0 | 57.0 to 63.0 |" in gate.markdown


def test_a_gate_skips_a_baseline_that_leaks():
    honest, leaky = run_of(make_result(80)), run_of(result_with({"copied_rows": 0.8}, score=99))
    gate = gate_against(honest, GateRules(), leaky)
    assert (gate.passed, gate.comparison) == (True, None)
    assert "The baseline was skipped" in gate.notes[0]
    assert gate.notes[0] in gate.markdown
    assert not gate_against(honest, GateRules(), run_of(make_result(99))).passed


@pytest.mark.parametrize(
    ("rules", "passed", "noted"),
    [
        ({}, True, False),
        ({"min_score": 91.2}, True, False),
        ({"min_score": 91.3}, False, False),
        ({"fail_on": "loops"}, False, False),
        ({"fail_on": ["empty_rows", "loops"]}, False, False),
        ({"fail_on": ["empty_rows"]}, True, False),
        ({"fail_on": ["off_topic"]}, True, True),
    ],
)
def test_a_gate_with_no_service(rules, passed, noted):
    decision = likewise.gate(result_with({"loops": 0.1}, not_run=["off_topic"]), **rules)
    assert (decision.passed, bool(decision.notes)) == (passed, noted)


def test_a_misspelt_kind_is_refused_and_not_ignored():
    with pytest.raises(likewise.InputError, match="give one of copied_rows"):
        likewise.gate(make_result(), fail_on="loop")


@given(st.lists(st.tuples(st.booleans(), st.booleans(), st.integers(0, 20)), max_size=12))
def test_places_go_by_tier_and_then_by_score_and_only_close_runs_share_one(runs):
    noises = np.random.default_rng(0).normal(size=(len(runs), 200))
    places = place(
        Contender(number, fails, lacks, Sampled.from_noise(score, noises[number]))
        for number, (fails, lacks, score) in enumerate(runs)
    )
    ordered = [runs[each.contender.run] for each in places]
    assert ordered == sorted(runs, key=lambda run: (run[0], run[1], -run[2]))
    ranks = [each.rank for each in places]
    for each, run in zip(places, ordered, strict=True):
        first = ordered[each.rank - 1]
        assert (each.rank, each.tied) == (ranks.index(each.rank) + 1, ranks.count(each.rank) > 1)
        assert (first[:2], first[2] - run[2] < 5) == (run[:2], True)


def analysis_of(result):
    score = result.synthetic_data_quality_score.score
    return Analysis(**dict(result), charts=[], replicates=[[score, 0, 0]] * 8)


@pytest.mark.parametrize(
    ("has_labels", "by", "ranked_by", "names"),
    [
        (True, None, "utility", "abcd"),
        (False, None, "coverage", "cbad"),
        (True, "score", "score", "bacd"),
    ],
)
def test_a_ranking_goes_by_the_best_figure_that_there_is_unless_one_is_chosen(has_labels, by, ranked_by, names):
    figures = {"a": (70, 50, 80), "b": (69, 70, 90), "c": (30, 90, 70), "d": (95, 95, 95)}
    results = {
        name: analysis_of(
            result_with(
                {"copied_rows": 0.5} if name == "d" else {},
                score=score,
                utility=make_figure(utility) if has_labels else None,
                coverage=make_figure(coverage),
            )
        )
        for name, (utility, coverage, score) in figures.items()
    }
    ranking = rank_results(results, by)
    assert (ranking.ranked_by, "".join(run.name for run in ranking.runs)) == (ranked_by, names)
    assert [run.rank for run in ranking.runs] == ([1, 1, 3, 4] if ranked_by == "utility" else [1, 2, 3, 4])


def test_the_report_of_a_ranking_keeps_names_as_text_and_names_no_winner_that_fails():
    hostile = "<script>alert(1)</script>.csv"
    result = analysis_of(result_with({"copied_rows": 0.5}, coverage=make_figure(50), unused_label_column="label"))
    page = Page(rank_results({hostile: result}).to_html())
    assert "script" not in dict(page.elements)
    for words in (hostile, "Every candidate fails", "Ranked by coverage", "47.0–53.0", "“label” looks like labels"):
        assert words in page.text
