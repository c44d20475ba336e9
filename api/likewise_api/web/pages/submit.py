from hashlib import sha256
from pathlib import Path
from uuid import UUID, uuid4

from fastapi import BackgroundTasks, Request, Response

from likewise import example
from likewise.errors import InputError
from likewise.schema.requests import MAX_PAGE_SIZE, Paging, Submission
from likewise.service.store import datasets, evaluations, overview, projects
from likewise_api.access import Access, Granted
from likewise_api.routes.evaluations import submit_evaluation
from likewise_api.web.cookies import SIGN_IN_COOKIE
from likewise_api.web.guard import PostedForm, page_router
from likewise_api.web.pages.runs import find_run_id
from likewise_api.web.rendering import redirect, render
from likewise_api.web.submitting.draft import MAX_PAIRS, OTHER_OPTIONS, Draft
from likewise_api.web.submitting.editing import edit, fit_to_files
from likewise_api.web.submitting.review import Review

LONGEST_ADDRESS = 4_000
"""Proxies commonly refuse a request line of 8 KB."""

router = page_router()


@router.get("/submit", tags=["member"])
def show_submit_form(
    request: Request, access: Granted, draft: str = "", project_id: UUID | None = None, evaluation_id: str = ""
) -> Response:
    if draft:
        return _form(request, access, Draft.from_signed(draft, request.cookies[SIGN_IN_COOKIE]))
    run_id = evaluation_id and find_run_id(access, evaluation_id)
    first = Draft()
    with access.transaction() as session:
        if run_id:
            first = Draft.repeating(evaluations.describe_with_result(session, run_id))
        elif project_id:
            first.typed["project"] = overview.get_project(session, project_id).name
            if latest := overview.latest_sound_run(session, project_id):
                first = Draft.following(evaluations.describe_with_result(session, latest))
    return _form(request, access, fit_to_files(first, access))


@router.post("/submit", tags=["uploads"])
def submit_form(request: Request, access: Granted, form: PostedForm, background: BackgroundTasks) -> Response:
    """Only a draft that comes back as it was shown is scored. Any other is shown first."""
    secret = request.cookies[SIGN_IN_COOKIE]
    shown = Draft.from_signed(str(form["draft"]), secret) if "draft" in form else Draft()
    draft, is_sent = edit(shown, form, access), "step" not in form
    notice = ""
    if is_sent and (submission := Review.of(draft, access).submission):
        notice = "Nothing was submitted yet. Check what will be scored, then score it."
        try:
            if draft == shown:
                return redirect(f"/runs/{_submit_once(access, submission, str(form.get('form_key')), background)}")
        except InputError as error:
            notice = f"Nothing was submitted. {error}"
    draft.notice, draft.was_sent = notice, draft.was_sent or is_sent
    if len(signed := draft.signed(secret)) > LONGEST_ADDRESS:
        return _form(request, access, draft)
    return redirect(f"/submit?draft={signed}#{'plan' if is_sent else 'columns'}")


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


def _form(request: Request, access: Access, draft: Draft) -> Response:
    with access.transaction() as session:
        stored = overview.offered_datasets(session)
        known = projects.list_projects(session, Paging(limit=MAX_PAGE_SIZE)).items
    return render(
        request,
        "submit",
        draft=draft,
        signed=draft.signed(request.cookies[SIGN_IN_COOKIE]),
        review=Review.of(draft, access),
        form_key=uuid4().hex,
        stored=stored,
        projects=known,
        limit=access.backend.settings.max_file_bytes,
        options=OTHER_OPTIONS,
        max_pairs=MAX_PAIRS,
    )
