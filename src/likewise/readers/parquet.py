"""Parquet, read a batch at a time and only in the chosen columns."""

from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from typing import BinaryIO

import pyarrow
import pyarrow.parquet

from likewise.errors import InputError
from likewise.readers.table import FileTable, past_limit
from likewise.settings import Settings

# Small, since each row may hold a million characters.
ROWS_READ_AT_ONCE = 64
ROWS_COPIED_AT_ONCE = 16_384


class ParquetTable(FileTable):
    suffixes = (".parquet", ".pq")

    def __init__(self, name: str, stream: BinaryIO, settings: Settings) -> None:
        super().__init__(name, settings)
        with self.reading():
            self.file = pyarrow.parquet.ParquetFile(stream, pre_buffer=False, buffer_size=2**20)
            self.columns = [name for name in self.file.schema_arrow.names if not name.startswith("__index_level_")]
            metadata = self.file.metadata
            size = sum(metadata.row_group(index).total_byte_size for index in range(metadata.num_row_groups))
        if size > settings.max_file_bytes:
            raise past_limit(name, "max_file_bytes", settings)

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError):
            raise InputError(f"{self.name} is a damaged or incomplete Parquet file; write or copy it again.") from None

    def check_size(self) -> None:
        self.check_row_count(self.file.metadata.num_rows)

    def rows(self, columns: Sequence[str]) -> Iterator[object]:
        with self.reading():
            for batch in self.file.iter_batches(ROWS_READ_AT_ONCE, columns=self.holding(columns), use_threads=False):
                # Python's own types cannot hold every time that Arrow can.
                cells = [
                    cell.cast("string") if pyarrow.types.is_temporal(cell.type) else cell for cell in batch.columns
                ]
                for row in zip(*(column.to_pylist() for column in cells), strict=True):
                    yield dict(zip(batch.schema.names, row, strict=True))

    def copy_without(self, row_numbers: Container[int], output: BinaryIO) -> None:
        done = 0
        with pyarrow.parquet.ParquetWriter(output, self.file.schema_arrow) as writer:
            for batch in self.batches():
                writer.write_batch(batch.filter([done + row not in row_numbers for row in range(1, len(batch) + 1)]))
                done += len(batch)

    def batches(self) -> Iterator[pyarrow.RecordBatch]:
        with self.reading():
            yield from self.file.iter_batches(ROWS_COPIED_AT_ONCE)
