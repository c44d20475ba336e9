from hashlib import sha256
from uuid import UUID

from fastapi import BackgroundTasks, Request, Response

from likewise.errors import InputError
from likewise.schema.subsets import SubsetRequest
from likewise.service.store import evaluations, subsets
from likewise.service.store.workers import count_workers
from likewise_api.access import Granted
from likewise_api.routes import subsets as routes
from likewise_api.web.guard import PostedForm, page_router
from likewise_api.web.rendering import redirect, render

router = page_router()


@router.post("/runs/{evaluation_id}/subsets")
def start_subset(access: Granted, evaluation_id: UUID, form: PostedForm, background: BackgroundTasks) -> Response:
    """The same form sent twice is one job."""
    count = str(form["count"]).strip() if "count" in form else None
    if count == "":
        raise InputError("Say how many rows to select.")
    asked = SubsetRequest.checked(count=count, drop=form.getlist("drop"))
    key = sha256(ascii([form.get("form_key"), evaluation_id, asked]).encode()).hexdigest()
    return redirect(f"/subsets/{routes.submit_subset(access, evaluation_id, asked, background, Response(), key).id}")


@router.get("/subsets/{subset_id}")
def show_subset(request: Request, access: Granted, subset_id: UUID) -> Response:
    with access.transaction() as session:
        subset = subsets.describe(session, subset_id)
        run = evaluations.find_evaluation(session, subset.evaluation_id)
        scored = subset.scored_id and evaluations.describe(evaluations.find_evaluation(session, subset.scored_id))
        workers = count_workers(session)
    return render(request, "subset", subset=subset, run=run, project=run.project, scored=scored, workers=workers)


@router.get("/subsets/{subset_id}/file", tags=["member"])
def fetch_subset(access: Granted, subset_id: UUID) -> Response:
    return routes.download_subset(access, subset_id)


@router.post("/subsets/{subset_id}/score")
def score_as_new_run(access: Granted, subset_id: UUID, background: BackgroundTasks) -> Response:
    return redirect(f"/runs/{routes.score_subset(access, subset_id, background).id}")


@router.post("/subsets/{subset_id}/cancel")
def stop_subset(access: Granted, subset_id: UUID) -> Response:
    return redirect(f"/subsets/{routes.cancel_subset(access, subset_id).id}")


@router.post("/subsets/{subset_id}/delete")
def remove_subset(access: Granted, subset_id: UUID) -> Response:
    with access.transaction() as session:
        run_id = subsets.find_subset(session, subset_id).evaluation_id
        subsets.delete_subset(session, subset_id)
    return redirect(f"/runs/{run_id}#subsets")
