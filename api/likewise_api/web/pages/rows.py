from fastapi import Request, Response

from likewise.schema.rows import RowQuery
from likewise.service.store import evaluations, rows
from likewise_api.access import Granted
from likewise_api.web.guard import page_router
from likewise_api.web.pages.runs import RunId
from likewise_api.web.rendering import render

ASKABLE = RowQuery.model_fields.keys() - {"limit"}

router = page_router()


@router.get("/runs/{evaluation_id}/rows")
def show_rows(request: Request, access: Granted, evaluation_id: RunId) -> Response:
    # A filter that is not set comes empty from the form.
    query = RowQuery.checked(
        **{name: value for name, value in request.query_params.items() if value and name in ASKABLE}
    )
    # A member's link still shows a viewer the figures.
    query = query.model_copy(update={"include_text": query.include_text and access.allows("member")})
    with access.transaction() as session:
        page = rows.page_of_rows(session, evaluation_id, query)
        choices = rows.choices(session, evaluation_id, query.side)
        # Not the result, which lists every finding's rows and so grows with the file.
        run = evaluations.find_evaluation(session, evaluation_id)
    return render(request, "rows", run=run, project=run.project, query=query, page=page, choices=choices)
