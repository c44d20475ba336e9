"""How results look on a terminal."""

from collections.abc import Iterable, Sequence

from rich.padding import Padding
from rich.text import Text

from likewise.cli.output import is_narrow, local_time, show, styled, table
from likewise.schema.figures import FIGURE_NAMES, RANKED_BY, Figure, Measured, RankedBy
from likewise.schema.findings import SIDES, Evidence, Finding, Verdict
from likewise.schema.ranking import RankedRun, Ranking
from likewise.schema.responses import Comparison, Decision, Difference, Evaluation, Gate, Leaderboard, Standing, Summary
from likewise.schema.result import Result, Score, format_score
from likewise.schema.scope import describe_scope
from likewise.schema.wording import (
    SCORES,
    SERIES_BASIS,
    TITLES,
    compared_scores,
    comparison_caveats,
    describe_gap,
    describe_interval,
    describe_leaders,
    describe_outcome,
    describe_ranking,
    describe_sighting,
    duplicates_note,
    is_overruled,
    label_hint,
    percent,
)

VERDICT_STYLES = {"pass": "bold green", "review": "bold yellow", "fail": "bold red"}
OUTCOME_STYLES = {"better": "bold green", "worse": "bold red"}
LISTED_ROWS = 8


def show_result(result: Result) -> None:
    rows: list[Sequence[object]] = [
        (*_score_cells(name.title, score), score.grade, getattr(result.classic, name.field))
        for name in SCORES
        for score in [getattr(result, name.field)]
    ]
    rows += [
        (*_score_cells(TITLES[name], figure), f"Real rows get {format_score(figure.real_score)}")
        for name in FIGURE_NAMES
        if (figure := getattr(result, name))
    ]
    count = len(result.findings)
    headline = Text.assemble(
        "Verdict: ", _verdict(result.verdict), f", with {count or 'no'} finding{'' if count == 1 else 's'}"
    )
    show(headline, "", table(["", ">Score", "95% interval", "Grade", ">Classic"], rows), "")
    _show_label_hint(result)
    if result.columns:
        columns = (
            (
                *column.method.synthetic.columns,
                format_score(column.synthetic_data_quality_score.score),
                _verdict(column.verdict),
            )
            for column in result.columns
        )
        show(table(["Column", ">Text SQS", "Verdict"], columns), "")
    _show_findings(result.findings, result.evidence)
    _show_labels(result)
    _show_inputs(result)


def show_evaluation(evaluation: Evaluation) -> None:
    state = evaluation.status + (
        f", {evaluation.stage}, {evaluation.progress:.0%}" if evaluation.status == "running" else ""
    )
    show(styled(f"{evaluation.project}: {evaluation.run}", "bold") + styled(f"  {state}  {evaluation.id}", "dim"))
    if evaluation.error:
        show(evaluation.error)
    if evaluation.result:
        show_result(evaluation.result)


def show_history(evaluations: Sequence[Evaluation]) -> None:
    several = len({evaluation.project for evaluation in evaluations}) > 1
    figures = _figures_of(e.summary for e in evaluations)
    rows = (
        [
            _id(e),
            local_time(e.created_at),
            f"{e.project}: {e.run}" if several else e.run,
            e.model,
            *_outcome_cells(e.summary, figures, e.status),
        ]
        for e in evaluations
    )
    show(table(["Id", "Submitted", "Run", "Model", *_outcome_headings(figures)], rows))


def show_leaderboard(board: Leaderboard) -> None:
    figures = _figures_of((s.evaluation.summary for s in board.standings), board.ranked_by)
    rows = (
        (
            _rank(s),
            s.evaluation.run,
            s.evaluation.model,
            *_outcome_cells(s.evaluation.summary, figures),
            _id(s.evaluation),
        )
        for s in board.standings
    )
    show(table([">Rank", "Run", "Model", *_outcome_headings(figures), "Id"], rows))
    show(styled(describe_ranking(board.ranked_by, any(s.lacks_figure for s in board.standings)), "dim"))
    if board.has_other_series:
        show(styled(f"Runs with another {SERIES_BASIS} are left out.", "dim"))


def show_ranking(ranking: Ranking) -> None:
    first = ranking.runs[0].result
    figures = _figures_of([first], ranking.ranked_by)
    rows = (
        (_rank(run), run.name, *_outcome_cells(run.result, figures), " ".join(run.findings)) for run in ranking.runs
    )
    show(styled(describe_leaders(ranking), "bold"), "")
    show(table([">Rank", "Candidate", *_outcome_headings(figures), "Findings"], rows), "")
    _show_label_hint(first)
    show(styled(describe_ranking(ranking.ranked_by), "dim"))


def show_comparison(comparison: Comparison) -> None:
    before, after = comparison.baseline, comparison.candidate
    caveats = "".join(f"; {clause}" for clause in comparison_caveats(comparison))
    show(styled(f"{after.run} against {before.run}: ") + _outcome(comparison, comparison) + styled(caveats, "bold"))
    if comparison.reason or not (before.summary and after.summary):
        return show(comparison.reason)
    rows: list[Sequence[object]] = [("Verdict", _verdict(before.summary.verdict), _verdict(after.summary.verdict))]
    rows += [
        (
            _name(change.finding),
            *map(describe_sighting, (change.baseline, change.candidate)),
            "",
            styled(describe_outcome(change), OUTCOME_STYLES.get(change.outcome, "bold")),
        )
        for change in comparison.findings
    ]
    rows += [
        (title, format_score(old), format_score(new), describe_gap(gap), _outcome(gap, comparison))
        for title, old, new, gap in compared_scores(comparison)
    ]
    show("", table(["", ">Baseline", ">Candidate", "Difference (95% interval)", ""], rows), "")
    for title, findings in (("Appeared", comparison.appeared), ("Went away", comparison.went_away)):
        show(*(styled(f"{title}: {_name(finding)}. ", "bold") + styled(finding.message) for finding in findings))
    return None


