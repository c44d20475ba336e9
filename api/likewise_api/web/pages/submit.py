from hashlib import sha256
from pathlib import Path
from uuid import UUID, uuid4

from fastapi import BackgroundTasks, Request, Response

from likewise import example
from likewise.errors import InputError
from likewise.schema.http_errors import status_of
from likewise.schema.requests import MAX_PAGE_SIZE, HistoryQuery, Paging, Submission
from likewise.service.store import datasets, evaluations, history, overview, projects
from likewise_api.access import Access, Granted
from likewise_api.routes.evaluations import submit_evaluation
from likewise_api.web.draft import Draft
from likewise_api.web.guard import PostedForm, page_router
from likewise_api.web.rendering import redirect, render

router = page_router()


@router.get("/submit", tags=["member"])
def show_submit_form(
    request: Request, access: Granted, project_id: UUID | None = None, evaluation_id: UUID | None = None
) -> Response:
    draft = Draft()
    with access.transaction() as session:
        if evaluation_id:
            draft = Draft.repeating(evaluations.describe(evaluations.find_evaluation(session, evaluation_id)))
        elif project_id:
            name = overview.get_project(session, project_id).name
            latest = history.list_evaluations(session, HistoryQuery(project=name, limit=1)).items
            draft = Draft.following(latest[0]) if latest else Draft({"project": name})
    draft.load(access)
    return _form(request, access, draft, uuid4().hex)


@router.post("/submit", tags=["uploads"])
def submit_form(request: Request, access: Granted, form: PostedForm, background: BackgroundTasks) -> Response:
    draft, form_key = Draft.from_form(form), str(form.get("form_key") or uuid4().hex)
    draft.load(access)
    if "show_columns" in form:
        return _form(request, access, draft, form_key)
    try:
        return redirect(f"/runs/{_submit_once(access, draft.submission(), form_key, background)}")
    except InputError as error:
        return _form(request, access, draft, form_key, error)


@router.post("/example")
def load_example(access: Granted, background: BackgroundTasks) -> Response:
    def upload(path: Path) -> UUID:
        with path.open("rb") as stream, access.transaction() as session:
            return datasets.save_dataset(session, path.name, stream, access.backend.settings).id

    for submission in example.example_submissions(upload):
        _submit_once(access, submission, "example", background)
    with access.transaction() as session:
        return redirect(f"/projects/{projects.find_project(session, example.PROJECT).id}")


def _submit_once(access: Access, submission: Submission, form_key: str, background: BackgroundTasks) -> UUID:
    """The same form sent twice is one run. Changed and sent again, it is another."""
    asked = submission.model_dump_json(exclude=submission.outside_digest())
    key = sha256(f"{form_key!a} {asked}".encode()).hexdigest()
    return submit_evaluation(access, submission, background, Response(), key).id


def _form(request: Request, access: Access, draft: Draft, form_key: str, mistake: InputError | None = None) -> Response:
    with access.transaction() as session:
        stored = overview.offered_datasets(session)
        known = projects.list_projects(session, Paging(limit=MAX_PAGE_SIZE)).items
    context = {"stored": stored, "projects": known, "limit": access.backend.settings.max_file_bytes}
    status = status_of(mistake) if mistake else 200
    return render(
        request, "submit", status, draft=draft, form_key=form_key, mistake=mistake and str(mistake), **context
    )
