"""Lines of results as a file for a spreadsheet or a script."""

import json
from collections.abc import Iterable, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any

from likewise.errors import InputError
from likewise.installation import require_full_package
from likewise.schema.export import as_cell, csv_lines

SUFFIXES = (".csv", ".json", ".jsonl", ".parquet")
LINES_AT_ONCE = 50_000

Lines = Iterable[Mapping[str, Any]]


def check_table_name(path: Path, suffixes: tuple[str, ...] = SUFFIXES) -> None:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path.name} names no format that can be written; end it in one of {', '.join(suffixes)}.")
    if path.suffix.lower() == ".parquet":
        require_full_package("Writing Parquet")


def save_table(path: Path, columns: Mapping[str, type], lines: Lines) -> None:
    """A column of type `list` holds lists of strings."""
    check_table_name(path)
    if path.suffix.lower() == ".parquet":
        _save_parquet(path, columns, lines)
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        match path.suffix.lower():
            case ".csv":
                file.write("\ufeff")  # It is how Excel knows UTF-8.
                file.writelines(csv_lines([cells]) for cells in chain([columns], map(_cells, lines)))
            case ".json":
                json.dump(list(lines), file, ensure_ascii=False, indent=1)
            case _:
                file.writelines(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)


def _cells(line: Mapping[str, Any]) -> Iterable[Any]:
    return map(as_cell, line.values())


def _save_parquet(path: Path, columns: Mapping[str, type], lines: Lines) -> None:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    types = {int: pa.int64(), float: pa.float64(), bool: pa.bool_(), str: pa.string(), list: pa.list_(pa.string())}
    schema, left = pa.schema({name: types[kind] for name, kind in columns.items()}), iter(lines)
    with ParquetWriter(path, schema) as writer:
        while batch := list(islice(left, LINES_AT_ONCE)):
            writer.write_table(pa.Table.from_pylist(batch, schema))
