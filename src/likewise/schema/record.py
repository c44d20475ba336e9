"""The base of every value that is stored or sent as JSON."""

from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, GetPydanticSchema, ValidationError

from likewise.errors import InputError, describe_invalid

Choices = TypeVar("Choices")
Open = Annotated[Choices, GetPydanticSchema(lambda choices, schema_of: schema_of(choices | str))]
"""A choice of strings to which a newer service may add. Code that shows one needs a fallback."""


class Record(BaseModel):
    # Fields that a newer service adds are kept, so iterating over a record that it sent can give more than is declared.
    # Building each schema on first use keeps quick commands quick.
    model_config = ConfigDict(
        frozen=True, extra="allow", defer_build=True, use_attribute_docstrings=True, from_attributes=True
    )


class Request(Record):
    """A record that users write, so that a misspelt field is refused and not ignored."""

    model_config = ConfigDict(extra="forbid", from_attributes=False, allow_inf_nan=False, defer_build=False)

    @classmethod
    def checked(cls, **fields: Any) -> Self:
        try:
            return cls(**fields)
        except ValidationError as error:
            raise InputError(describe_invalid(error.errors())) from None
