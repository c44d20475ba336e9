from uuid import UUID

from fastapi import Request, Response

from likewise.errors import InputError
from likewise.schema.people import GrantRequest
from likewise.schema.requests import Paging
from likewise_api.access import Access, Granted
from likewise_api.routes import people
from likewise_api.web.guard import PostedForm, page_router
from likewise_api.web.rendering import redirect, render

router = page_router()


@router.get("/team/people", tags=["admin"])
def show_people(request: Request, access: Granted, cursor: str | None = None) -> Response:
    return _people_page(request, access, cursor)


@router.post("/team/people", tags=["admin"])
def add_grant(request: Request, access: Granted, form: PostedForm) -> Response:
    typed = {name: str(form.get(name, "")) for name in GrantRequest.model_fields}
    try:
        wanted = GrantRequest.checked(**typed)
    except InputError:
        return _people_page(request, access, refused=typed)
    people.set_grant(access, wanted)
    return redirect("/team/people")


@router.post("/team/grants/{grant_id}/delete", tags=["admin"])
def withdraw_grant(access: Granted, grant_id: UUID) -> Response:
    people.delete_grant(access, grant_id)
    return redirect("/team/people")


@router.post("/team/people/{person_id}/block", tags=["admin"])
def end_access(access: Granted, person_id: UUID) -> Response:
    people.block_person(access, person_id)
    return redirect("/team/people#people")


@router.post("/team/people/{person_id}/unblock", tags=["admin"])
def restore_access(access: Granted, person_id: UUID) -> Response:
    people.unblock_person(access, person_id)
    return redirect("/team/people#people")


def _people_page(
    request: Request, access: Access, cursor: str | None = None, refused: dict[str, str] | None = None
) -> Response:
    shown = {"grants": people.list_grants(access), "page": people.list_people(access, Paging.checked(cursor=cursor))}
    return render(request, "people", 422 if refused else 200, **shown, refused=refused, issuer=access.issuer)
