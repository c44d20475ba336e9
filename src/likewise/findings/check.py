"""What every check returns, and the test that an excess over real data must pass to become a finding."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from math import lgamma
from typing import TYPE_CHECKING

import numpy as np

from likewise.arrays import Integers, Mask
from likewise.corpus import Corpus
from likewise.diagnosis import PRIVACY_KINDS, Check, Example, Excerpt, Finding, Kind

if TYPE_CHECKING:
    from likewise.findings.comparison import Explained

# For each check. Over 13 checks, clean data gets a finding at most 2.6% of the time, and a privacy finding 0.8%.
FALSE_ALARM_RATE = 0.002
MAX_EXAMPLES = 20
MAX_EXCERPT_CHARACTERS = 600


@dataclass(frozen=True)
class Outcome:
    check: Check
    finding: Finding | None = None
    examples: Sequence[Example] = ()
    explains: "Explained" = field(default_factory=dict)
    """Rows that later checks leave out, so that one defect gets one name."""


def not_run(kind: Kind, note: str) -> Outcome:
    return Outcome(Check(kind=kind, status="not_run", note=note))


def clear(
    kind: Kind, share: float, expected_share: float, rows: Sequence[int] = (), note: str | None = None
) -> Outcome:
    check = Check(kind=kind, status="clear", share=share, expected_share=expected_share, rows=list(rows), note=note)
    return Outcome(check)


def raised(finding: Finding, examples: Iterable[Example] = (), explains: "Explained | None" = None) -> Outcome:
    """Only the first few `examples` are read, so pass a generator."""
    check = Check(
        kind=finding.kind,
        status="raised",
        share=finding.share,
        expected_share=finding.expected_share,
        rows=finding.rows if finding.kind in PRIVACY_KINDS else [],
    )
    return Outcome(check, finding, list(islice(examples, MAX_EXAMPLES)), explains or {})


def excess_p_value(count: int, total: int, natural_count: int, natural_total: int) -> float:
    """Fisher's exact test, one-sided: the chance of `count` or more, were both sides drawn from the same rows."""
    hits, rows = count + natural_count, total + natural_total
    first = _log_choose(total, count) + _log_choose(natural_total, natural_count) - _log_choose(rows, hits)
    more = np.arange(count, min(hits, total), dtype=np.float64)
    steps = np.log((hits - more) * (total - more) / ((more + 1) * (natural_total - hits + more + 1)))
    return min(1.0, float(np.exp(first + np.append(0, np.cumsum(steps))).sum()))


def is_significant(count: int, total: int, natural_count: int, natural_total: int, tries: float = 1) -> bool:
    """Whether `count` of `total` is beyond chance. `tries` is how many such counts the one check looked at."""
    return excess_p_value(count, total, natural_count, natural_total) * tries < FALSE_ALARM_RATE


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)


def row_numbers(corpus: Corpus, chosen: Mask | Integers) -> list[int]:
    numbers = corpus.dataset.row_numbers
    return sorted({numbers[index] for index in np.arange(len(corpus))[chosen].tolist()})


def excerpt(corpus: Corpus, index: int, marks: Sequence[tuple[int, int]] = ()) -> Excerpt:
    """A long row is cut to the stretch around its first mark, with an ellipsis where text was left out."""
    text = corpus.dataset.texts[index]
    lead_in = marks[0][0] - MAX_EXCERPT_CHARACTERS // 4 if marks else 0
    start = max(0, min(lead_in, len(text) - MAX_EXCERPT_CHARACTERS))
    end = min(len(text), start + MAX_EXCERPT_CHARACTERS)
    before, after = "…" * (start > 0), "…" * (end < len(text))
    shift = len(before) - start
    return Excerpt(
        row=corpus.dataset.row_numbers[index],
        text=before + text[start:end] + after,
        marks=[(first + shift, min(last, end) + shift) for first, last in marks if first < end],
    )


def percent(share: float) -> str:
    """Never 0% of something that happened, nor 100% of something that did not always."""
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.99 < share < 1:
        return "over 99%"
    return f"{share:.0%}" if share == 0 or share >= 0.0995 else f"{share:.1%}".replace(".0%", "%")
