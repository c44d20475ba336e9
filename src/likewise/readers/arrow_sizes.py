"""What an Arrow file's compressed buffers unpack to, which pyarrow tells only by unpacking them.

The sizes are found through the file's FlatBuffers, whose fields Arrow's Message.fbs and File.fbs number.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

from likewise.readers.weights import VALUE_WEIGHT

CONTINUATION = -1
DICTIONARY_BATCH, RECORD_BATCH = 2, 3
MESSAGE_TYPE, MESSAGE_HEADER, MESSAGE_BODY_LENGTH = 1, 2, 3
DICTIONARY_DATA = 1
BATCH_BUFFERS, BATCH_COMPRESSION = 2, 3
FOOTER_DICTIONARIES, FOOTER_BATCHES = 2, 3
BUFFER_BYTES, BLOCK_BYTES = 16, 24


@dataclass(frozen=True)
class Cursor:
    """A place in the file. Where a FlatBuffers table starts, it can find the table's fields."""

    stream: BinaryIO
    place: int

    def __add__(self, distance: int) -> Cursor:
        return Cursor(self.stream, self.place + distance)

    def integer(self, size: int = 4, signed: bool = True) -> int:
        self.stream.seek(self.place)
        if len(saved := self.stream.read(size)) < size:
            raise ValueError("an offset leads out of the file")
        return int.from_bytes(saved, "little", signed=signed)

    def target(self) -> Cursor:
        return self + self.integer(signed=False)

    def field(self, number: int) -> Cursor | None:
        offsets, slot = self + -self.integer(), 4 + 2 * number
        offset = (offsets + slot).integer(2, signed=False) if slot < offsets.integer(2, signed=False) else 0
        return self + offset if offset else None

    def integer_field(self, number: int, size: int) -> int:
        return field.integer(size) if (field := self.field(number)) else 0

    def table_field(self, number: int) -> Cursor | None:
        return field.target() if (field := self.field(number)) else None

    def structs(self, number: int, size: int) -> Iterator[Cursor]:
        if vector := self.table_field(number):
            yield from (vector + 4 + size * index for index in range(vector.integer(signed=False)))


def unpacked_sizes(stream: BinaryIO, is_stream: bool) -> Iterator[int]:
    """Each message and compressed buffer is charged as a value too, which bounds the time that this takes."""
    end = Cursor(stream, stream.seek(0, os.SEEK_END))
    for message, body in _stream_messages(end) if is_stream else _file_messages(end):
        yield VALUE_WEIGHT
        kind, batch = message.integer_field(MESSAGE_TYPE, 1), message.table_field(MESSAGE_HEADER)
        if batch and kind == DICTIONARY_BATCH:
            batch = batch.table_field(DICTIONARY_DATA)
        if batch and kind in (DICTIONARY_BATCH, RECORD_BATCH) and batch.field(BATCH_COMPRESSION):
            for buffer in batch.structs(BATCH_BUFFERS, BUFFER_BYTES):
                # A buffer that is not empty starts with its size, or with -1 if it was left as it was.
                yield VALUE_WEIGHT + (max((body + buffer.integer(8)).integer(8), 0) if (buffer + 8).integer(8) else 0)


def _stream_messages(end: Cursor) -> Iterator[tuple[Cursor, Cursor]]:
    """Each with the start of its body."""
    start = Cursor(end.stream, 0)
    while start.place < end.place and (length := _length_at(start)).integer():
        message, body = (length + 4).target(), length + 4 + length.integer(signed=False)
        yield message, body
        start = body + max(message.integer_field(MESSAGE_BODY_LENGTH, 8), 0)


def _file_messages(end: Cursor) -> Iterator[tuple[Cursor, Cursor]]:
    length = end + -(4 + len("ARROW1"))
    footer = (length + -length.integer()).target()
    for field in FOOTER_DICTIONARIES, FOOTER_BATCHES:
        for block in footer.structs(field, BLOCK_BYTES):
            start = Cursor(end.stream, block.integer(8))
            yield (_length_at(start) + 4).target(), start + (block + 8).integer()


def _length_at(message: Cursor) -> Cursor:
    return message + 4 if message.integer() == CONTINUATION else message
