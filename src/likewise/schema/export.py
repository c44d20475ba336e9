"""History as flat rows, for spreadsheets and data frames."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from likewise.schema.figures import FIGURE_NAMES
from likewise.schema.findings import SIDES
from likewise.schema.responses import Evaluation
from likewise.schema.result import SideStatistics, SyntheticStatistics, grade_of

ExportFormat = Literal["csv", "json"]

RUN_FIELDS = ("id", "project", "run", "model", "tags", "parameters", "status", "error", "created_at", "finished_at")
SUMMARY_FIELDS = ("verdict", "score", "semantic", "structure", "findings", "series")
FIELDS = (
    *RUN_FIELDS,
    *SUMMARY_FIELDS,
    "grade",
    "score_low",
    "score_high",
    *(f"reference_{name}" for name in SideStatistics.model_fields),
    *(f"synthetic_{name}" for name in SyntheticStatistics.model_fields),
    *(f"{name}{end}" for name in FIGURE_NAMES for end in ("", "_low", "_high")),
)
FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def flatten(evaluation: Evaluation) -> dict[str, Any]:
    row = dict.fromkeys(FIELDS) | evaluation.model_dump(mode="json", include=set(RUN_FIELDS))
    if summary := evaluation.summary:
        row |= summary.model_dump(include=set(SUMMARY_FIELDS))
        row["grade"] = grade_of(summary.score)
        for name, (score, (low, high)) in summary.readings.items():
            row |= {name: score, f"{name}_low": low, f"{name}_high": high}
        row |= {f"{side}_{name}": value for side in SIDES for name, value in getattr(summary.statistics, side)}
    return row


def export(pages: Iterable[list[Evaluation]], format: ExportFormat) -> Iterator[str]:
    if format == "csv":
        # The byte-order mark is how Excel knows UTF-8.
        yield "\ufeff" + csv_lines([FIELDS])
        for page in pages:
            yield csv_lines(map(as_cell, flatten(evaluation).values()) for evaluation in page)
    else:
        yield "["
        for index, page in enumerate(pages):
            yield ("," if index and page else "") + json.dumps(list(map(flatten, page)), ensure_ascii=False)[1:-1]
        yield "]\n"


def csv_lines(rows: Iterable[Iterable[Any]]) -> str:
    lines = io.StringIO()
    # With all text quoted, a spreadsheet that splits at semicolons cannot start a new cell inside a name.
    csv.writer(lines, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return lines.getvalue()


def as_cell(value: Any) -> Any:
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, list):
        value = " ".join(value)
    if isinstance(value, str) and value.lstrip().startswith(FORMULA_STARTS):
        return f"'{value}"
    return value
