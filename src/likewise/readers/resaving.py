"""A list or a frame as JSON Lines, which the service reads as the library would have read the original."""

import json
from collections.abc import Sequence

from likewise.readers.chats import is_chat
from likewise.readers.columns import fields
from likewise.readers.contents import plain_value
from likewise.readers.names import fold
from likewise.readers.reading import read_table
from likewise.readers.sources import Source, open_table
from likewise.schema.options import Options
from likewise.settings import Settings

BARE_TEXT = "text"


def as_json_lines(
    source: Source, part: str, columns: Sequence[str], options: Options, settings: Settings
) -> tuple[list[str], list[str]]:
    """The columns to score, and a line for each row. The rows are read here first, so a mistake costs no upload."""
    label_column = options.label_column_of(part)
    with open_table(source, f"the {part} data", settings) as table:
        datasets = read_table(table, columns, label_column, part != "holdout", options.role)
        scored = [dataset.column or BARE_TEXT for dataset in datasets]
        needed = {fold(part) for each in (*scored, label_column or "") for part in (each, each.split(".")[0])}
        withheld = set(map(fold, options.ignore_column)) - needed
        rows = (
            {key: None if fold(key) in withheld else value for key, value in _named(row, scored[0]).items()}
            for row in table.rows()
        )
        # Of several columns that were not asked for, the service keeps those that every side has.
        return scored if columns or len(scored) == 1 else [], [json.dumps(row, default=plain_value) for row in rows]


def _named(row: object, column: str) -> dict[str, object]:
    if isinstance(row, dict):
        return {str(key): value for key, value in row.items()}
    return dict(fields(row)) if isinstance(row, list | tuple) and not is_chat(row) else {column: row}
