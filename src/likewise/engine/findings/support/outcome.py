"""What every check returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING

from likewise.schema.findings import Check, Example, Finding, Kind
from likewise.schema.kinds import KINDS
from likewise.schema.wording import percent

if TYPE_CHECKING:
    from likewise.engine.findings.sides import Explained

MAX_EXAMPLES = 20


@dataclass(frozen=True)
class Outcome:
    check: Check
    finding: Finding | None = None
    examples: Sequence[Example] = ()
    explains: Explained = field(default_factory=dict)
    """Rows that later checks leave out, so that one defect gets one name."""


def not_run(kind: Kind, note: str) -> Outcome:
    return Outcome(Check(kind=kind, status="not_run", note=note))


def clear(
    kind: Kind, share: float, expected_share: float, rows: Sequence[int] = (), note: str | None = None
) -> Outcome:
    check = Check(kind=kind, status="clear", share=share, expected_share=expected_share, rows=list(rows), note=note)
    return Outcome(check)


def unsure(kind: Kind, share: float, expected_share: float, rows: Sequence[int]) -> Outcome:
    """The excess is large enough for a finding, but not significant."""
    note = (
        f"It saw {percent(share)} of rows, against {percent(expected_share)} of real ones, but they are too few to "
        "rule out chance. Read them, or score more rows."
    )
    return clear(kind, share, expected_share, rows, note)


def raised(finding: Finding, examples: Iterable[Example] = (), explains: Explained | None = None) -> Outcome:
    """Only the first few `examples` are read, so pass a generator."""
    declared = KINDS[finding.kind]
    check = Check(
        kind=finding.kind,
        status="raised",
        share=finding.share,
        expected_share=finding.expected_share,
        rows=finding.rows if declared.privacy or declared.lists_rows else [],
    )
    return Outcome(check, finding, list(islice(examples, MAX_EXAMPLES)), explains or {})
