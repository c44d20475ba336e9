"""What the client sends for each kind of source."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from likewise.errors import InputError
from likewise.installation import is_full_package, require_full_package
from likewise.schema.options import Options
from likewise.settings import load_settings

if TYPE_CHECKING:
    from likewise.readers import Source
    from likewise.readers.dataset import Dataset


@contextmanager
def as_file(
    source: "Source", name: str, columns: list[str], options: Options
) -> Iterator[tuple[str, BinaryIO, list[str]]]:
    """A file name, the bytes, and the columns to ask for. Of a frame, only what is scored is sent."""
    if isinstance(source, str | os.PathLike):
        with _open(Path(source)) as stream:
            yield Path(source).name, stream, columns
        return

    rows: Iterable[Mapping[str, object]]
    if not is_full_package() and isinstance(source, list | tuple) and all(isinstance(r, str | None) for r in source):
        # The thin client cannot run the readers, so it leaves the checking of the rows to the service.
        columns, rows = ["text"], ({"text": row} for row in source)
    else:
        columns, rows = _scored_fields(source, name, columns, options)
    with tempfile.TemporaryFile() as stream:
        stream.writelines(f"{json.dumps(row)}\n".encode() for row in rows)
        stream.seek(0)
        yield f"{name}.jsonl", stream, columns


def _scored_fields(
    source: "Source", name: str, columns: list[str], options: Options
) -> tuple[list[str], list[dict[str, object]]]:
    require_full_package("Sending anything but a file or a list of strings")
    from likewise.readers import read_datasets

    datasets = read_datasets(
        source,
        name=f"the {name} data",
        columns=columns,
        label_column=options.label_column,
        needs_labels=name != "holdout",
        role=options.role,
        settings=load_settings(),
    )
    columns = [dataset.column or "text" for dataset in datasets]
    fields = [*columns, *([options.label_column] if options.label_column and datasets[0].labels else [])]
    rows: list[dict[str, object]] = [dict.fromkeys(fields) for _ in range(datasets[0].row_count)]
    for column, dataset in zip(columns, datasets, strict=True):
        for index, number in enumerate(dataset.row_numbers):
            rows[number - 1][column] = _as_cell(dataset, index, options.role or "user")
            if options.label_column and dataset.labels:
                rows[number - 1][options.label_column] = dataset.labels[index]
    return columns, rows


def _as_cell(dataset: "Dataset", index: int, role: str) -> object:
    if index not in dataset.turn_lengths:
        return dataset.texts[index]
    return [{"role": role, "content": turn} for turn in dataset.turns(index)]


def _open(path: Path) -> BinaryIO:
    if not path.exists():
        raise InputError(f"There is no file {path}; check the path.")
    if not path.is_file():
        raise InputError(f"{path} is a folder or a pipe; save the rows in one file, and send that.")
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}); check its permissions.") from error
