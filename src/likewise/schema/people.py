"""People who sign in through the identity provider, and the grants that give them roles."""

import re
from datetime import datetime
from uuid import UUID

from pydantic import ValidationInfo, field_validator

from likewise.schema.fields import Name
from likewise.schema.record import Open, Record, Request
from likewise.schema.requests import GrantKind, Role


def fold_address(address: str) -> str:
    """Only A to Z, since `lower` would turn the Kelvin sign, in someone else's address, into a k."""
    return re.sub("[A-Z]+", lambda capitals: capitals[0].lower(), address)


class GrantRequest(Request):
    kind: GrantKind
    name: Name
    """A group, exactly as the provider writes it, or an e-mail address."""
    role: Role

    @field_validator("name")
    @classmethod
    def _fits_its_kind(cls, name: str, info: ValidationInfo) -> str:
        if info.data.get("kind") != "email":
            return name
        if not re.fullmatch(r"[^@\s*,;<>]+@[^@\s*,;<>]+", name):
            raise ValueError("give one whole e-mail address, such as ada@example.com")
        return fold_address(name)


class GrantInfo(Record):
    id: UUID
    kind: Open[GrantKind]
    name: str
    role: Open[Role]
    created_at: datetime


class PersonInfo(Record):
    id: UUID
    name: str
    email: str | None
    """Null unless the provider has verified it."""
    role: Open[Role] | None
    """Null if they are blocked, or no grant covers them any more."""
    is_blocked: bool
    signed_in_at: datetime
    tokens: list[str]
    """The names of the live tokens that they made, which blocking them revokes."""
