"""Many files as one table: shards whose rows follow one another, or text files that are a row each."""

import json
import re
import shutil
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager
from hashlib import sha256
from pathlib import PurePosixPath
from typing import IO
from urllib.parse import unquote

from likewise.errors import InputError
from likewise.readers.compression import codec_of, compressing, first_bytes, format_suffix
from likewise.readers.formats import Entry, open_entry, unpacked
from likewise.readers.hints import Hints
from likewise.readers.names import fold
from likewise.readers.table import FEWEST_ROWS, FileTable, Table, longest_record, past_limit
from likewise.readers.text import CHUNK, TextFile
from likewise.schema.shards import Shard
from likewise.settings import Settings

FORMATS = {
    "CSV": (".csv", ".tsv", ".tab"),
    "JSON": (".json", ".jsonl", ".ndjson", ".jsonlines"),
    "Parquet": (".parquet", ".pq"),
    "Arrow": (".arrow", ".arrows", ".feather", ".ipc"),
    "Excel": (".xlsx",),
}
FORMAT_OF_SUFFIX = {suffix: name for name, suffixes in FORMATS.items() for suffix in suffixes}
SHARD_NAME = re.compile(r"(^|/)(part|shard)[-_.]?(r-|m-)?\d[^/]*$|\d-of-\d[^/]*$")
# What Hugging Face's `save_to_disk` writes beside its Arrow files.
DESCRIPTIONS = ("state.json", "dataset_info.json", "dataset_dict.json")
NULL_PARTITIONS = ("__HIVE_DEFAULT_PARTITION__", "NULL")

Create = Callable[[str], AbstractContextManager[IO[bytes]]]
"""Opens a new file at a path within the copy."""


class FolderTable(Table):
    def __init__(self, name: str, entries: Mapping[str, Entry], settings: Settings, hints: Hints) -> None:
        super().__init__(name, settings)
        self.entries, self.hints = entries, hints

    @abstractmethod
    def copy_without(self, row_numbers: Collection[int], create: Create) -> None: ...


def open_folder(name: str, entries: Mapping[str, Entry], settings: Settings, hints: Hints) -> FolderTable:
    has_arrow = any(path.endswith(".arrow") for path in entries)
    described = {path: entry for path, entry in entries.items() if has_arrow and is_description(path)}
    data = current_shards({path: entry for path, entry in entries.items() if path not in described}, described)
    kinds = {
        FORMAT_OF_SUFFIX.get(format_suffix(path)) or ("sharded" if SHARD_NAME.search(path) else "other")
        for path in data
    }
    if len(kinds) > 1:
        raise InputError(
            f"{name} mixes {' and '.join(sorted(kinds))} files; keep one kind in it, or give a glob such as '*.jsonl'."
        )
    if kinds == {"other"} and len(data) > 1:
        return DocumentsTable(name, data, settings, hints)
    return ShardsTable(name, data, settings, hints, described)


def is_description(path: str) -> bool:
    return PurePosixPath(path).name in DESCRIPTIONS


def current_shards(data: Mapping[str, Entry], described: Mapping[str, Entry]) -> Mapping[str, Entry]:
    """`save_to_disk` leaves an earlier save's shards in the folder, and lists its own in state.json."""
    state = next((path for path in described if PurePosixPath(path).name == "state.json"), None)
    if state is None:
        return data
    try:
        with described[state].open() as stream:
            listed = json.loads(stream.read(CHUNK))["_data_files"]
        paths = [state.removesuffix("state.json") + file["filename"] for file in listed]
        return {path: data[path] for path in paths} or data
    except ValueError, LookupError, TypeError, RecursionError:
        raise InputError(
            f"{described[state].name} does not list the Arrow files beside it; save or copy the dataset again."
        ) from None


