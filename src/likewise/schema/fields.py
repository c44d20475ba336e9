"""The kinds of value that requests are made of, each with its limits."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    StringConstraints,
    ValidationError,
    WrapValidator,
)

from likewise.schema.options import ColumnName

UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
SHORT_ID = re.compile("[0-9a-f]{8}")


def _printable(name: str) -> str:
    if UNPRINTABLE.search(name):
        raise ValueError("it holds a control character or half of a surrogate pair")
    return name


def _assume_utc(moment: datetime) -> datetime:
    if not 1970 <= moment.year < 9999:
        raise ValueError("the year is out of range")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _asking_for(wanted: str) -> WrapValidator:
    """One plain complaint, in place of a pattern or of one for each type of a union."""

    def validate(value: Any, handler: Callable[[Any], Any]) -> Any:
        try:
            return handler(value)
        except ValidationError:
            raise ValueError(f"give {wanted}") from None

    return WrapValidator(validate)


Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200), AfterValidator(_printable)
]
Key = Annotated[Name, StringConstraints(pattern="^[^=]+$"), _asking_for("a key of one short line, with no = in it")]
Value = Annotated[str, StringConstraints(max_length=2_000), AfterValidator(_printable)]
Pair = Annotated[Value, StringConstraints(pattern="^[^=]+="), _asking_for("key=value, such as branch=main")]
Parameter = Annotated[
    StrictBool | StrictInt | StrictFloat | Value, _asking_for("a finite number, true, false or a short line of text")
]
ColumnNames = Annotated[
    ColumnName | Annotated[list[ColumnName], Field(max_length=20)], _asking_for("a column's name, or up to 20 of them")
]
ShortId = Annotated[
    str, StringConstraints(pattern=f"^{SHORT_ID.pattern}$"), _asking_for("the first 8 characters of an id")
]
Moment = Annotated[datetime, AfterValidator(_assume_utc)]
Percentage = Annotated[float, Field(ge=0, le=100)]


def plain_filename(path: str) -> str:
    return UNPRINTABLE.sub("\ufffd", re.split(r"[/\\]", path)[-1][-200:]).strip() or "upload"
