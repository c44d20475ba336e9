"""From the draft that was shown and the form that came back to the next draft."""

from collections.abc import Callable, Mapping
from urllib.parse import unquote

from starlette.datastructures import FormData, UploadFile

from likewise.readers import Preview
from likewise.readers.inputs import Part
from likewise.schema.options import OptionField
from likewise_api.access import Access
from likewise_api.web.submitting.draft import FIELDS, MAX_PAIRS, OTHER_OPTIONS, PARTS, Draft, Side
from likewise_api.web.submitting.files import Shelf
from likewise_api.web.submitting.partners import label_partner, text_partner

Previews = Mapping[Part, Preview | None]
Partner = Callable[[str, Preview | None, Preview | None], str]


def edit(shown: Draft, form: FormData, access: Access) -> Draft:
    """Equal to `shown` if the user changed nothing."""
    draft = shown.model_copy(deep=True)
    _take_fields(draft, form)
    shelf = Shelf.of(access, draft.options)
    changed = [part for part in PARTS if _take_file(draft, part, form, shelf)]
    if shelf.hints != Shelf.of(access, shown.options).hints:
        changed = list(PARTS)
    previews = _previews(draft, shelf)
    _follow_reference(draft, shown, previews)
    _fit(draft, previews, changed)
    _add_or_remove_pair(draft, str(form.get("step", "")), previews)
    return draft


def fit_to_files(draft: Draft, access: Access) -> Draft:
    """For a draft made from a run, whose columns may be spelled another way, given by position or left out."""
    _fit(draft, _previews(draft, Shelf.of(access, draft.options)), list(PARTS))
    return draft


def _previews(draft: Draft, shelf: Shelf) -> Previews:
    return {part: shelf.open(side).preview for part, side in draft.sides.items()}


def _take_fields(draft: Draft, form: FormData) -> None:
    """Column names travel percent-encoded, since browsers rewrite line ends in a field's value."""
    for name in FIELDS:
        if (typed := _text(form.get(name, draft.typed.get(name, "")))) != draft.typed.get(name, ""):
            draft.typed[name] = typed
    draft.options = {option.name: value for option in OTHER_OPTIONS if (value := _read_option(form, option))}
    for part, side in draft.sides.items():
        before = side.columns, side.label
        side.columns = [_name(form, f"{part}_column_{pair}", name) for pair, name in enumerate(side.columns)]
        side.label = _name(form, f"{part}_label", side.label)
        if (side.columns, side.label) != before:
            side.notes = []


def _read_option(form: FormData, option: OptionField) -> bool | str | list[str]:
    typed = _text(form.get(option.name, ""))
    if option.shape == "flag":
        return bool(typed)
    if option.shape == "list":
        ticked = [unquote(str(entry)) for entry in form.getlist(f"{option.name}_ticked")]
        return list(dict.fromkeys([*ticked, *filter(None, map(str.strip, typed.split("\n")))]))
    return typed


def _text(value: object) -> str:
    return str(value).replace("\r\n", "\n").strip()


def _name(form: FormData, field: str, shown: str) -> str:
    return unquote(str(form[field])) if field in form else shown


def _take_file(draft: Draft, part: Part, form: FormData, shelf: Shelf) -> bool:
    old, upload = draft.sides[part], form.get(f"{part}_file")
    if isinstance(upload, UploadFile) and upload.filename:
        new = shelf.store(upload)
    elif upload and isinstance(upload, str):
        # The script sends only the name of a file that is too large.
        new = shelf.refuse(upload)
    elif (choice := str(form.get(part, old.choice))) != old.choice:
        new = shelf.pick(choice)
    else:
        return False
    is_dropped = part == "holdout" and not new.filename
    new.columns, new.label = [""] * draft.pair_count if is_dropped else old.columns, old.label
    draft.sides[part] = new
    if old.filename and new.dataset != old.dataset:
        _warn_of_leftovers(draft, part, new)
    return True


def _warn_of_leftovers(draft: Draft, part: Part, new: Side) -> None:
    # Carried over to a confidential file, it would let every leak pass.
    if part == "reference" and draft.options.pop("public_reference", False):
        new.notes.append("“Public reference” is now off, since it was said of another file.")
    if part == "synthetic" and (name := draft.typed.get("run")):
        new.notes.append(f"The run is still named “{name}”.")


def _fit(draft: Draft, previews: Previews, changed: list[Part]) -> None:
    """Keeps each choice that a new file allows. A label that it lacks stays too, for the review to point at."""
    reference = draft.sides["reference"]
    if "reference" in changed and reference.columns == [""] and (found := previews["reference"]) and found.shape:
        for side in draft.sides.values():
            side.columns = list(found.shape) if side is reference else [""] * len(found.shape)
    for part, side in draft.sides.items():
        if (found := previews[part]) is None or not {part, "reference"} & set(changed):
            continue
        for pair, old in enumerate(side.columns):
            if part == "reference":
                proposed = (draft.pair_count == 1 and found.text_column) or ""
            else:
                proposed = text_partner(reference.columns[pair], previews["reference"], found)
            side.columns[pair] = new = found.find(old) or proposed
            if old and found.columns and not found.find(old):
                instead = f"“{new}” takes its place" if new else "choose another"
                side.notes.append(f"{side.filename} has no column “{old}”; {instead}.")
        side.label = found.find(side.label) or side.label
        if part == "synthetic":
            side.label = side.label or label_partner(reference.label, None, found)


def _follow_reference(draft: Draft, shown: Draft, previews: Previews) -> None:
    """A partner that the form proposed follows the reference's choice. One that the user chose stays."""

    def follow(partner: Partner, part: Part, old: tuple[str, str], new: tuple[str, str]) -> str:
        was_proposed = old[1] in ("", partner(old[0], previews["reference"], previews[part]))
        if old[0] != new[0] and old[1] == new[1] and (was_proposed or old[0] == old[1]):
            return partner(new[0], previews["reference"], previews[part])
        return new[1]

    was, now = shown.sides["reference"], draft.sides["reference"]
    for part in PARTS[1:]:
        old, side = shown.sides[part], draft.sides[part]
        pairs = zip(
            zip(was.columns, old.columns, strict=True), zip(now.columns, side.columns, strict=True), strict=True
        )
        side.columns = [follow(text_partner, part, *pair) for pair in pairs]
    old, side = shown.sides["synthetic"], draft.sides["synthetic"]
    side.label = follow(label_partner, "synthetic", (was.label, old.label), (now.label, side.label))
    if was.label and not now.label:
        side.label = ""


def _add_or_remove_pair(draft: Draft, step: str, previews: Previews) -> None:
    reference, found = draft.sides["reference"], previews["reference"]
    if step == "add" and found and draft.pair_count < MAX_PAIRS:
        column = next((name for name in found.plausible if name not in reference.columns), "")
        for part, side in draft.sides.items():
            side.columns.append(column if side is reference else text_partner(column, found, previews[part]))
    removals = [f"remove {pair}" for pair in range(draft.pair_count)]
    if step in removals and draft.pair_count > 1:
        for side in draft.sides.values():
            del side.columns[removals.index(step)]
