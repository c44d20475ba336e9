"""Paging by cursor: a page costs the same however deep it is, and new rows never shift it."""

import base64
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from pydantic import TypeAdapter
from pydantic_core import to_json
from sqlalchemy import Select, literal, tuple_

from likewise.errors import InputError
from likewise.schema.fields import Moment, Value
from likewise.schema.requests import Paging
from likewise.service.store.database import TeamSession

_CURSORS: dict[str, TypeAdapter[Any]] = {
    "datetime": TypeAdapter(tuple[Moment, UUID]),
    "str": TypeAdapter(tuple[Value, UUID]),
    "float": TypeAdapter(tuple[float, UUID]),
}


def fetch_page[Row](
    session: TeamSession, query: Select[Row], keys: tuple[Any, Any], paging: Paging, descending: bool = True
) -> tuple[Sequence[Row], str | None]:
    """`keys` are what to sort by, and the id that breaks ties."""
    if paging.cursor:
        try:
            values = _CURSORS[keys[0].type.python_type.__name__].validate_json(base64.urlsafe_b64decode(paging.cursor))
        except ValueError:
            raise InputError("The cursor is not valid; pass next_cursor unchanged, with the same sort.") from None
        last = tuple_(*(literal(value, key.type) for value, key in zip(values, keys, strict=True)))
        query = query.where(tuple_(*keys) < last if descending else tuple_(*keys) > last)
    ordered = query.add_columns(*keys).order_by(*(key.desc() if descending else key for key in keys))
    rows = session.execute(ordered.limit(paging.limit + 1)).all()
    cursor = base64.urlsafe_b64encode(to_json(rows[-2][1:])).decode() if len(rows) > paging.limit else None
    return [row[0] for row in rows[: paging.limit]], cursor
