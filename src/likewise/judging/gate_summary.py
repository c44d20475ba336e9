"""A gate's outcome as Markdown, for a pull request."""

import re

from likewise.schema.responses import Comparison, Difference, Evaluation
from likewise.schema.result import Result, Score, format_score
from likewise.schema.wording import describe_gap


def summarise(evaluation: Evaluation, result: Result, reasons: list[str], comparison: Comparison | None) -> str:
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
