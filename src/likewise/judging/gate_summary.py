"""A gate's outcome as Markdown, for a pull request."""

import re

from likewise.schema.responses import Comparison, Difference, Evaluation
from likewise.schema.result import Result, Score, format_score
from likewise.schema.scope import describe_scope
from likewise.schema.wording import SCORES, describe_gap, describe_interval, describe_outcome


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
        *(
            _score_row(name.title, getattr(result, name.field), gaps.differences[index] if gaps else None)
            for index, name in enumerate(SCORES)
        ),
        "",
    ]
    for finding in result.findings:
        novelty = " (new)" if gaps and finding in gaps.appeared else ""
        column = f" in {_literal(finding.column)}" if finding.column else ""
        lines.append(f"- **{finding.kind}**{column}{novelty}: {_prose(finding.message)} {_prose(finding.advice)}")
    lines += [f"- Gone since the baseline: {finding.kind}" for finding in (gaps.went_away if gaps else ())]
    scope = " ".join(map(_prose, describe_scope(result)))
    return "\n".join(lines).rstrip() + f"\n\n{scope}\n"


def _score_row(title: str, score: Score, gap: Difference | None) -> str:
    change = f" {describe_gap(gap)}, {describe_outcome(gap)} |" if gap else ""
    return f"| {title} | {format_score(score.score)} | {describe_interval(score.interval)} | {score.grade} |{change}"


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
