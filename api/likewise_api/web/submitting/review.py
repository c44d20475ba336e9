"""What a draft would score, or what stands in its way. The page shows the very submission that Score sends."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from likewise.errors import InputError
from likewise.readers import Preview
from likewise.readers.inputs import Part
from likewise.readers.names import fold
from likewise.schema.options import Options
from likewise.schema.pairs import parse_pairs, parse_parameters
from likewise.schema.requests import SideRequest, Submission
from likewise_api.access import Access
from likewise_api.web.submitting.draft import LABELLED, Draft, Side
from likewise_api.web.submitting.files import Opened, Shelf

NO_TEXTS = SideRequest(texts=[])


@dataclass
class Review:
    draft: Draft
    files: Mapping[Part, Opened]
    mistakes: dict[str, str] = field(default_factory=dict)
    """By the name of the form's field, as are the blanks."""
    blanks: dict[str, str] = field(default_factory=dict)
    submission: Submission | None = None

    @classmethod
    def of(cls, draft: Draft, access: Access) -> Review:
        shelf = Shelf.of(access, draft.options)
        review = cls(draft, {part: shelf.open(side) for part, side in draft.sides.items()})
        for part in draft.sides:
            review._check_side(part)
        described, options = review._check_description(), review._check_options()
        if not (review.mistakes or review.blanks):
            review.submission = Submission.checked(**review._sides(), **described, options=Options.checked(**options))
        return review

    @property
    def previews(self) -> dict[Part, Preview]:
        return {part: file.preview for part, file in self.files.items() if file.preview}

    @property
    def fields(self) -> list[str]:
        """Those that the privacy checks can be told to leave out, with any that they are told to already."""
        names = (name for found in self.previews.values() for name in found.columns)
        ticked = self._ignored()
        by_key = {fold(name): name for name in (*names, *ticked)}
        return list(dict.fromkeys([*by_key.values(), *ticked]))

    def crossed(self) -> Iterator[tuple[Part, str, str]]:
        """Pairs of different names, though the reference's name is in the other file too."""
        for part, found in self.previews.items():
            for ours, theirs in zip(self.draft.sides["reference"].columns, self.draft.sides[part].columns, strict=True):
                if theirs and found.named(ours) not in ("", theirs):
                    yield part, ours, theirs

    def _ignored(self) -> list[str]:
        ticked = self.draft.options.get("ignore_column")
        return ticked if isinstance(ticked, list) else []

    @contextmanager
    def _beside(self, name: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.mistakes.setdefault(name, str(error))

    def _check_side(self, part: Part) -> None:
        side, file = self.draft.sides[part], self.files[part]
        if file.fault:
            self.mistakes[part] = file.fault + (" To do without a holdout, choose None." if part == "holdout" else "")
        elif file.preview:
            with self._beside(part):
                file.preview.require_rows()
                self._check_columns(part, file.preview)
            if part in LABELLED and any(self.draft.sides[each].label for each in LABELLED):
                with self._beside(f"{part}_label"):
                    _check_label(side, file.preview)
        elif part != "holdout":
            self.blanks[part] = f"Add the {part} file, or choose a stored dataset."

    def _check_columns(self, part: Part, found: Preview) -> None:
        side = self.draft.sides[part]
        if not found.columns and self.draft.pair_count > 1:
            raise InputError(f"{side.filename} has no columns, so it can be in only one pair.")
        for pair, column in enumerate(side.columns if found.columns else ()):
            name = f"{part}_column_{pair}"
            if not column:
                self.blanks[name] = f"Choose the column of {side.filename} that holds the text."
            elif column not in found.columns:
                self.mistakes[name] = f"{side.filename} has no column “{column}”; choose another."
            elif column in side.columns[:pair]:
                self.mistakes[name] = f"“{column}” of {side.filename} is in two pairs."
            else:
                with self._beside(name):
                    found.require_rows(column)

    def _check_description(self) -> dict[str, Any]:
        typed = self.draft.typed
        described: dict[str, Any] = {name: typed[name] for name in ("project", "run", "model") if typed.get(name)}
        with self._beside("tags"):
            described["tags"] = parse_pairs(_lines(typed.get("tags", "")), "tag")
        with self._beside("parameters"):
            described["parameters"] = parse_parameters(_lines(typed.get("parameters", "")))
        valid = {"project": "p", "run": "r", "reference": NO_TEXTS, "synthetic": NO_TEXTS}
        for name, value in described.items():
            with self._beside(name):
                Submission.checked(**valid | {name: value})
        if "project" not in described:
            self.blanks["project"] = "Name the project."
        return {"run": self.draft.sides["synthetic"].filename} | described

    def _check_options(self) -> dict[str, Any]:
        options: dict[str, Any] = dict(self.draft.options)
        for name, value in options.items():
            with self._beside(name):
                Options.checked(**{name: value})
        if {"reference", "synthetic"} <= set(self.previews):
            sides = self.draft.sides
            scored = ((found, name) for part, found in self.previews.items() for name in sides[part].columns)
            if options.get("role") and not any(name in found.chats for found, name in scored):
                self.mistakes["role"] = "A role picks turns from chats, and the chosen columns hold none; clear it."
            # The previews do not list what is nested in a chat or a list, so only the outermost name is checked.
            known = {fold(name.split(".")[0]) for found in self.previews.values() for name in found.columns}
            for name in self._ignored():
                if known and fold(name.split(".")[0]) not in known:
                    self.mistakes["ignore_column"] = f"None of these files has a field “{name}”; untick it."
        ours, theirs = (self.draft.sides[part].label or None for part in LABELLED)
        labels = {"label_column": ours, "synthetic_label_column": None if theirs == ours else theirs}
        return options | labels

    def _sides(self) -> dict[str, SideRequest]:
        return {
            part: SideRequest.checked(
                dataset=str(side.dataset), filename=side.filename, column=side.columns if found.columns else []
            )
            for part, found in self.previews.items()
            for side in [self.draft.sides[part]]
        }


def _check_label(side: Side, found: Preview) -> None:
    if side.label not in found.columns:
        lack = f"has no column “{side.label}”" if side.label else "needs a label column too"
        raise InputError(f"{side.filename} {lack}; choose its labels, or None for both files.")
    if side.label in side.columns:
        raise InputError(f"“{side.label}” of {side.filename} cannot be both the text and its label.")


def _lines(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.strip()]
