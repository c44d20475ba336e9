"""How results look on a terminal."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.padding import Padding
from rich.text import Text

from likewise.cli.output import is_narrow, local_time, show, styled, table
from likewise.schema.cleaned import Cleaned
from likewise.schema.findings import SIDES, Evidence, Finding, Verdict
from likewise.schema.kinds import declaration_of
from likewise.schema.responses import Comparison, Difference, Evaluation, Gate, Leaderboard
from likewise.schema.result import Result, format_score
from likewise.schema.scope import describe_checked, describe_scope
from likewise.schema.wording import (
    LEADERBOARD_NOTE,
    SCORES,
    SERIES_BASIS,
    describe_gap,
    describe_interval,
    describe_outcome,
    duplicates_note,
    percent,
)

VERDICT_STYLES = {"pass": "bold green", "review": "bold yellow", "fail": "bold red"}
OUTCOME_STYLES = {"better": "bold green", "worse": "bold red"}
LISTED_ROWS = 8


def show_result(result: Result) -> None:
    rows = (
        (
            styled(name.title, "bold"),
            styled(format_score(score.score), "bold"),
            score.grade,
            describe_interval(score.interval),
            getattr(result.classic, name.field),
        )
        for name in SCORES
        for score in [getattr(result, name.field)]
    )
    count = len(result.findings)
    headline = Text.assemble(
        "Verdict: ", _verdict(result.verdict), f", with {count or 'no'} finding{'' if count == 1 else 's'}"
    )
    show(headline, "", table(["", ">Score", "Grade", "95% interval", ">Classic"], rows), "")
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
    headings = ["Id", "Submitted", "Run", "Model", ">Text SQS", "95% interval", "Verdict"]
    rows = [
        [_id(e), local_time(e.created_at), f"{e.project}: {e.run}" if several else e.run, e.model, *_outcome_cells(e)]
        for e in evaluations
    ]
    if is_narrow():
        del headings[-2]
        for cells in rows:
            del cells[-2]
    show(table(headings, rows))


def show_leaderboard(board: Leaderboard) -> None:
    rows = (
        (
            f"{'=' if s.tied else ''}{s.rank}",
            s.evaluation.run,
            s.evaluation.model,
            *_outcome_cells(s.evaluation),
            _id(s.evaluation),
        )
        for s in board.standings
    )
    show(table([">Rank", "Run", "Model", ">Text SQS", "95% interval", "Verdict", "Id"], rows))
    show(styled(LEADERBOARD_NOTE, "dim"))
    if board.has_other_series:
        show(styled(f"Runs with another {SERIES_BASIS} are left out.", "dim"))


def show_comparison(comparison: Comparison) -> None:
    before, after = comparison.baseline, comparison.candidate
    show(styled(f"{after.run} against {before.run}: ") + _outcome(comparison))
    if comparison.reason or not (before.summary and after.summary):
        return show(comparison.reason)
    rows: list[Sequence[object]] = [
        (
            name.title,
            *(format_score(getattr(run, name.summary_field)) for run in (before.summary, after.summary)),
            describe_gap(gap),
            _outcome(gap),
        )
        for name, gap in zip(SCORES, comparison.differences, strict=True)
        if gap
    ]
    rows.append(("Verdict", _verdict(before.summary.verdict), _verdict(after.summary.verdict)))
    show("", table(["", ">Baseline", ">Candidate", "Difference (95% interval)", ""], rows), "")
    for title, findings in (("Appeared", comparison.appeared), ("Went away", comparison.went_away)):
        show(*(styled(f"{title}: {_name(finding)}. ", "bold") + styled(finding.message) for finding in findings))
    return None


def show_gate(gate: Gate) -> None:
    show_evaluation(gate.evaluation)
    if gate.comparison:
        show("")
        show_comparison(gate.comparison)
    show("", styled("Gate passed", "bold green") if gate.passed else styled("Gate failed", "bold red"))
    show(*(f"- {reason}" for reason in gate.reasons))


def show_cleaned(cleaned: Cleaned, output: Path) -> None:
    show(f"Kept {cleaned.rows_kept:,} of {cleaned.rows_read:,} rows in {output}")
    for heading, kinds in (("Dropped", cleaned.dropped), ("Kept, as the reference is public", cleaned.public_matches)):
        if kinds:
            lines = (
                (kind, f"{len(rows):,}", declaration_of(kind).meaning, _list_rows(rows)) for kind, rows in kinds.items()
            )
            show("", table([heading, ">Count", "Why", "Rows"], lines))
    if (left := cleaned.reworded_rows_left) is not None:
        estimate = f"about {left:,}" if left else "next to none"
        warning = f"Rewording is found by statistics, so some reworded rows may remain: {estimate} by our estimate."
        show("", styled(f"{warning} Only generating again, without real rows to rewrite, is safe.", "yellow"))
    show("", *(styled(sentence, "dim") for sentence in describe_checked(cleaned.checked)))


def _list_rows(rows: Sequence[int]) -> str:
    more = len(rows) - LISTED_ROWS
    return ", ".join(map(str, rows[:LISTED_ROWS])) + (f" and {more:,} more" if more > 0 else "")


def _show_findings(findings: Iterable[Finding], evidence: Sequence[Evidence]) -> None:
    for finding in findings:
        rows = _list_rows(finding.rows)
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
    if utility := result.labels.utility:
        show(
            f"A classifier trained on the synthetic rows gets {percent(utility.synthetic_accuracy)} of real rows "
            f"right; trained on real rows, {percent(utility.real_accuracy)}."
        )
    show("")


def _show_inputs(result: Result) -> None:
    for side in SIDES:
        source, statistics = getattr(result.method, side), getattr(result.statistics, side)
        columns = f", column {' and '.join(source.columns)}" if source.columns else ""
        total = f"{statistics.row_count:,} {'cells' if result.columns else 'rows'}"
        counts = f"{total}, {statistics.missing_values:,} missing, {source.sample_size:,} scored"
        show(styled(f"{side.capitalize()}: {source.name}{columns}: {counts}", "dim"))
    duplicated = result.statistics.synthetic.training_lines_duplicated
    note = f". {duplicates_note(result.statistics)}" if duplicated else ""
    show(styled(f"Training lines duplicated: {duplicated:,}{note}", "yellow" if duplicated else "dim"))
    for check in result.all_checks:
        if check.status == "clear" and check.rows:
            show(
                styled(
                    f"No finding, but {check.kind} matched rows {_list_rows(check.rows)}. {check.note or ''}", "yellow"
                )
            )
    show(*(styled(sentence, "dim") for sentence in describe_scope(result)))


def _id(evaluation: Evaluation) -> str:
    """Commands take the first 8 characters too."""
    return str(evaluation.id)[: 8 if is_narrow() else None]


def _outcome_cells(evaluation: Evaluation) -> tuple[object, ...]:
    if summary := evaluation.summary:
        return format_score(summary.score), describe_interval(summary.interval), _verdict(summary.verdict)
    return "", "", styled(f"({evaluation.status})", "dim")


def _name(finding: Finding) -> str:
    return finding.kind + (f" in {finding.column}" if finding.column else "")


def _verdict(verdict: Verdict) -> Text:
    return styled(verdict, VERDICT_STYLES.get(verdict, "bold"))


def _outcome(gap: Difference) -> Text:
    return styled(describe_outcome(gap), OUTCOME_STYLES.get(gap.outcome, "bold"))
