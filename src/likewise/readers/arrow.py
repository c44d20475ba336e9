"""Arrow's own files: Feather, and the streams that Hugging Face datasets saves."""

from collections.abc import Container, Iterator
from itertools import accumulate
from typing import Any, BinaryIO

import pyarrow
import pyarrow.ipc

from likewise.readers.arrow_sizes import unpacked_sizes
from likewise.readers.columnar import ColumnarTable, without_rows
from likewise.readers.compression import first_bytes
from likewise.readers.table import past_limit
from likewise.settings import Settings


class ArrowTable(ColumnarTable):
    kind = "Arrow"
    suffixes = (".arrow", ".arrows", ".feather", ".ipc")

    def __init__(self, name: str, stream: BinaryIO, settings: Settings, allowance: int) -> None:
        super().__init__(name, settings, allowance)
        self.stream = stream
        self.is_stream = not first_bytes(stream).startswith(b"ARROW1")
        with self.reading():
            # Arrow makes room for a whole compressed batch, and cannot be given a limit.
            for size in accumulate(unpacked_sizes(stream, self.is_stream)):
                self.check_bytes(size)
                self.check_weight(size)
            self.schema = self.open().schema
            self.take_columns(self.schema)

    def check_bytes(self, size: int) -> None:
        if size > self.settings.max_file_bytes:
            raise past_limit(self.name, "max_file_bytes", self.settings)

    def open(self) -> Any:
        self.stream.seek(0)
        opener = pyarrow.ipc.open_stream if self.is_stream else pyarrow.ipc.open_file
        return opener(self.stream, options=pyarrow.ipc.IpcReadOptions(use_threads=False))

    def compact_batches(self) -> Iterator[pyarrow.RecordBatch]:
        reader, size = self.open(), 0
        for batch in reader if self.is_stream else map(reader.get_batch, range(reader.num_record_batches)):
            # Arrow trusts a file's offsets unless it is told not to.
            batch.validate(full=True)
            size += sum(column.nbytes for column in batch.columns if not pyarrow.types.is_dictionary(column.type))
            self.check_bytes(size)
            yield batch

    def check_size(self) -> None:
        with self.reading():
            for _ in self.weighed_batches():
                pass

    def copy_without(self, row_numbers: Container[int], output: BinaryIO) -> None:
        with (pyarrow.ipc.new_stream if self.is_stream else pyarrow.ipc.new_file)(output, self.schema) as writer:
            for batch in without_rows(self.compact_batches(), row_numbers):
                writer.write_batch(batch)
