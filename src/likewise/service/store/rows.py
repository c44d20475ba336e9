"""A run's row table, kept so that a page costs the same however many rows there are, and whatever the filters.

Rows are stored in small blocks, and each value that can be filtered by has a bitmap of its rows. A page intersects up
to four bitmaps, then reads only the blocks that hold its rows. The table goes with the run, or any of its datasets.
"""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from pydantic_core import from_json
from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from likewise.arrays import Integers
from likewise.errors import InputError, NotFoundError
from likewise.schema.findings import Side
from likewise.schema.kinds import KINDS
from likewise.schema.row_table import TEXT_COLUMNS
from likewise.schema.rows import Row, RowPage, RowQuery
from likewise.service.store import audit
from likewise.service.store.database import TeamSession
from likewise.service.store.evaluations import find_succeeded, has_datasets
from likewise.service.store.models import Evaluation, Outcome, RowBitmap, RowBlock

BLOCK_ROWS = 20
CONFIDENTIAL = (*TEXT_COLUMNS, "leak")
EVERY_ROW = ("row", None)

Line = dict[str, Any]


class Choice(NamedTuple):
    """A value that rows can be filtered by."""

    field: str
    value: str | int
    title: str
    row_count: int


@dataclass(frozen=True)
class PackedRows:
    """The columns of both tables, less their owner."""

    blocks: list[dict[str, Any]]
    bitmaps: list[dict[str, Any]]

    @property
    def size(self) -> int:
        return sum(len(block["figures"]) + len(block["texts"]) for block in self.blocks)


