"""Every kind of finding, and what follows from it: the verdict, the order of findings, and what `clean` drops."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from likewise.errors import InputError
from likewise.schema.findings import Finding, Kind, Verdict


@dataclass(frozen=True)
class Failure:
    """When a finding makes the verdict `fail`, and what the report then leads with."""

    headline: str
    explanation: str
    above_share: float | None = None
    """None if any share of rows fails."""
    only_if_severe: bool = False

    def applies_to(self, share: float, severe: bool = False) -> bool:
        return (self.above_share is None or share > self.above_share) and (severe or not self.only_if_severe)


@dataclass(frozen=True)
class Declaration:
    title: str
    meaning: str
    privacy: bool = False
    failure: Failure | None = None
    """Without one, the finding makes the verdict `review`."""
    cleaned: bool = False
    """Whether `clean` drops its rows."""
    lists_rows: bool = False
    """Whether its check lists the suspect rows too, as a privacy check does."""
    points_at_rows: bool = True
    """Whether a finding names synthetic rows, which `clean --drop` can then drop."""
    needs_labels: bool = False
    """Without a label column its check does not apply, which is no gap worth a mention."""
    checks: Mapping[str, int] = field(default_factory=dict)
    """Each module that looks for it, and its turn. `NAME` is `check_NAME` in `engine/findings/quality/NAME.py`. The
    rows that one finding explains are hidden from later turns, so specific checks go first. The privacy kinds come
    from the audit, which runs before them all, and `low_utility` from the classifier that measures utility."""


LEAK = Failure(
    "Do not share this data: it repeats parts of the reference.",
    "No score makes up for this. Drop the leaked rows or fix the generator, then score again.",
)
MOSTLY_EMPTY = Failure(
    "Do not use this data: over half of its rows are empty.",
    "No score makes up for this: it describes only the rows that have text.",
    above_share=0.5,
)
WRONG_LABELS = Failure(
    "Do not train on this data: its labels do not fit its text.",
    "No score makes up for this: Text SQS does not read the labels.",
    only_if_severe=True,
)
MISMATCHED = Failure(
    "Do not train on this data: most answers do not fit their prompts.",
    "No score makes up for this: Text SQS does not see which answer goes with which prompt.",
    only_if_severe=True,
)
# For a result whose verdict came from another version's rules.
UNEXPLAINED = Failure("Do not use this data: it fails a check.", "No score makes up for this. The findings say why.")

# In the order in which a result lists its checks.
KINDS: dict[Kind, Declaration] = {
    "copied_rows": Declaration(
        "Copied rows", "A reference row appears again", privacy=True, failure=LEAK, cleaned=True
    ),
    "near_copies": Declaration(
        "Near copies", "A reference row appears with small edits", privacy=True, failure=LEAK, cleaned=True
    ),
    "copied_spans": Declaration(
        "Copied passages",
        "A whole reference row, or a long stretch of one, appears inside a row",
        privacy=True,
        failure=LEAK,
        cleaned=True,
    ),
    "replayed_identifiers": Declaration(
        "Replayed identifiers",
        "A real contact detail, number, key, or name with its address or date appears",
        privacy=True,
        failure=LEAK,
        cleaned=True,
    ),
    "reworded_copies": Declaration(
        "Reworded copies",
        "A reference row appears in other words or another language",
        privacy=True,
        failure=LEAK,
        cleaned=True,
    ),
    "missing_topics": Declaration(
        "Missing topics",
        "The reference covers things that the synthetic text does not",
        points_at_rows=False,
        checks={"missing_topics": 90, "missing_labels": 100},
    ),
    "off_topic": Declaration(
        "Off-topic rows", "A row is about something that the reference is not", checks={"off_topic": 70}
    ),
    "repeated_rows": Declaration(
        "Repeated rows",
        "Many rows say nearly the same thing",
        cleaned=True,
        checks={"repeated_rows": 30, "variety": 80},
    ),
    "stock_phrases": Declaration(
        "Stock phrases", "Some wording is far more common than in the reference", checks={"stock_phrases": 60}
    ),
    "loops": Declaration("Loops", "A row says the same words over and over", cleaned=True, checks={"loops": 20}),
    "model_debris": Declaration(
        "Model debris",
        "A row holds a refusal, an error, a placeholder, a chat token or other leavings of the generator",
        cleaned=True,
        checks={"model_debris": 25},
    ),
    "truncated_rows": Declaration("Truncated rows", "A row stops before its end", checks={"truncated_rows": 50}),
    "language_shift": Declaration("Language shift", "A row is in another language", checks={"language_shift": 40}),
    "empty_rows": Declaration(
        "Empty rows", "A row has no text", failure=MOSTLY_EMPTY, cleaned=True, checks={"empty_rows": 10}
    ),
    "wrong_labels": Declaration(
        "Wrong labels",
        "A row's text belongs to another label",
        failure=WRONG_LABELS,
        lists_rows=True,
        needs_labels=True,
        checks={"wrong_labels": 27},
    ),
    "mismatched_pairs": Declaration(
        "Mismatched pairs",
        "An answer does not belong to its prompt",
        failure=MISMATCHED,
        lists_rows=True,
        checks={"mismatched_pairs": 28},
    ),
    "low_utility": Declaration(
        "Low utility",
        "A model learns less from these rows than from as many real ones",
        points_at_rows=False,
        needs_labels=True,
    ),
    "distinguishable": Declaration(
        "Easy to tell apart", "A classifier can pick out the synthetic rows", checks={"distinguishable": 110}
    ),
}

PRIVACY_KINDS = tuple(kind for kind, declared in KINDS.items() if declared.privacy)
CLEANED_KINDS = tuple(
    sorted(
        (kind for kind, declared in KINDS.items() if declared.cleaned),
        key=lambda kind: min(KINDS[kind].checks.values(), default=0),
    )
)
"""In the order of their checks."""


def declaration_of(kind: Kind) -> Declaration:
    """A kind that only a newer service knows goes by its name."""
    return KINDS.get(kind) or Declaration(kind.replace("_", " ").capitalize(), "")


def kinds_with_rows(asked: Kind | Iterable[Kind]) -> list[Kind]:
    """Refuses any kind whose rows cannot be dropped."""
    kinds = [asked] if isinstance(asked, str) else list(asked)
    offered = [kind for kind, declared in KINDS.items() if declared.points_at_rows]
    for kind in kinds:
        if kind not in offered:
            fault = "points at no synthetic rows" if kind in KINDS else "is no kind of finding"
            raise InputError(f"{kind!r} {fault}; drop one of {', '.join(offered)}.")
    return kinds


def importance(finding: Finding) -> tuple[bool, bool, float]:
    """A key that sorts privacy findings first, then the others that fail, and then by size of effect."""
    return not declaration_of(finding.kind).privacy, not failure_of(finding), finding.expected_share - finding.share


def failure_of(finding: Finding) -> Failure | None:
    failure = declaration_of(finding.kind).failure
    return failure if failure and failure.applies_to(finding.share, finding.severe) else None


def failure_in(findings: Iterable[Finding]) -> Failure | None:
    return next(filter(None, map(failure_of, sorted(findings, key=importance))), None)


def verdict_of(findings: list[Finding]) -> Verdict:
    return "fail" if failure_in(findings) else "review" if findings else "pass"
