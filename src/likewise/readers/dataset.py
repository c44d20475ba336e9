"""One side of an evaluation, as the readers hand it over."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from likewise.readers.cells import TURN_BREAK
from likewise.readers.contents import Contents
from likewise.schema.shards import Shard


@dataclass(frozen=True)
class Dataset:
    """The usable rows of one text column: NFC, `\\n` line ends, trimmed, never empty, and encodable as UTF-8."""

    name: str
    column: str | None
    column_count: int
    row_count: int
    """Missing rows included."""
    texts: Sequence[str] = field(repr=False)
    row_numbers: Sequence[int] = field(repr=False)
    """Where each text stands in its file: the first row of data is 1, and missing rows keep their numbers."""
    labels: Sequence[str | None] | None = field(default=None, repr=False)
    turn_lengths: Mapping[int, Sequence[int]] = field(default_factory=dict, repr=False)
    """For each of `texts` that is a chat, by its position, the lengths of its turns."""

    contents: Contents | None = field(default=None, repr=False)
    """All that its file holds, which the file's other chosen columns share."""
    blank_lines: int = 0
    """How many of the missing rows are blank lines."""
    shards: Sequence[Shard] = field(default=(), repr=False)
    """The files of a folder, a glob or an archive."""
    has_file_per_row: bool = False

    def all_contents(self) -> Contents:
        return self.contents or Contents.of_texts(self.texts, self.row_numbers)

    @property
    def missing_count(self) -> int:
        return self.row_count - len(self.texts)

    def turns(self, index: int) -> list[str]:
        text, start, turns = self.texts[index], 0, []
        for length in self.turn_lengths.get(index, [len(text)]):
            turns.append(text[start : start + length])
            start += length + len(TURN_BREAK)
        return turns
