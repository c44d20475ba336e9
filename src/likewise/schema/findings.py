"""What is wrong with the synthetic text. Only `Evidence` may hold a row's text or an identifier."""

from typing import Literal, get_args

from likewise.schema.figures import Figure
from likewise.schema.record import Open, Record

Verdict = Literal["pass", "review", "fail"]
Side = Literal["reference", "synthetic"]
SIDES: tuple[Side, ...] = get_args(Side)
Kind = str
"""A key of `kinds.KINDS`, or a kind that only a newer service knows."""


class Finding(Record):
    kind: Kind
    message: str
    share: float
    """The share of rows affected, from 0 to 1."""
    expected_share: float
    """The share that real data shows by itself."""
    rows: list[int]
    """Row numbers in the file of `side`. The first row of data is 1."""
    advice: str
    side: Open[Side] = "synthetic"
    phrases: list[str] = []
    """Key phrases that name a topic or a wording. Each occurs in at least 10 rows."""
    column: str | None = None
    """Set when several columns were scored."""
    severe: bool = False
    """Whether the labels, or the pairs, are mostly wrong or no better than random. The verdict is then `fail`."""


class Check(Record):
    """What one kind of check saw, whether or not that became a finding."""

    kind: Kind
    status: Open[Literal["raised", "clear", "not_run"]]
    share: float | None = None
    expected_share: float | None = None
    rows: list[int] = []
    """Those of a privacy, label or pair finding, and those that a check saw but that are no finding."""
    note: str | None = None
    """Why the check did not run, or why its matches are no finding."""


class Measure(Record):
    name: str
    title: str
    meaning: str
    value: float
    real_value: float
    """The same measure for real text."""
    unit: Open[Literal["share", "number"]]


class LabelScore(Record):
    label: str
    reference_share: float
    synthetic_share: float
    score: float | None
    """Text SQS of the label's rows; none when a side has too few."""
    semantic: float | None
    structure: float | None


class Utility(Record):
    """Accuracy on real rows of one classifier trained on synthetic rows, and of one trained on real rows."""

    synthetic_accuracy: float
    real_accuracy: float
    majority_accuracy: float


class Labels(Record):
    imbalance: float
    """The share of synthetic rows that would need another label for the two sides to match."""
    scores: list[LabelScore]
    """Worst first."""
    utility: Utility | None


class Excerpt(Record):
    row: int
    text: str
    marks: list[tuple[int, int]] = []
    """Stretches of `text` to highlight, as start and end offsets in order, without overlap."""


class Example(Record):
    synthetic: Excerpt | None = None
    reference: Excerpt | None = None
    note: str | None = None
    """What is wrong with the row, where its text does not show that."""


class Evidence(Record):
    """Rows behind a finding. Confidential, like the reference itself."""

    kind: Kind
    examples: list[Example]
    column: str | None = None


class CheckedFile(Record):
    rows: int
    """All of them are checked for copied wording and personal details."""
    fields: list[str]
    """Each with all that is nested in it. Empty if the rows are bare texts."""
    unread: list[str]
    """What else the file holds."""
    texts: int
    """Its cells and turns that hold prose."""
    texts_compared: int
    """Those of them that were checked for rewording."""


class Checked(Record):
    """What the privacy checks covered."""

    reference: CheckedFile
    synthetic: CheckedFile
    ignored: list[str]
    row_keys: list[str]
    """Synthetic fields that were left out, since they only number the rows or carry the reference's row ids."""
    public_reference: bool


class Membership(Record):
    """How well nearness to the synthetic text tells reference rows from holdout rows."""

    auc: float
    """0.5 is chance, and 1 is always."""
    interval: tuple[float, float]
    reference_rows: int
    holdout_rows: int


class Diagnosis(Record):
    verdict: Open[Verdict]
    findings: list[Finding]
    """Privacy findings first, then the others that fail, and then by size of effect."""
    checks: list[Check]
    measures: list[Measure]
    utility: Figure | None = None
    """The macro-F1 on real rows of a classifier trained on the synthetic rows. It needs labels."""
    coverage: Figure | None = None
    """The share of real rows with a synthetic row nearby. Both are absent from a result stored without them."""
    labels: Labels | None = None
    unused_label_column: str | None = None
    """A column of both files that looks like labels, when no label column was given."""
    checked: Checked | None = None
    """Absent from a single column's result, and from one stored before this was recorded."""
    membership: Membership | None = None
    """It needs a holdout."""
    evidence: list[Evidence] = []
    """Empty unless text was asked for."""
