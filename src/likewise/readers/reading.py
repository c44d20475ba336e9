"""From a source to one dataset for each chosen column."""

from array import array
from collections.abc import Sequence

from likewise.errors import InputError
from likewise.readers.batches import REPLY, reply_of
from likewise.readers.cells import Chat, normalise, to_label, to_text
from likewise.readers.columns import Columns, cell
from likewise.readers.contents import Contents
from likewise.readers.dataset import Dataset
from likewise.readers.hints import NO_HINTS, Hints
from likewise.readers.shapes import is_optional
from likewise.readers.sources import Source, open_table
from likewise.readers.table import FEWEST_ROWS, Table, past_limit
from likewise.settings import Settings

LONG_TEXT = 1_000


def read_datasets(
    source: Source,
    *,
    name: str = "the data",
    columns: Sequence[str] = (),
    preferred: Sequence[str] = (),
    label_column: str | None = None,
    needs_labels: bool = True,
    role: str | None = None,
    hints: Hints = NO_HINTS,
    settings: Settings,
) -> list[Dataset]:
    """One dataset for each of `columns`, else of `preferred` if the source has them all, else for the obvious text.

    `name` is for sources without one.
    """
    with open_table(source, name, settings, hints) as table:
        return read_table(table, columns, label_column, needs_labels, role, preferred)


def read_table(
    table: Table,
    columns: Sequence[str],
    label_column: str | None,
    needs_labels: bool,
    role: str | None,
    preferred: Sequence[str] = (),
) -> list[Dataset]:
    table.check_size()
    found = Columns(table)
    if not columns and all(map(found.named, preferred)):
        columns = preferred
    chosen = [found.find_text(column) or found.obvious() for column in columns or found.shape()] or [found.obvious()]
    if len(set(chosen)) < len(chosen):
        raise InputError(f"The same column of {table.name} was chosen twice; name each column once.")
    label = None if label_column is None else found.find_labels(label_column, needs_labels)
    datasets = collect(found, chosen, label, role)
    if not columns and len(datasets) > 1:
        datasets = [each for each in datasets if len(each.texts) >= FEWEST_ROWS or not is_optional(each.column)]
    for dataset in datasets:
        require_enough_rows(dataset.name, dataset.column, dataset.row_count, len(dataset.texts), role)
    return datasets


def collect(found: Columns, chosen: Sequence[str | None], label: str | None, role: str | None) -> list[Dataset]:
    table, settings = found.table, found.table.settings
    kept: list[tuple[str | None, list[str], array[int], list[str | None], dict[int, Sequence[int]]]]
    kept = [(column, [], array("q"), [], {}) for column in chosen]
    names: set[object] = set()
    # One copy of each label and long text, however often it is repeated.
    shared: dict[str, str] = {}
    contents = Contents(columns=table.columns, unread=table.unread)
    number = 0
    for number, row in enumerate(table.rows(), 1):
        contents.add_row(number, row)
        if not table.columns and isinstance(row, dict):
            names.update(row)
        for column, texts, row_numbers, labels, turn_lengths in kept:
            if text := to_text(reply_of(row) if found.has_replies and column == REPLY else cell(row, column), role):
                if len(text) > settings.max_row_characters:
                    raise past_limit(f"Row {number:,} of {table.name}", "max_row_characters", settings)
                if isinstance(text, Chat):
                    turn_lengths[len(texts)], text = text.turn_lengths, str(text)
                texts.append(shared.setdefault(text, text) if len(text) > LONG_TEXT else text)
                row_numbers.append(number)
                if label is not None:
                    value = to_label(cell(row, label)) if isinstance(row, dict | list | tuple) else None
                    labels.append(value and shared.setdefault(value, value))
        # Parquet and Excel store a repeated text once, so their size on opening does not bound this.
        if contents.characters > settings.max_file_bytes:
            raise past_limit(table.name, "max_file_bytes", settings)
    return [
        Dataset(
            name=table.name,
            column=column and normalise(column),
            column_count=len(table.columns) or len(names) or 1,
            row_count=number,
            texts=texts,
            row_numbers=row_numbers,
            labels=None if label is None else labels,
            turn_lengths=turn_lengths,
            contents=contents,
            blank_lines=table.blank_lines,
            shards=table.shards,
            has_file_per_row=table.has_file_per_row,
        )
        for column, texts, row_numbers, labels, turn_lengths in kept
    ]


def require_enough_rows(name: str, column: str | None, row_count: int, usable: int, role: str | None) -> None:
    if usable >= FEWEST_ROWS:
        return
    where = f" in column {column!r}" if column else ""
    if row_count == 0:
        problem = "is empty: it has no rows"
    elif usable == 0:
        cause = "null or empty" + (f", or has no turn by the role {role!r}" if role else "")
        problem = f"has no text{where}: every row is {cause}"
    else:
        problem = f"has only {usable} usable row{'s' * (usable > 1)}{where}"
    raise InputError(f"{name} {problem}; at least {FEWEST_ROWS} rows of text are needed.")
