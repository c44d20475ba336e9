"""What a user may choose about scoring.

A field of `Options` is the whole declaration of an option, and its docstring is the help. The command line, the
library's keywords, the web form, a result's `method` and the report's command are all made from it.
"""

import codecs
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_origin

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic.fields import FieldInfo

from likewise.schema.record import Request

MIN_SAMPLE_SIZE = 10

SampleSize = int | Literal["all"]
Columns = str | Sequence[str] | None
ColumnName = Annotated[str, StringConstraints(min_length=1, max_length=500)]


@dataclass(frozen=True)
class Usage:
    metavar: str | None = None
    """What the command line's help calls the value."""
    clean: bool = False
    """Whether `clean` takes the option too."""


def ungrouped(value: Any) -> Any:
    """1,000 as 1000. Groups of other lengths are left to be refused, since the comma may be a decimal one."""
    is_grouped = isinstance(value, str) and re.fullmatch(r"\d{1,3}([,_\s]\d{3})+", value)
    return re.sub(r"\D", "", value) if is_grouped else value


def _parse_sample_size(value: Any) -> SampleSize:
    if str(value).lower() == "all":
        return "all"
    value = ungrouped(value)
    if not str(value).isdecimal() or int(value) < MIN_SAMPLE_SIZE:
        raise ValueError(f"give a whole number of at least {MIN_SAMPLE_SIZE}, or 'all'")
    return int(value)


def _check_encoding(name: str) -> str:
    try:
        "a".encode(name)
        codecs.getincrementaldecoder(name)
    except LookupError, ValueError:
        raise ValueError("give the name of a text encoding, such as cp1252 or shift_jis") from None
    return name


class Options(Request):
    # A `bool` is a flag that is off by default, and a `list` can be repeated. A new field's default must give the old
    # behaviour, since stored runs are read with it.

    sample_size: Annotated[SampleSize, BeforeValidator(_parse_sample_size), Usage("N|all")] = 2_000
    """The most rows a side to embed and score, or "all"."""
    seed: Annotated[int, Field(ge=0, lt=2**32), BeforeValidator(ungrouped), Usage("N")] = 0
    """Chooses the sample."""
    label_column: Annotated[ColumnName | None, Usage("C", clean=True)] = None
    """A column of labels, for balance, scores per label and utility."""
    synthetic_label_column: Annotated[ColumnName | None, Usage("C", clean=True)] = None
    """The synthetic side's column of labels, if it has another name."""
    role: Annotated[ColumnName | None, Usage("R", clean=True)] = None
    """In chat rows, score only this role's turns. The privacy checks read them all."""
    ignore_column: Annotated[list[ColumnName], Field(max_length=100), Usage("C", clean=True)] = []
    """A field of either file that the privacy checks leave out."""
    public_reference: Annotated[bool, Usage(clean=True)] = False
    """The reference is no secret: rows that match it are listed, but neither fail nor are dropped."""
    encoding: Annotated[Annotated[str, AfterValidator(_check_encoding)] | None, Usage("NAME", clean=True)] = None
    """The encoding of text files that are not in UTF-8, such as cp1252."""
    header: Annotated[bool | None, Usage(clean=True)] = None
    """Whether the first row of a CSV file or a sheet names its columns."""

    @field_validator("*", mode="before")
    @classmethod
    def _take_one_for_a_list(cls, value: Any, info: ValidationInfo) -> Any:
        is_list = get_origin(cls.model_fields[info.field_name or ""].annotation) is list
        return column_list(value) if is_list and isinstance(value, str | None) else value

    @field_validator("synthetic_label_column")
    @classmethod
    def _needs_label_column(cls, value: str | None, info: ValidationInfo) -> str | None:
        if value and not info.data.get("label_column"):
            raise ValueError("name the reference's label column too")
        return value

    def label_column_of(self, part: str) -> str | None:
        return (part == "synthetic" and self.synthetic_label_column) or self.label_column

    @property
    def row_limit(self) -> int | None:
        return None if self.sample_size == "all" else self.sample_size


class RecordedOptions(Options):
    """The options of a run that was accepted, perhaps by a newer service with more options and values."""

    model_config = ConfigDict(extra="allow", defer_build=True)

    @field_validator(*Options.model_fields, mode="wrap")
    @classmethod
    def _keep_unknown_values(cls, value: Any, validate: Callable[[Any], Any]) -> Any:
        try:
            return validate(value)
        except ValidationError:
            return value


@dataclass(frozen=True)
class OptionField:
    """A field of `Options`, as the interfaces need it."""

    name: str
    help: str
    annotation: Any
    default: Any
    usage: Usage

    @classmethod
    def of(cls, name: str, field: FieldInfo) -> OptionField:
        usage = next((each for each in field.metadata if isinstance(each, Usage)), Usage())
        help = " ".join((field.description or "").split())
        return cls(name, help, field.annotation, field.get_default(call_default_factory=True), usage)

    @property
    def shape(self) -> Literal["flag", "yes_no", "list", "value"]:
        if self.annotation == bool | None:
            return "yes_no"
        return "flag" if self.annotation is bool else "list" if get_origin(self.annotation) is list else "value"

    @property
    def switch(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def opposite(self) -> str:
        """The switch that answers no."""
        return "--no-" + self.switch.removeprefix("--")

    @property
    def title(self) -> str:
        return self.name.replace("_", " ").capitalize()


OPTIONS = tuple(OptionField.of(name, field) for name, field in Options.model_fields.items())
CLEAN_OPTIONS = tuple(option for option in OPTIONS if option.usage.clean)


def column_list(columns: Columns) -> list[str]:
    return [columns] if isinstance(columns, str) else list(columns or ())
