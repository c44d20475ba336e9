"""Reading the sides of an evaluation, and pairing their columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from likewise.errors import InputError
from likewise.readers import Hints, Source, read_datasets
from likewise.readers.dataset import Dataset
from likewise.readers.shapes import in_common
from likewise.schema.options import Columns, Options, column_list
from likewise.settings import Settings

Part = Literal["reference", "synthetic", "holdout"]
Pairing = Mapping[Part, Dataset]
"""One column from each part. The holdout may be absent."""


@dataclass(frozen=True)
class Selection:
    source: Source
    columns: Sequence[str]


def select_parts(
    reference: Source, synthetic: Source, holdout: Source | None, column: Columns, synthetic_column: Columns
) -> dict[Part, Selection]:
    selections: dict[Part, Selection] = {
        "reference": Selection(reference, column_list(column)),
        "synthetic": Selection(synthetic, column_list(synthetic_column or column)),
    }
    if holdout is not None:
        selections["holdout"] = Selection(holdout, column_list(column))
    return selections


def read_pairings(selections: Mapping[Part, Selection], options: Options, settings: Settings) -> list[Pairing]:
    return _pair_up({part: _read(selections, part, options, settings) for part in selections}, selections, options)


def read_candidates(
    selections: Mapping[Part, Selection], candidates: Mapping[str, Source], options: Options, settings: Settings
) -> dict[str, list[Pairing]]:
    """Each candidate in turn takes the place of the synthetic source. The real parts are read once, and shared."""
    real: dict[Part, Sequence[Dataset]] = {
        part: _read(selections, part, options, settings) for part in selections if part != "synthetic"
    }
    pairings = {}
    for name, source in candidates.items():
        own: dict[Part, Selection] = {**selections, "synthetic": replace(selections["synthetic"], source=source)}
        datasets = _read(own, "synthetic", options, settings, name)
        pairings[name] = _pair_up({part: real.get(part, datasets) for part in selections}, selections, options)
    return pairings


def _read(
    selections: Mapping[Part, Selection], part: Part, options: Options, settings: Settings, name: str = ""
) -> Sequence[Dataset]:
    return read_datasets(
        selections[part].source,
        name=name or f"the {part} data",
        columns=selections[part].columns,
        preferred=selections["reference"].columns,
        label_column=options.label_column_of(part),
        needs_labels=part != "holdout",
        role=options.role,
        hints=Hints.of(options),
        settings=settings,
    )


def _pair_up(
    parts: Mapping[Part, Sequence[Dataset]], selections: Mapping[Part, Selection], options: Options
) -> list[Pairing]:
    if not any(selection.columns for selection in selections.values()):
        parts = dict(zip(parts, in_common(list(parts.values())), strict=True))
    reference = parts["reference"]
    if options.role and not any(dataset.turn_lengths for datasets in parts.values() for dataset in datasets):
        raise InputError(
            f"A role picks turns from chats, and {reference[0].name} holds none; leave out --role, or save each row "
            'as a list of turns such as {"role": "user", "content": "..."}.'
        )
    for datasets in parts.values():
        if len(datasets) != len(reference):
            raise InputError(
                f"Columns are scored in pairs, but {len(reference)} of {reference[0].name} and {len(datasets)} of "
                f"{datasets[0].name} were chosen; name as many on each side."
            )
    return [dict(zip(parts, datasets, strict=True)) for datasets in zip(*parts.values(), strict=True)]
