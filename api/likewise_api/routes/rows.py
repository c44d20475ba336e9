from typing import Annotated
from uuid import UUID

from fastapi import Query

from likewise.schema.rows import RowPage, RowQuery
from likewise.service.store import rows
from likewise_api.access import Granted, guarded_router

router = guarded_router("/v1")


@router.get("/evaluations/{evaluation_id}/rows")
def list_rows(access: Granted, evaluation_id: UUID, query: Annotated[RowQuery, Query()]) -> RowPage:
    """The row table, in the file's order."""
    with access.transaction() as session:
        return rows.page_of_rows(session, evaluation_id, query)
