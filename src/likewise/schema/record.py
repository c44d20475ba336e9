"""The base of every value that is stored or sent as JSON."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from likewise.errors import InputError, describe_invalid


class Record(BaseModel):
    # Building each schema on first use keeps quick commands quick.
    model_config = ConfigDict(frozen=True, defer_build=True, use_attribute_docstrings=True, from_attributes=True)


class Request(Record):
    """A record that users write, so that a misspelt field is refused and not ignored."""

    model_config = ConfigDict(extra="forbid", from_attributes=False, allow_inf_nan=False, defer_build=False)

    @classmethod
    def checked(cls, **fields: Any) -> Self:
        try:
            return cls(**fields)
        except ValidationError as error:
            raise InputError(describe_invalid(error.errors())) from None
