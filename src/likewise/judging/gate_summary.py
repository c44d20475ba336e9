"""A gate's outcome as Markdown, for a pull request."""

import re

from likewise.schema.figures import FIGURE_NAMES, Figure
from likewise.schema.responses import Comparison, Difference
from likewise.schema.result import Result, Score, format_score
from likewise.schema.scope import describe_scope
from likewise.schema.wording import (
    SCORES,
    TITLES,
    compared_scores,
    describe_gap,
    describe_interval,
    describe_outcome,
    describe_sighting,
    label_hint,
)


def summarise(name: str, result: Result, reasons: list[str], notes: list[str], comparison: Comparison | None) -> str:
    gaps = {each.title: each.gap for each in compared_scores(comparison)} if comparison else {}
    scores: dict[str, Score | Figure | None] = {each.title: getattr(result, each.field) for each in SCORES}
    scores |= {TITLES[figure]: getattr(result, figure) for figure in FIGURE_NAMES}
    baseline = f". Baseline: {_literal(comparison.baseline.run)}" if comparison and gaps else ""
    lines = [
        f"### Likewise gate {'failed' if reasons else 'passed'}: {_literal(name)}",
        "",
        *([*(f"- {reason}" for reason in reasons), ""] if reasons else []),
        *([" ".join(notes), ""] if notes else []),
        f"Verdict: **{result.verdict}**{baseline}",
        "",
        "| | Score | 95% interval | Grade |" + (" Against the baseline |" if gaps else ""),
        "|---|--:|--:|---|" + ("---|" if gaps else ""),
        *(_score_row(title, score, gaps.get(title)) for title, score in scores.items() if score),
        "",
    ]
    changes = comparison.findings if comparison else []
    for finding in result.findings:
        column = f" in {_literal(finding.column)}" if finding.column else ""
        shares = "".join(
            f" ({describe_sighting(change.baseline)} → {describe_sighting(change.candidate)})"
            for change in changes
            if change.finding == finding
        )
        lines.append(f"- **{finding.kind}**{column}{shares}: {_prose(finding.message)} {_prose(finding.advice)}")
    lines += [f"- Gone since the baseline: {finding.kind}" for finding in (comparison.went_away if comparison else ())]
    scope = " ".join(map(_prose, filter(None, [label_hint(result), *describe_scope(result)])))
    return "\n".join(lines).rstrip() + f"\n\n{scope}\n"


def _score_row(title: str, score: Score | Figure, gap: Difference | None) -> str:
    change = f" {describe_gap(gap)}, {describe_outcome(gap)} |" if gap else ""
    grade = score.grade if isinstance(score, Score) else ""
    return f"| {title} | {format_score(score.score)} | {describe_interval(score.interval)} | {grade} |{change}"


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
