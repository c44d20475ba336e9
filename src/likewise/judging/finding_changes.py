"""Every finding of either of two runs, with its share in both."""

from collections.abc import Iterator
from statistics import NormalDist
from typing import NamedTuple

from likewise.judging.differences import TAIL
from likewise.schema.findings import Finding, Kind
from likewise.schema.kinds import PRIVACY_KINDS
from likewise.schema.responses import FindingChange, Outcome, Sighting
from likewise.schema.result import Result

MIN_STANDARD_ERRORS = NormalDist().inv_cdf(1 - TAIL)


class Subject(NamedTuple):
    kind: Kind
    column: str | None
    """The digest of the reference's column, since two runs may name theirs differently."""


def finding_changes(before: Result, after: Result) -> Iterator[FindingChange]:
    """Privacy first, and otherwise the candidate's findings and then the baseline's, each in its own order."""
    earlier, later = _findings(before), _findings(after)
    for subject in sorted(later | earlier, key=lambda subject: subject.kind not in PRIVACY_KINDS):
        finding = later.get(subject) or earlier[subject]
        old, new = _sighting(before, subject, earlier.get(subject)), _sighting(after, subject, later.get(subject))
        rows = [getattr((run.columns or [run])[0].method, finding.side).sample_size for run in (before, after)]
        yield FindingChange(
            finding=finding, baseline=old, candidate=new, outcome=_outcome(finding.kind, old, new, rows)
        )


def _findings(result: Result) -> dict[Subject, Finding]:
    digests = {name: each.method.reference.digest for each in result.columns for name in each.method.synthetic.columns}
    return {Subject(finding.kind, digests.get(finding.column or "")): finding for finding in result.findings}


def _sighting(result: Result, subject: Subject, finding: Finding | None) -> Sighting:
    if finding:
        return Sighting(status="raised", share=finding.share)
    part = next((column for column in result.columns if column.method.reference.digest == subject.column), result)
    check = next((check for check in part.checks if check.kind == subject.kind), None)
    return Sighting(status=check.status, share=check.share) if check else Sighting(status="not_run", share=None)


def _outcome(kind: Kind, old: Sighting, new: Sighting, rows: list[int]) -> Outcome:
    if old.share is None or new.share is None:
        return "not_comparable"
    if old.status != new.status:
        return "worse" if new.status == "raised" else "better"
    # A two-proportion z-test. Leaks are counted and not estimated, so any change in them is one.
    pooled = (old.share * rows[0] + new.share * rows[1]) / sum(rows)
    error = 0 if kind in PRIVACY_KINDS else (pooled * (1 - pooled) * sum(1 / count for count in rows)) ** 0.5
    if abs(new.share - old.share) <= MIN_STANDARD_ERRORS * error:
        return "too_close"
    return "worse" if new.share > old.share else "better"
