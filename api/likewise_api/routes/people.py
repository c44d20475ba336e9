"""Who may sign in to the team through the identity provider."""

from typing import Annotated
from uuid import UUID

from fastapi import Query

from likewise.schema.people import GrantInfo, GrantRequest, PersonInfo
from likewise.schema.requests import Paging
from likewise.schema.responses import Page
from likewise.service.store import grants, people
from likewise_api.access import ADMIN_ONLY, Granted, guarded_router

router = guarded_router("/v1")


@router.get("/grants", dependencies=ADMIN_ONLY)
def list_grants(access: Granted) -> list[GrantInfo]:
    with access.transaction() as session:
        return grants.list_grants(session)


@router.put("/grants", dependencies=ADMIN_ONLY)
def set_grant(access: Granted, request: GrantRequest) -> GrantInfo:
    """Gives a role to a group or a verified e-mail address, in place of any that it had."""
    with access.transaction() as session:
        return grants.set_grant(session, request, access.issuer)


@router.delete("/grants/{grant_id}", status_code=204, dependencies=ADMIN_ONLY)
def delete_grant(access: Granted, grant_id: UUID) -> None:
    with access.transaction() as session:
        grants.delete_grant(session, grant_id, access.issuer)


@router.get("/people", dependencies=ADMIN_ONLY)
def list_people(access: Granted, paging: Annotated[Paging, Query()]) -> Page[PersonInfo]:
    """Those who have signed in and whom a grant covers, who are blocked, or whose tokens are live."""
    with access.transaction() as session:
        return people.list_people(session, paging, access.issuer)


@router.put("/people/{person_id}/block", dependencies=ADMIN_ONLY)
def block_person(access: Granted, person_id: UUID) -> PersonInfo:
    """Ends their access at once, whatever the grants say, and revokes the tokens that they made."""
    with access.transaction() as session:
        return people.block(session, person_id, access.issuer)


@router.delete("/people/{person_id}/block", dependencies=ADMIN_ONLY)
def unblock_person(access: Granted, person_id: UUID) -> PersonInfo:
    with access.transaction() as session:
        return people.unblock(session, person_id, access.issuer)
