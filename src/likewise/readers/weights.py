"""What data costs once it is decoded, which a small file can make very large."""

from collections.abc import Callable, Iterable, Iterator

from likewise.errors import LimitError
from likewise.readers.table import longest_record
from likewise.settings import Settings

VALUE_WEIGHT = 32
"""The bytes that a value is charged, besides its text."""
FREE_WEIGHT = 128 * 2**20
"""What any file may decode to, however small it is."""
SAMPLE_WEIGHT = 16 * 2**20
MAX_COLUMNS = 20_000
VALUE_MARKS = ",;|\t[{"


def allowance_for(size: int, settings: Settings, files: int = 1) -> int:
    """The most that a file of this size may weigh, as one of so many."""
    return max(FREE_WEIGHT // files, size * settings.max_expansion)


def weigh_text(text: str) -> int:
    return len(text) + VALUE_WEIGHT * sum(map(text.count, VALUE_MARKS))


def weigh_bytes(text: bytes) -> int:
    return len(text) + VALUE_WEIGHT * (len(text) - len(text.translate(None, VALUE_MARKS.encode())))


def longest_light_row(settings: Settings) -> int:
    """A row of no more characters than this need not be weighed."""
    return longest_record(settings) // (VALUE_WEIGHT + 1)


def too_heavy(place: str, settings: Settings) -> LimitError:
    return LimitError(
        f"{place} takes more than {longest_record(settings):,} bytes once decoded; shorten that row or raise "
        "LIKEWISE_MAX_ROW_CHARACTERS."
    )


def check_width(name: str, width: int) -> None:
    if width > MAX_COLUMNS:
        raise LimitError(f"{name} has more than {MAX_COLUMNS:,} columns; save only those that hold text or labels.")


def light_sample[Item](rows: Iterable[Item], weigh: Callable[[Item], int]) -> Iterator[Item]:
    """Stops early where rows are very long or very wide."""
    total = 0
    for row in rows:
        yield row
        total += weigh(row)
        if total > SAMPLE_WEIGHT:
            return
