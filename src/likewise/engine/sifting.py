"""`clean` and `select`: each writes a synthetic file again with only some of its rows."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from likewise.engine.cleaning import Screening, screen, summarise
from likewise.engine.embedding import MemoryCache
from likewise.engine.evaluate import kept_encoder
from likewise.engine.scoring.warm_up import importing_libraries
from likewise.engine.selection.selecting import select_rows
from likewise.errors import InputError
from likewise.locations import Location
from likewise.overwriting import refuse_to_overwrite
from likewise.readers import Copy, Hints, Source, copying
from likewise.readers.inputs import Part, Selection, read_pairings, select_parts
from likewise.schema.cleaned import Cleaned
from likewise.schema.findings import Kind
from likewise.schema.keywords import with_keywords
from likewise.schema.kinds import KINDS, kinds_with_rows
from likewise.schema.options import CLEAN_OPTIONS, OPTIONS, Columns, Options
from likewise.schema.progress import OnStage, Tracker, ignore_progress
from likewise.schema.selected import Selected
from likewise.settings import Settings, load_settings


@with_keywords(CLEAN_OPTIONS)
def clean(
    reference: Source,
    synthetic: Location,
    output: str | PathLike[str],
    *,
    column: Columns = None,
    synthetic_column: Columns = None,
    holdout: Source | None = None,
    drop: Kind | Sequence[Kind] = (),
    settings: Settings | None = None,
    on_stage: OnStage = ignore_progress,
    **options: Any,
) -> Cleaned:
    """Every row is checked, so scoring `output` with the same reference and options gives no privacy finding.

    `drop` names more kinds of finding whose rows are to go.
    """
    settings, chosen = settings or load_settings(), Options.checked(**options)
    selections = select_parts(reference, synthetic, holdout, column, synthetic_column)
    with _screened(selections, synthetic, Path(output), drop, chosen, settings, on_stage) as (screening, copy):
        copy.write_without(screening.reasons.keys())
    on_stage("done", 1)
    return summarise(screening.audited, screening.reasons)


@with_keywords(OPTIONS)
def select(
    reference: Source,
    synthetic: Location,
    output: str | PathLike[str],
    *,
    count: int,
    column: Columns = None,
    synthetic_column: Columns = None,
    holdout: Source | None = None,
    drop: Kind | Sequence[Kind] = (),
    settings: Settings | None = None,
    on_stage: OnStage = ignore_progress,
    **options: Any,
) -> Selected:
    """Writes the `count` rows that together match the reference best, of those that `clean` would keep."""
    if count < 1:
        raise InputError("The count of rows to select must be at least 1.")
    settings, chosen = settings or load_settings(), Options.checked(**options)
    selections = select_parts(reference, synthetic, holdout, column, synthetic_column)
    with _screened(selections, synthetic, Path(output), drop, chosen, settings, on_stage) as (screening, copy):
        selected = select_rows(screening, count, Tracker(on_stage).step("checking"))
        copy.write_without(selected.rows_left_out())
    on_stage("done", 1)
    return selected


@contextmanager
def _screened(
    selections: dict[Part, Selection],
    synthetic: Location,
    output: Path,
    drop: Kind | Sequence[Kind],
    options: Options,
    settings: Settings,
    on_stage: OnStage,
) -> Iterator[tuple[Screening, Copy]]:
    kinds = kinds_with_rows(drop)
    if not options.label_column and (labelled := [kind for kind in kinds if KINDS[kind].needs_labels]):
        raise InputError(f"{labelled[0]} is found only with labels; give --label-column too.")
    refuse_to_overwrite(output, *(selection.source for selection in selections.values()))
    with copying(synthetic, output, settings, Hints.of(options)) as copy:
        on_stage("reading", 0)
        selections["synthetic"] = replace(selections["synthetic"], source=copy.found)
        pairings = read_pairings(selections, options, settings)
        encoder = kept_encoder(settings)
        with importing_libraries():
            screening = screen(pairings, kinds, options, encoder, dict.fromkeys(selections, MemoryCache()), on_stage)
        yield screening, copy
