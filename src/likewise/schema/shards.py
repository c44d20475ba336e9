"""The way from a row's number back to its file, when a side is made of several."""

from bisect import bisect_right
from collections.abc import Sequence

from likewise.schema.record import Record


class Shard(Record):
    name: str
    """Its path within the folder or the archive."""
    first_row: int
    """The number that its first row has in the whole side."""


def locate(shards: Sequence[Shard], row: int) -> tuple[str, int]:
    """The row's file, and its number there."""
    shard = shards[bisect_right(shards, row, key=lambda shard: shard.first_row) - 1]
    return shard.name, row - shard.first_row + 1
