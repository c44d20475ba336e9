"""Lists of evaluations."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, func, or_, select

from likewise.schema import responses
from likewise.schema.pairs import parse_parameter
from likewise.schema.requests import MAX_PAGE_SIZE, HistoryFilter, HistoryQuery
from likewise.schema.responses import Page
from likewise.schema.result import format_score
from likewise.service.store.database import Caller, Database, TeamSession
from likewise.service.store.evaluations import describe, select_evaluations
from likewise.service.store.models import SORT_KEYS, Evaluation, Project
from likewise.service.store.paging import fetch_page


def list_evaluations(session: TeamSession, query: HistoryQuery) -> Page[responses.Evaluation]:
    matching = select_evaluations().where(*_conditions(session, query))
    rows, cursor = fetch_page(session, matching, (SORT_KEYS[query.sort], Evaluation.id), query, query.order == "desc")
    return Page(items=list(map(describe, rows)), next_cursor=cursor)


def count_evaluations(session: TeamSession, wanted: HistoryFilter) -> int:
    return session.scalars(select(func.count(Evaluation.id)).where(*_conditions(session, wanted))).one()


def all_pages(database: Database, caller: Caller, wanted: HistoryFilter) -> Iterator[list[responses.Evaluation]]:
    """A transaction for each page, so that a slow download holds no connection."""
    query = HistoryQuery(**wanted.model_dump(include=set(HistoryFilter.model_fields)), limit=MAX_PAGE_SIZE)
    while True:
        with database.transaction_for(caller, snapshot=True) as session:
            page = list_evaluations(session, query)
        yield page.items
        if page.next_cursor is None:
            return
        query = query.model_copy(update={"cursor": page.next_cursor})


def _conditions(session: TeamSession, query: HistoryFilter) -> Iterator[ColumnElement[bool]]:
    if query.short_id:
        yield Evaluation.id.between(UUID(query.short_id.ljust(32, "0")), UUID(query.short_id.ljust(32, "f")))
    if query.project:
        # Looked up first: given the id itself, the planner can walk an index in order and stop at the page's end.
        yield Evaluation.project_id == session.scalar(select(Project.id).where(Project.name == query.project))
    exact: dict[Any, str | None] = {
        Evaluation.run: query.run,
        SORT_KEYS["model"]: query.model,
        Evaluation.status: query.status,
        Evaluation.verdict: query.verdict,
    }
    yield from (column == value for column, value in exact.items() if value is not None)
    parts = (Evaluation.run, query.run_contains), (Evaluation.model, query.model_contains)
    yield from (column.icontains(part, autoescape=True) for column, part in parts if part)
    for key, _, value in (pair.partition("=") for pair in query.tag):
        yield Evaluation.tags.contains({key: value})
    for key, _, value in (pair.partition("=") for pair in query.parameter):
        yield or_(*(Evaluation.parameters.contains({key: form}) for form in _forms_of(value)))
    if query.min_score is not None or query.max_score is not None:
        yield SORT_KEYS["score"].between(
            *_with_rounding(query.min_score or 0, 100 if query.max_score is None else query.max_score)
        )
    if query.since:
        yield Evaluation.created_at >= query.since
    if query.until:
        yield Evaluation.created_at < query.until


def _with_rounding(low: float, high: float) -> tuple[float, float]:
    """Widens a range to the scores that are shown as lying in it. Scores are stored in hundredths."""

    def shown(hundredths: int) -> float:
        return float(format_score(hundredths / 100))

    scores = range(100 * 100 + 1)
    first, last = bisect_left(scores, low, key=shown), bisect_right(scores, high, key=shown) - 1
    return min(low, first / 100), max(high, last / 100)


def _forms_of(typed: str) -> Iterator[object]:
    """How a parameter may have been stored: `2e-5` is text on a command line, and a number in Python."""
    yield from (typed, parse_parameter(typed))
    with suppress(ValueError):
        if math.isfinite(number := float(typed)):
            yield number
