"""What to generate next, as a table or as lines for a prompt."""

from collections.abc import Sequence
from pathlib import Path

from likewise.schema import tables
from likewise.schema.topics import Gap

PLAIN_SUFFIXES = (".md", ".txt")
SUFFIXES = (*tables.SUFFIXES, *PLAIN_SUFFIXES)
COLUMNS = {
    "label": str,
    "topic": int,
    "phrases": list,
    "reference_share": float,
    "synthetic_share": float,
    "rows_lacking": int,
    "prompt": str,
}


def save_gaps(path: Path, gaps: Sequence[Gap]) -> None:
    tables.check_table_name(path, SUFFIXES)
    if path.suffix.lower() in PLAIN_SUFFIXES:
        path.write_text("".join(f"- {gap.prompt}\n" for gap in gaps), encoding="utf-8")
    else:
        tables.save_table(path, COLUMNS, ({name: getattr(gap, name) for name in COLUMNS} for gap in gaps))
