"""Coverage-guided fuzzing of the readers: `python -m benchmarks.fuzz TARGET [SECONDS]`. It needs `atheris`.

Any error but an InputError is a failure, and so is a copy that has other rows than it should.
"""

import io
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["likewise.readers", "likewise.locations"]):
    from likewise.errors import InputError
    from likewise.readers import File, arrow, excel, parquet  # noqa: F401
    from likewise.readers.cells import to_text
    from likewise.readers.contents import Contents
    from likewise.readers.reading import read_table
    from likewise.readers.sources import open_table
    from likewise.readers.text import TextTable

from tests.readers.formats import LINES, OTHER_WRAPPINGS, ROWS, SETTINGS, WRITERS, as_json_lines, zipped

CHAT = [{"role": "user", "content": [{"type": "text", "text": "It's\nlate"}]}, {"type": "function_call", "name": "a"}]
BATCH = {"custom_id": "1", "response": {"status_code": 200, "body": {"choices": [{"message": {"content": "Hi"}}]}}}


def read_as(*names: str) -> Callable[[bytes], None]:
    def read(content: bytes) -> None:
        file = File(names[len(content) % len(names)], io.BytesIO(content))
        with suppress(InputError), open_table(file, "", SETTINGS) as table:
            datasets = read_table(table, (), None, False, None)
            assert all(text.encode() for dataset in datasets for text in dataset.texts)
            if isinstance(table, TextTable):
                whole = "".join(saved for saved, _ in table.pieces_without(()))
                assert whole.strip() == "".join(table.file.chunks()).strip()
                table.copy_without({1}, io.BytesIO())

    return read


def read_cell(content: bytes) -> None:
    cell = content.decode(errors="replace")
    to_text(cell, "user").encode()
    to_text(cell).encode()
    with suppress(InputError):
        Contents().add_row(1, cell)


def saved(*endings: str) -> list[bytes]:
    return [write(ROWS) for name, write in (WRITERS | OTHER_WRAPPINGS).items() if name.endswith(endings)]


TARGETS = {
    "delimited": (read_as("a.csv", "a.txt"), [*saved("csv", "tsv"), "\n".join(["text", *LINES]).encode()]),
    "json": (
        read_as("a.json", "a.jsonl", "a"),
        [*saved("json", "jsonl"), *(as_json_lines([row] * 10) for row in (CHAT, BATCH, json.dumps(ROWS[0])))],
    ),
    "cells": (
        read_cell,
        [
            each.encode()
            for each in (json.dumps(CHAT), repr(CHAT), "[list([('role', 'a'), ('text', array([b], dtype=O))])]")
        ],
    ),
    "containers": (
        read_as("a"),
        [
            *saved("parquet", "arrow", "feather", "xlsx", "zip", "zst"),
            zipped({f"a=1/{n}.txt": "Hi" for n in range(10)}),
        ],
    ),
}


def main(target: str, seconds: str = "600") -> None:
    test, seeds = TARGETS[target]
    with TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_bytes(seed)
        atheris.Setup([sys.argv[0], corpus, f"-max_total_time={seconds}", "-max_len=8192", "-timeout=300"], test)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
