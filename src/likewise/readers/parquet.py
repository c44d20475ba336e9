"""Parquet, read a row group at a time."""

import io
from collections.abc import Container, Iterator
from contextlib import suppress
from typing import Any, BinaryIO

import numpy as np
import pyarrow
import pyarrow.parquet

from likewise.readers.arrow_values import inner_arrays, without_views
from likewise.readers.columnar import ColumnarTable, without_rows
from likewise.readers.table import past_limit
from likewise.readers.weights import VALUE_WEIGHT
from likewise.settings import Settings

MAX_BATCH_ROWS = 16_384
BATCH_BYTES = 32 * 2**20
# Beyond these years, 1678 to 2261, a time does not fit in 64 bits of nanoseconds.
MAX_MICROSECONDS = 2**63 // 1000
CODECS = {"UNCOMPRESSED": "none", "GZIP": "gzip", "ZSTD": "zstd", "BROTLI": "brotli"}


class PageWantedError(Exception):
    pass


class NoPages(io.RawIOBase):
    """A file's size without its content, so that nothing is decoded before it has been weighed."""

    def __init__(self, stream: BinaryIO) -> None:
        self.stream = stream

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self.stream.seek(offset, whence)

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        raise PageWantedError


class ParquetTable(ColumnarTable):
    kind = "Parquet"
    suffixes = (".parquet", ".pq")

    def __init__(self, name: str, stream: BinaryIO, settings: Settings, allowance: int) -> None:
        super().__init__(name, settings, allowance)
        self.stream = stream
        with self.reading():
            self.metadata = pyarrow.parquet.read_metadata(stream)
            self.take_columns(self.open().schema_arrow)
            self.leaves = list(self.metadata.schema)
            self.groups = [self.metadata.row_group(index) for index in range(self.metadata.num_row_groups)]

    def open(self, int96_unit: str = "us", as_dictionaries: list[int] | None = None) -> Any:
        return pyarrow.parquet.ParquetFile(
            self.stream,
            metadata=self.metadata,
            read_dictionary=as_dictionaries,
            coerce_int96_timestamp_unit=int96_unit,
            pre_buffer=False,
            buffer_size=2**16,
        )

    def check_size(self) -> None:
        self.check_row_count(self.metadata.num_rows)
        if sum(group.total_byte_size for group in self.groups) > self.settings.max_file_bytes:
            raise past_limit(self.name, "max_file_bytes", self.settings)

    def check_chunks(self, group: int) -> None:
        """pyarrow aborts the process if asked about a damaged chunk, but raises when it starts to read one."""
        file = pyarrow.parquet.ParquetFile(
            NoPages(self.stream), metadata=self.metadata, pre_buffer=False, buffer_size=1
        )
        with suppress(PageWantedError):
            next(batches(file, 1, [group]), None)

    def compact_batches(self) -> Iterator[pyarrow.RecordBatch]:
        for index, group in enumerate(self.groups):
            self.check_chunks(index)
            chunks = list(map(group.column, range(len(self.leaves))))
            pairs = list(zip(self.leaves, chunks, strict=True))
            size = sum(c.total_uncompressed_size + c.num_values * (VALUE_WEIGHT + leaf.length) for leaf, c in pairs)
            self.check_weight(size)
            shared = {place: pair for place, pair in enumerate(pairs) if shares_values(*pair)}
            compact = [place for place, pair in shared.items() if can_stay_shared(*pair)]
            # In the other shared columns, each row could be as long as the whole column.
            longest_row = sum(shared[place][1].total_uncompressed_size for place in shared.keys() - compact)
            rows = min(group.num_rows * BATCH_BYTES // max(size, 1), self.allowance // max(longest_row, 1))
            yield from batches(self.open(as_dictionaries=compact), rows, [index])

    def copy_without(self, row_numbers: Container[int], output: BinaryIO) -> None:
        heaviest, has_far_times = 1, False
        with self.reading():
            for batch, weights in self.weighed_batches():
                heaviest = int(weights.max(initial=heaviest))
                has_far_times = has_far_times or any(map(holds_far_times, batch.columns))
            file = self.open("us" if has_far_times else "ns")
        kinds = {leaf.physical_type for leaf in self.leaves if is_timestamp(leaf)}
        codec = self.groups[0].column(0).compression if self.groups and self.leaves else ""
        schema = pyarrow.schema(field.with_type(without_views(field.type)) for field in file.schema_arrow)
        with pyarrow.parquet.ParquetWriter(
            output,
            schema,
            store_schema=False,
            compression=CODECS.get(codec, "snappy"),
            use_deprecated_int96_timestamps=kinds == {"INT96"},
        ) as writer:
            for batch in without_rows(self.plain_batches(file, BATCH_BYTES // heaviest), row_numbers):
                writer.write_batch(batch.cast(schema))
            # It holds the types that Arrow, pandas, Spark and Hugging Face give the columns.
            writer.add_key_value_metadata(self.metadata.metadata or {})

    def plain_batches(self, file: Any, rows: int) -> Iterator[pyarrow.RecordBatch]:
        with self.reading():
            for index in range(len(self.groups)):
                yield from batches(file, rows, [index])


def batches(file: Any, rows: int, groups: list[int]) -> Iterator[pyarrow.RecordBatch]:
    yield from file.iter_batches(min(max(rows, 1), MAX_BATCH_ROWS), groups, use_threads=False)


def shares_values(leaf: Any, chunk: Any) -> bool:
    """Whether the column's strings can take more room once decoded than they do in its pages."""
    is_shared = any("DICTIONARY" in encoding or encoding == "DELTA_BYTE_ARRAY" for encoding in chunk.encodings)
    return bool(leaf.physical_type == "BYTE_ARRAY") and is_shared


def can_stay_shared(leaf: Any, chunk: Any) -> bool:
    """Whether Arrow can read the column as a dictionary."""
    return leaf.logical_type.type in ("STRING", "NONE") and not any("DELTA" in each for each in chunk.encodings)


def is_timestamp(leaf: Any) -> bool:
    return bool(leaf.physical_type == "INT96" or leaf.logical_type.type == "TIMESTAMP")


def holds_far_times(array: Any) -> bool:
    """Spark's INT96 has nanoseconds and any year, but Arrow can keep only one of the two."""
    if pyarrow.types.is_timestamp(array.type) and array.type.unit == "us":
        return bool((np.abs(np.asarray(array.cast(pyarrow.int64()).drop_null())) > MAX_MICROSECONDS).any())
    return any(map(holds_far_times, inner_arrays(array)))