class DocumentsTable(FolderTable):
    unread = ("its files' names",)
    has_file_per_row = True

    def __init__(self, name: str, entries: Mapping[str, Entry], settings: Settings, hints: Hints) -> None:
        super().__init__(name, entries, settings, hints)
        if len(entries) < FEWEST_ROWS:
            raise InputError(
                f"{name} holds {len(entries)} text files, each of which is one row, and at least {FEWEST_ROWS} are "
                "needed; if each line is a row, name the files like part-1.txt."
            )
        self.shards = [Shard(name=path, first_row=number) for number, path in enumerate(entries, 1)]

    def check_size(self) -> None:
        self.check_row_count(len(self.entries))

    def rows(self) -> Iterator[object]:
        for entry in self.entries.values():
            with unpacked(entry) as stream:
                text = ""
                for chunk in TextFile(entry.name, stream, self.settings, self.hints.encoding, entry.allowance).chunks():
                    text += chunk
                    if len(text) > longest_record(self.settings):
                        raise past_limit(entry.name, "max_row_characters", self.settings)
            yield text

    def copy_without(self, row_numbers: Collection[int], create: Create) -> None:
        for number, (path, entry) in enumerate(self.entries.items(), 1):
            if number not in row_numbers:
                with entry.open() as stream, create(path) as output:
                    shutil.copyfileobj(stream, output)


class ShardsTable(FolderTable):
    """Only one shard is open at a time, since there may be thousands."""

    def __init__(
        self, name: str, entries: Mapping[str, Entry], settings: Settings, hints: Hints, described: Mapping[str, Entry]
    ) -> None:
        super().__init__(name, entries, settings, hints)
        self.descriptions = described
        largest = max(entry.size for entry in entries.values())
        with open_entry(next(each for each in entries.values() if 2 * each.size >= largest), settings, hints) as model:
            self.model = model
        self.has_header, self.possible_header = model.has_header, model.possible_header
        self.nested_columns, self.unread = model.nested_columns, model.unread
        partitions = (key for path in entries for key in partition_of(path)) if model.columns else ()
        self.columns = list(dict.fromkeys([*model.columns, *partitions]))

    def tables(self) -> Iterator[tuple[str, FileTable]]:
        names = set(map(fold, self.model.columns))
        for path, entry in self.entries.items():
            with open_entry(entry, self.settings, self.hints, self.model) as table:
                own = set(map(fold, table.columns))
                if own and (own != names if self.has_header else not own <= names):
                    raise InputError(
                        f"{table.name} has other columns than {self.model.name}; give every shard the same columns."
                    )
                yield path, table

    def check_size(self) -> None:
        for _, table in self.tables():
            table.check_size()

    def rows(self) -> Iterator[object]:
        shards, count, blank_lines = [], 0, 0
        for path, table in self.tables():
            shards.append(Shard(name=path, first_row=count + 1))
            partition = partition_of(path)
            for row in table.rows():
                count += 1
                self.check_row_count(count)
                yield row | (partition | row) if partition and isinstance(row, dict) else row
            blank_lines += table.blank_lines
        self.shards, self.blank_lines = shards, blank_lines

    def copy_without(self, row_numbers: Collection[int], create: Create) -> None:
        done = 0
        for path, table in self.tables():
            count = sum(1 for _ in table.rows())
            dropped = {number for number in range(1, count + 1) if done + number in row_numbers}
            with self.entries[path].open() as stream:
                codec = codec_of(first_bytes(stream))
            with create(path) as file, compressing(file, codec) as output:
                table.copy_without(dropped, output)
            done += count
        for path, entry in self.descriptions.items():
            with entry.open() as stream, create(path) as file:
                file.write(with_new_fingerprint(stream.read(CHUNK), row_numbers))


def partition_of(path: str) -> dict[str, str | None]:
    """The columns that a path such as `label=spam/part-0.parquet` stands for."""
    pairs = (part.split("=", 1) for part in path.split("/")[:-1] if "=" in part)
    return {unquote(key): None if value in NULL_PARTITIONS else unquote(value) for key, value in pairs}


def with_new_fingerprint(description: bytes, dropped: Collection[int]) -> bytes:
    """Hugging Face caches what it derives from a dataset by this, and would bring the dropped rows back."""
    change = json.dumps(sorted(dropped)).encode()
    return re.sub(
        rb'("_fingerprint": ")(\w*)',
        lambda old: old[1] + sha256(old[2] + change).hexdigest()[:16].encode(),
        description,
    )
