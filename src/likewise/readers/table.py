"""What every format offers to the code that picks columns and builds datasets."""

from abc import ABC, abstractmethod
from collections.abc import Container, Iterator, Sequence
from itertools import islice
from typing import BinaryIO

from likewise.errors import LimitError
from likewise.schema.shards import Shard
from likewise.settings import Settings

FEWEST_ROWS = 10
SAMPLE_ROWS = 200


class Table(ABC):
    columns: Sequence[str] = ()
    """Empty where each row names its own fields, or has none."""
    nested_columns: Sequence[str] = ()
    """The fields within columns that a schema declares, named like `reply.text`."""
    has_header = True
    possible_header: Sequence[str] = ()
    """The first row, if it is only a guess that it is data."""
    blank_lines = 0
    """How many were taken for missing rows, once the rows have been read."""
    unread: Sequence[str] = ()
    """What the file holds besides its rows, in words."""
    shards: Sequence[Shard] = ()
    """The files that make it up, once the rows have been read."""
    has_file_per_row = False

    def __init__(self, name: str, settings: Settings) -> None:
        self.name = name
        self.settings = settings

    @abstractmethod
    def rows(self) -> Iterator[object]:
        """From the first row on, each a bare value or a dict."""

    def sample(self) -> Iterator[object]:
        rows = (row for row in self.rows() if row is not None and (not isinstance(row, dict) or row))
        return islice(rows, SAMPLE_ROWS)

    @abstractmethod
    def check_size(self) -> None:
        """Refuse a table that is too large, before any of its rows is kept."""

    def check_row_count(self, count: int) -> None:
        if count > self.settings.max_rows:
            raise past_limit(self.name, "max_rows", self.settings)


class FileTable(Table):
    suffixes: Sequence[str]
    """The file name endings that describe this format truly."""
    is_compressed = False
    """Whether a binary format was compressed as a whole."""

    @abstractmethod
    def copy_without(self, row_numbers: Container[int], output: BinaryIO) -> None: ...


def past_limit(place: str, setting: str, settings: Settings) -> LimitError:
    excess, remedy = {
        "max_file_bytes": ("holds more than {:,} bytes of data", "use a sample of it"),
        "max_expansion": ("decodes to more than {:,} times its size", "use a sample of it"),
        "max_rows": ("has more than {:,} rows", "use a sample of it"),
        "max_row_characters": ("has more than {:,} characters", "shorten that row"),
        "max_json_depth": ("nests JSON more than {:,} levels deep", "flatten that row"),
    }[setting]
    return LimitError(
        f"{place} {excess.format(getattr(settings, setting))}; {remedy} or raise LIKEWISE_{setting.upper()}."
    )


def longest_record(settings: Settings) -> int:
    """How long a row may be as saved: JSON spends up to 12 characters on one, and there are other columns."""
    return max(16 * settings.max_row_characters, 2**20)