def show_gate(gate: Gate) -> None:
    show_evaluation(gate.evaluation)
    if gate.comparison:
        show("")
        show_comparison(gate.comparison)
    show_decision(gate)


def show_decision(decision: Decision) -> None:
    show("", styled("Gate passed", "bold green") if decision.passed else styled("Gate failed", "bold red"))
    show(*(f"- {reason}" for reason in decision.reasons), *(styled(note, "yellow") for note in decision.notes))


def list_rows(rows: Sequence[int]) -> str:
    more = len(rows) - LISTED_ROWS
    return ", ".join(map(str, rows[:LISTED_ROWS])) + (f" and {more:,} more" if more > 0 else "")


def _show_findings(findings: Iterable[Finding], evidence: Sequence[Evidence]) -> None:
    for finding in findings:
        rows = list_rows(finding.rows)
        lines = [styled(finding.message), styled(finding.advice)]
        lines += [styled(f"{finding.side.capitalize()} rows {rows}", "dim")] if rows else []
        lines += [
            styled(f"{side} row {excerpt.row}: {' '.join(excerpt.text.split())}", "italic")
            for shown in evidence
            if (shown.kind, shown.column) == (finding.kind, finding.column)
            for example in shown.examples[:2]
            for side, excerpt in (("synthetic", example.synthetic), ("reference", example.reference))
            if excerpt
        ]
        show(styled(_name(finding), "bold"), *(Padding(line, (0, 0, 0, 2), expand=False) for line in lines), "")


def _show_labels(result: Result) -> None:
    if not result.labels:
        return
    rows = (
        (
            s.label,
            percent(s.reference_share),
            percent(s.synthetic_share),
            "too few" if s.score is None else format_score(s.score),
        )
        for s in result.labels.scores[:5]
    )
    show(table(["Labels, worst first", ">Reference", ">Synthetic", ">Text SQS"], rows))
    show("")


def _show_label_hint(result: Result) -> None:
    if hint := label_hint(result):
        show(styled(hint, "yellow"), "")


def _show_inputs(result: Result) -> None:
    for side in SIDES:
        source, statistics = getattr(result.method, side), getattr(result.statistics, side)
        columns = f", column {' and '.join(source.columns)}" if source.columns else ""
        scored = f"{source.sample_size:,}{' cells' * bool(result.columns)} scored"
        counts = f"{statistics.row_count:,} rows, {statistics.missing_values:,} missing, {scored}"
        show(styled(f"{side.capitalize()}: {source.name}{columns}: {counts}", "dim"))
    duplicated = result.statistics.synthetic.training_lines_duplicated
    note = f". {duplicates_note(result)}" if duplicated else ""
    show(styled(f"Training lines duplicated: {duplicated:,}{note}", "yellow" if duplicated else "dim"))
    for check in result.all_checks:
        if check.status == "clear" and check.rows:
            show(
                styled(
                    f"No finding, but {check.kind} matched rows {list_rows(check.rows)}. {check.note or ''}", "yellow"
                )
            )
    show(*(styled(sentence, "dim") for sentence in describe_scope(result)))


def _id(evaluation: Evaluation) -> str:
    """Commands take the first 8 characters too."""
    return str(evaluation.id)[: 8 if is_narrow() else None]


def _score_cells(title: str, score: Score | Figure) -> tuple[object, ...]:
    return styled(title, "bold"), styled(format_score(score.score), "bold"), describe_interval(score.interval)


def _rank(standing: Standing | RankedRun) -> str:
    return f"{'=' * standing.tied}{standing.rank}"


def _figures_of(runs: Iterable[Measured | None], first: str = "score") -> list[RankedBy]:
    """Those that any of the runs has."""
    present = {by for run in runs if run for by in run.readings}
    return sorted((by for by in RANKED_BY if by in present), key=lambda by: by != first)


def _outcome_headings(figures: Sequence[RankedBy]) -> list[str]:
    return [*(f">{TITLES[by]}{'' if is_narrow() else ' (95% interval)'}" for by in figures), "Verdict"]


def _outcome_cells(run: Summary | Result | None, figures: Sequence[RankedBy], status: str = "") -> list[object]:
    if run is None:
        return [*("" for _ in figures), styled(f"({status})", "dim")]
    cells = {
        by: styled(format_score(score)) + styled("" if is_narrow() else f" ({describe_interval(interval)})", "dim")
        for by, (score, interval) in run.readings.items()
    }
    return [*(cells.get(by, "") for by in figures), _verdict(run.verdict)]


def _name(finding: Finding) -> str:
    return finding.kind + (f" in {finding.column}" if finding.column else "")


def _verdict(verdict: Verdict) -> Text:
    return styled(verdict, VERDICT_STYLES.get(verdict, "bold"))


def _outcome(gap: Difference, comparison: Comparison) -> Text:
    style = "bold" if is_overruled(gap, comparison) else OUTCOME_STYLES.get(gap.outcome, "bold")
    return styled(describe_outcome(gap), style)
