"""What a user may choose about scoring."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StringConstraints

from likewise.schema.record import Request

DEFAULT_SAMPLE_SIZE = 2_000
MIN_SAMPLE_SIZE = 10

SampleSize = int | Literal["all"]
Columns = str | Sequence[str] | None
ColumnName = Annotated[str, StringConstraints(min_length=1, max_length=500)]


def _parse_sample_size(value: Any) -> SampleSize:
    if value == "all":
        return "all"
    if not str(value).isdecimal() or int(value) < MIN_SAMPLE_SIZE:
        raise ValueError(f"give a whole number of at least {MIN_SAMPLE_SIZE}, or 'all'")
    return int(value)


class Options(Request):
    sample_size: Annotated[SampleSize, BeforeValidator(_parse_sample_size)] = DEFAULT_SAMPLE_SIZE
    """The most rows a side that are embedded and scored. Statistics and privacy checks take every row."""
    seed: int = Field(default=0, ge=0, lt=2**32)
    label_column: ColumnName | None = None
    role: ColumnName | None = None
    """In chat rows, score only this role's turns."""

    @property
    def row_limit(self) -> int | None:
        return None if self.sample_size == "all" else self.sample_size


def column_list(columns: Columns) -> list[str]:
    return [columns] if isinstance(columns, str) else list(columns or ())
