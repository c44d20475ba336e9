"""The submit form while it is being filled in. Files are stored as they arrive, so a mistake costs no second upload."""

import io
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self, get_args
from urllib.parse import unquote

from starlette.datastructures import FormData, UploadFile

from likewise.errors import InputError
from likewise.readers import File, Hints, Preview, preview
from likewise.readers.inputs import Part
from likewise.schema.options import OPTIONS, OptionField, Options
from likewise.schema.pairs import parse_pairs, parse_parameters
from likewise.schema.requests import SideRequest, Submission
from likewise.schema.responses import DatasetInfo, Evaluation
from likewise.service.store import datasets
from likewise.service.store.stored_file import StoredFile
from likewise_api.access import Access

PARTS: tuple[Part, ...] = get_args(Part)
FIELDS = ("project", "run", "model", "tags", "parameters")
READ_AHEAD_BYTES = 256 * 1024


@dataclass
class Side:
    source: UploadFile | str = ""
    """A new file, or a stored dataset's id."""
    picked: list[str] = field(default_factory=list)
    dataset: DatasetInfo | None = None
    columns: list[str] = field(default_factory=list)
    mistake: str | None = None

    def load(self, access: Access, options: Mapping[str, Any]) -> None:
        try:
            hints = Hints.of(Options.checked(encoding=options.get("encoding"), header=options.get("header")))
            if isinstance(self.source, UploadFile):
                self._take(*_store(access, self.source, hints))
            elif self.source:
                self._take(*_fetch(access, self.source, hints))
        except InputError as error:
            self.mistake = str(error)

    def _take(self, dataset: DatasetInfo, found: Preview) -> None:
        self.dataset, self.columns = dataset, list(filter(None, found.columns))
        obvious = [found.text_column] if found.text_column else []
        self.picked = [name for name in self.columns if name in self.picked] or obvious


@dataclass
class Draft:
    typed: Mapping[str, str] = field(default_factory=dict)
    sides: dict[Part, Side] = field(default_factory=lambda: {part: Side() for part in PARTS})
    options: dict[str, Any] = field(default_factory=dict)
    """By name, and not yet checked. One that is left blank, or at its default, is absent."""

    @classmethod
    def from_form(cls, form: FormData) -> Self:
        """Column names travel percent-encoded, since browsers rewrite line ends in a field's value."""
        draft = cls({name: str(form.get(name, "")).strip() for name in FIELDS})
        draft.options = {option.name: value for option in OPTIONS if (value := _read_option(form, option))}
        for part, side in draft.sides.items():
            upload = form.get(f"{part}_file")
            side.source = upload if isinstance(upload, UploadFile) and upload.filename else str(form.get(part, ""))
            side.picked = [unquote(str(name)) for name in form.getlist(f"{part}_column")]
        return draft

    @classmethod
    def following(cls, run: Evaluation) -> Self:
        """For a project's next run: the same reference and options, so that the two can be compared."""
        draft = cls({"project": run.project}, options=run.options.model_dump(exclude_defaults=True))
        for part in PARTS:
            if side := getattr(run, part):
                draft.sides[part] = Side(str(side.dataset or ""), side.columns)
        draft.sides["synthetic"].source = ""
        return draft

    @classmethod
    def repeating(cls, run: Evaluation) -> Self:
        draft = cls.following(run)
        described = {"run": run.run, "model": run.model or "", "tags": _lines(run.tags)}
        draft.typed = {**draft.typed, **described, "parameters": _lines(run.parameters)}
        draft.sides["synthetic"].source = str(run.synthetic.dataset or "")
        return draft

    def load(self, access: Access) -> None:
        for side in self.sides.values():
            side.load(access, self.options)

    def submission(self) -> Submission:
        self._check_sides()
        reference, synthetic = self.sides["reference"], self.sides["synthetic"]
        assert synthetic.dataset
        # Columns pair up by name where they can, and otherwise in the order of their files.
        shared = [name for name in reference.picked if name in synthetic.picked]
        sides = {
            part: SideRequest.checked(dataset=str(side.dataset.id), column=_leading_with(shared, side.picked))
            for part, side in self.sides.items()
            if side.dataset
        }
        return Submission.checked(
            **sides,
            project=self.typed["project"],
            run=self.typed["run"] or synthetic.dataset.name or synthetic.dataset.filename,
            model=self.typed["model"] or None,
            tags=parse_pairs(_filled_lines(self.typed["tags"]), "tag"),
            parameters=parse_parameters(_filled_lines(self.typed["parameters"])),
            options=Options.checked(**self.options),
        )

    def _check_sides(self) -> None:
        count = len(self.sides["reference"].picked) or 1
        label_column = self.options.get("label_column")
        for part, side in self.sides.items():
            if side.dataset is None:
                if part != "holdout" and not side.mistake:
                    side.mistake = f"Add the {part} file, or choose a stored dataset."
            elif side.columns and not side.picked:
                side.mistake = "Tick the column that holds the text."
            elif (len(side.picked) or 1) != count:
                side.mistake = f"Columns are scored in pairs, so tick as many as in the reference ({count})."
            elif part != "holdout" and label_column and label_column not in side.columns:
                side.mistake = f"This file lacks the label column “{label_column}”; choose another, or none."
        if faulty := [part for part, side in self.sides.items() if side.mistake]:
            raise InputError(f"See the note under {' and '.join(part.capitalize() for part in faulty)}.")


def _read_option(form: FormData, option: OptionField) -> bool | str | list[str]:
    typed = str(form.get(option.name, ""))
    if option.shape == "flag":
        return bool(typed)
    if option.shape == "list":
        # Earlier entries come back as ticked boxes, which keep their spaces and line ends.
        kept = [unquote(str(entry)) for entry in form.getlist(f"{option.name}_kept")]
        return list(dict.fromkeys([*kept, *map(str.strip, _filled_lines(typed))]))
    return unquote(typed) if option.name == "label_column" else typed.strip()


def _store(access: Access, upload: UploadFile, hints: Hints) -> tuple[DatasetInfo, Preview]:
    settings, filename = access.backend.settings, upload.filename or ""
    found = preview(File(filename, upload.file), settings, hints)
    with access.transaction() as session:
        return DatasetInfo.model_validate(datasets.save_dataset(session, filename, upload.file, settings)), found


def _fetch(access: Access, dataset_id: str, hints: Hints) -> tuple[DatasetInfo, Preview]:
    wanted = SideRequest.checked(dataset=dataset_id).dataset or ""
    with access.transaction() as session:
        dataset = DatasetInfo.model_validate(datasets.find_dataset(session, wanted))
    with io.BufferedReader(StoredFile(access.backend.database, access.caller, dataset), READ_AHEAD_BYTES) as stream:
        return dataset, preview(File(dataset.filename, stream), access.backend.settings, hints)


def _leading_with(first: list[str], names: list[str]) -> list[str]:
    return [name for name in first if name in names] + [name for name in names if name not in first]


def _filled_lines(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.strip()]


def _lines(pairs: Mapping[str, object]) -> str:
    return "\n".join(f"{key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in pairs.items())
