from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """An immutable value that is stored and sent as JSON."""

    # Building each schema on first use keeps quick commands quick.
    model_config = ConfigDict(frozen=True, defer_build=True, use_attribute_docstrings=True, from_attributes=True)
