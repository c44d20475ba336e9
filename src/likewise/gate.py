"""Whether a run may ship, and the summary for a pull request."""

import re

from likewise.resources import Comparison, Difference, Evaluation, Gate
from likewise.result import Result, Score, format_score


def apply_gate(evaluation: Evaluation, result: Result, min_score: float | None, comparison: Comparison | None) -> Gate:
    reasons = []
    score = result.synthetic_data_quality_score.score
    if result.verdict == "fail":
        kinds = ", ".join(dict.fromkeys(finding.kind for finding in result.findings))
        reasons.append(f"The verdict is fail, with these findings: {kinds}.")
    if min_score is not None and score < min_score:
        reasons.append(f"Text SQS is {score:g}, under the minimum of {min_score:g}.")
    if comparison and comparison.outcome == "worse":
        reasons.append(f"Text SQS is worse than the baseline's: {describe_gap(comparison)}.")
    # Passing here would let a changed reference switch the baseline check off unnoticed.
    if comparison and comparison.outcome == "not_comparable":
        reasons.append(f"The baseline cannot be used; choose or pin another. {comparison.reason}")
    markdown = _summarise(evaluation, result, reasons, comparison)
    return Gate(passed=not reasons, reasons=reasons, evaluation=evaluation, comparison=comparison, markdown=markdown)


def describe_gap(gap: Difference) -> str:
    if gap.interval is None:
        return "not comparable"
    return f"{gap.difference:+.1f} ({gap.interval[0]:+.1f} to {gap.interval[1]:+.1f})"


def _summarise(evaluation: Evaluation, result: Result, reasons: list[str], comparison: Comparison | None) -> str:
    gaps = comparison if comparison and comparison.interval else None
    lines = [
        f"### Likewise gate {'failed' if reasons else 'passed'}: {_literal(evaluation.run)}",
        "",
        *([*(f"- {reason}" for reason in reasons), ""] if reasons else []),
        f"Verdict: **{result.verdict}**" + (f". Baseline: {_literal(gaps.baseline.run)}" if gaps else ""),
        "",
        "| | Score | 95% interval | Grade |" + (" Against the baseline |" if gaps else ""),
        "|---|--:|--:|---|" + ("---|" if gaps else ""),
        _score_row("Text SQS", result.synthetic_data_quality_score, gaps),
        _score_row("Semantic", result.semantic_similarity, gaps.semantic_similarity if gaps else None),
        _score_row("Structure", result.structure_similarity, gaps.structure_similarity if gaps else None),
        "",
    ]
    for finding in result.findings:
        novelty = " (new)" if gaps and finding in gaps.appeared else ""
        column = f" in {_literal(finding.column)}" if finding.column else ""
        lines.append(f"- **{finding.kind}**{column}{novelty}: {_prose(finding.message)} {_prose(finding.advice)}")
    lines += [f"- Gone since the baseline: {finding.kind}" for finding in (gaps.went_away if gaps else ())]
    return "\n".join(lines).rstrip() + "\n"


def _score_row(title: str, score: Score, gap: Difference | None) -> str:
    low, high = score.interval
    change = f" {describe_gap(gap)}, {gap.outcome.replace('_', ' ')} |" if gap else ""
    return f"| {title} | {format_score(score.score)} | {low:.1f} to {high:.1f} | {score.grade} |{change}"


def _prose(sentence: str) -> str:
    """A finding's sentence, in which only quoted phrases come from the data."""
    pieces = re.split("(“[^”]*”)", sentence)
    return "".join(
        _literal(p) if odd % 2 else re.sub(r"([\\`*_\[\]<>|&~@#$!])", r"\\\1", p) for odd, p in enumerate(pieces)
    )


def _literal(text: str) -> str:
    """A code span: the one place where Markdown hosts make no link, mention or markup of what a user wrote."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {' '.join(text.split())} {fence}"