def pack_rows(sides: dict[Side, Iterable[Line]]) -> PackedRows:
    """Each side's lines come in order, with the fields of `Row`."""
    packed = PackedRows([], [])
    for side, lines in sides.items():
        members = defaultdict[tuple[str, Any], list[int]](list, {EVERY_ROW: []})
        topic_names = {}
        for position, group in groupby(lines, lambda line: line["row"] // BLOCK_ROWS):
            block = [{name: value for name, value in line.items() if value is not None} for line in group]
            for line in block:
                values = [(field, line[field]) for field in ("topic", "label") if field in line]
                for value in (EVERY_ROW, *values, *(("finding", kind) for kind in line["findings"])):
                    members[value].append(line["row"])
                topic_names["topic", line.get("topic")] = line.get("topic_name")
            texts = [{name: line.pop(name) for name in CONFIDENTIAL if name in line} for line in block]
            packed.blocks.append({"side": side, "position": position, "figures": _pack(block), "texts": _pack(texts)})
        packed.bitmaps.extend(
            {
                "side": side,
                "key": json.dumps(value),
                "title": json.dumps(topic_names.get(value) or value[1]),
                "row_count": len(rows),
                "bits": _bitmap(rows),
            }
            for value, rows in members.items()
        )
    return packed


def save_rows(session: Session, evaluation: Evaluation, packed: PackedRows) -> None:
    owner = {"team_id": evaluation.team_id, "evaluation_id": evaluation.id}
    for table, records in ((RowBlock, packed.blocks), (RowBitmap, packed.bitmaps)):
        session.execute(insert(table), [owner | record for record in records])


def find_packed_rows(session: TeamSession, recipe: bytes) -> PackedRows | None:
    """Those of an earlier run that was made the same way. The lock keeps it from being deleted while they are read."""
    has_rows = select(RowBitmap.key).where(RowBitmap.evaluation_id == Evaluation.id).exists()
    alike = select(Evaluation.id).join(Outcome).where(Outcome.recipe == recipe, has_rows).limit(1)
    if (earlier := session.scalar(alike.with_for_update(of=Evaluation, read=True, key_share=True))) is None:
        return None
    blocks = select(RowBlock.side, RowBlock.position, RowBlock.figures, RowBlock.texts)
    bitmaps = select(RowBitmap.side, RowBitmap.key, RowBitmap.title, RowBitmap.row_count, RowBitmap.bits)
    return PackedRows(
        *(list(map(dict, session.execute(q.filter_by(evaluation_id=earlier)).mappings())) for q in (blocks, bitmaps))
    )


def why_no_rows(session: TeamSession, evaluation: Evaluation) -> str | None:
    if session.scalar(select(RowBitmap.key).where(RowBitmap.evaluation_id == evaluation.id).limit(1)):
        return None
    if not has_datasets(evaluation):
        return "This run's rows were deleted with its dataset; its scores and report remain."
    return "This run was scored before Likewise kept rows and topics; submit it again to get them."


def page_of_rows(session: TeamSession, evaluation_id: UUID, query: RowQuery) -> RowPage:
    evaluation = find_succeeded(session, evaluation_id)
    if query.include_text:
        audit.record_seeing_text(session, "text.view", f"{evaluation.run} ({evaluation.id})")
    if reason := why_no_rows(session, evaluation):
        raise NotFoundError(reason)
    if query.finding not in (None, *KINDS, *(evaluation.findings or ())):
        raise InputError(f"{query.finding!r} is no kind of finding; the kinds are {', '.join(KINDS)}.")
    matches = _matching_rows(session, evaluation_id, query)
    later = matches[np.searchsorted(matches, query.cursor, side="right") :]
    shown = later[: query.limit].tolist()
    return RowPage(
        items=_read_rows(session, evaluation_id, query, shown),
        next_cursor=str(shown[-1]) if len(later) > len(shown) else None,
        total=len(matches),
    )


def choices(session: TeamSession, evaluation_id: UUID, side: Side) -> list[Choice]:
    """The commonest first."""
    stored = select(RowBitmap.key, RowBitmap.title, RowBitmap.row_count).where(RowBitmap.key != json.dumps(EVERY_ROW))
    ordered = stored.filter_by(evaluation_id=evaluation_id, side=side).order_by(RowBitmap.row_count.desc(), "key")
    return [
        Choice._make([*json.loads(key), json.loads(title), count]) for key, title, count in session.execute(ordered)
    ]


def _matching_rows(session: TeamSession, evaluation_id: UUID, query: RowQuery) -> Integers:
    wanted = [EVERY_ROW, *query.model_dump(include={"finding", "topic", "label"}, exclude_none=True).items()]
    stored = select(RowBitmap.bits).filter_by(evaluation_id=evaluation_id, side=query.side)
    found = session.scalars(stored.where(RowBitmap.key.in_(map(json.dumps, wanted)))).all()
    if len(found) < len(wanted):
        return np.zeros(0, np.int64)
    bitmaps = [np.frombuffer(zlib.decompress(bits), np.uint8) for bits in found]
    length = min(map(len, bitmaps))
    return np.flatnonzero(np.unpackbits(np.bitwise_and.reduce([bits[:length] for bits in bitmaps])).view(bool))


def _read_rows(session: TeamSession, evaluation_id: UUID, query: RowQuery, rows: Sequence[int]) -> list[Row]:
    columns = [RowBlock.figures, RowBlock.texts] if query.include_text else [RowBlock.figures]
    blocks = select(*columns).filter_by(evaluation_id=evaluation_id, side=query.side).order_by(RowBlock.position)
    wanted = set(rows)
    return [
        Row(**figures, **(texts[0] if texts else {}))
        for block in session.execute(blocks.where(RowBlock.position.in_({row // BLOCK_ROWS for row in rows})))
        for figures, *texts in zip(*map(_unpack, block), strict=True)
        if figures["row"] in wanted
    ]


def _bitmap(rows: list[int]) -> bytes:
    mask = np.zeros(max(rows, default=0) + 1, bool)
    mask[rows] = True
    return zlib.compress(np.packbits(mask).tobytes())


def _pack(lines: list[Line]) -> bytes:
    return zlib.compress(json.dumps(lines).encode())


def _unpack(packed: bytes) -> list[Line]:
    lines: list[Line] = from_json(zlib.decompress(packed))
    return lines
