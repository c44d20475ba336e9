"""The submit form's one model. A page carries its draft, signed, in its address, so Back and Reload keep it."""

import hmac
import json
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Mapping
from typing import Self, get_args
from uuid import UUID

from pydantic import BaseModel, Field

from likewise.readers.inputs import Part
from likewise.schema.options import OPTIONS
from likewise.schema.responses import Evaluation

PARTS: tuple[Part, ...] = get_args(Part)
FIELDS = ("project", "run", "model", "tags", "parameters")
LABELLED: tuple[Part, ...] = ("reference", "synthetic")
OTHER_OPTIONS = tuple(option for option in OPTIONS if not option.name.endswith("label_column"))
"""The label columns are chosen beside the text columns."""
MAX_PAIRS = 20


class Side(BaseModel):
    dataset: UUID | None = None
    filename: str = ""
    """What this run calls the file. It stays when the file is refused or deleted, so that nothing goes unnoticed."""
    refusal: str = ""
    columns: list[str] = [""]
    """One for each pair, and empty until it is chosen."""
    label: str = ""
    notes: list[str] = []
    """What the form changed by itself when this file came."""

    @property
    def choice(self) -> str:
        """Its value in the list of stored datasets."""
        return str(self.dataset or ("missing" if self.filename else ""))


class Draft(BaseModel):
    typed: dict[str, str] = {}
    sides: dict[Part, Side] = Field(default_factory=lambda: {part: Side() for part in PARTS})
    options: dict[str, bool | str | list[str]] = {}
    """As typed. One that is left blank is absent."""
    origin: tuple[UUID, str] | None = None
    """The id and the name of the run that it was filled in from."""
    was_sent: bool = False
    """Until then, a blank field is no mistake."""
    notice: str = ""

    @classmethod
    def repeating(cls, run: Evaluation) -> Self:
        draft = cls(origin=(run.id, run.run))
        # A name that came from the file should follow the file.
        name = "" if run.run == run.synthetic.filename else run.run
        described = {"project": run.project, "run": name, "model": run.model or ""}
        draft.typed = described | {"tags": _lines(run.tags), "parameters": _lines(run.parameters)}
        for part in PARTS:
            if asked := getattr(run, part):
                columns = (getattr(run.result.method, part) if run.result else asked).columns
                draft.sides[part] = Side(dataset=asked.dataset, filename=asked.filename, columns=columns)
        count = max(1, *(len(side.columns) for side in draft.sides.values()))
        for side in draft.sides.values():
            side.columns += [""] * (count - len(side.columns))
        for part in LABELLED:
            draft.sides[part].label = run.options.label_column_of(part) or ""
        for option in OTHER_OPTIONS:
            if (value := getattr(run.options, option.name)) != option.default:
                draft.options[option.name] = value if option.shape in ("flag", "list") else _spelled(value)
        return draft

    @classmethod
    def following(cls, run: Evaluation) -> Self:
        """For a project's next run: all that makes the two comparable."""
        draft = cls.repeating(run)
        draft.typed = {"project": run.project}
        draft.sides["synthetic"].dataset, draft.sides["synthetic"].filename = None, ""
        return draft

    @property
    def pair_count(self) -> int:
        return len(self.sides["reference"].columns)

    def signed(self, secret: str) -> str:
        packed = urlsafe_b64encode(zlib.compress(self.model_dump_json(exclude_defaults=True).encode())).decode()
        return f"{_signature(packed, secret)}.{packed}"

    @classmethod
    def from_signed(cls, signed: str, secret: str) -> Self:
        """The signature keeps a link from putting words on the page."""
        signature, _, packed = signed.partition(".")
        if signed.isascii() and hmac.compare_digest(signature, _signature(packed, secret)):
            return cls.model_validate_json(zlib.decompress(urlsafe_b64decode(packed)))
        return cls(notice="That form was begun under another sign-in, so this is a new one. Its files are stored.")


def _signature(packed: str, secret: str) -> str:
    return hmac.digest(secret.encode(), f"draft {packed}".encode(), "sha256").hex()


def _spelled(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _lines(pairs: Mapping[str, object]) -> str:
    return "\n".join(f"{key}={_spelled(value)}" for key, value in pairs.items())
