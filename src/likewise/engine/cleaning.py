"""Writes a synthetic file again, without the rows that leak, repeat, loop, hold debris or are empty."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from likewise.arrays import Floats, Mask
from likewise.engine import defects
from likewise.engine.embedding import embed
from likewise.engine.evaluate import kept_encoder
from likewise.engine.findings.privacy.audit import Audit, audit
from likewise.engine.findings.privacy.leaks import by_kind, rows_of
from likewise.engine.text.counting import Counted, count_rows
from likewise.overwriting import refuse_to_overwrite
from likewise.readers import Hints, Source, check_copy, write_without
from likewise.readers.inputs import Part, read_pairings, select_parts
from likewise.schema.cleaned import Cleaned
from likewise.schema.findings import SIDES, Kind
from likewise.schema.keywords import with_keywords
from likewise.schema.kinds import CLEANED_KINDS
from likewise.schema.options import CLEAN_OPTIONS, Columns, Options
from likewise.schema.progress import OnProgress, OnStage, Tracker, ignore_progress
from likewise.settings import Settings, load_settings


@with_keywords(CLEAN_OPTIONS)
def clean(
    reference: Source,
    synthetic: str | PathLike[str],
    output: str | PathLike[str],
    *,
    column: Columns = None,
    synthetic_column: Columns = None,
    holdout: Source | None = None,
    settings: Settings | None = None,
    on_stage: OnStage = ignore_progress,
    **options: Any,
) -> Cleaned:
    """Every row is checked, so scoring `output` with the same reference and options gives no privacy finding."""
    settings, chosen = settings or load_settings(), Options.checked(**options)
    selections = select_parts(reference, synthetic, holdout, column, synthetic_column)
    refuse_to_overwrite(Path(output), reference, synthetic, holdout)
    check_copy(Path(synthetic), Path(output), settings, Hints.of(chosen))
    on_stage("reading", 0)
    tracker = Tracker(on_stage)
    columns = count_rows(read_pairings(selections, chosen, settings), tracker)

    def embed_texts(_part: Part, texts: Sequence[str], on_progress: OnProgress) -> Floats:
        return embed(texts, kept_encoder(settings), on_progress=on_progress).whole

    # A holdout excuses no leak, so embedding it would gain nothing.
    sides: list[Counted] = [{side: column[side] for side in SIDES} for column in columns]
    audited = audit(sides, chosen, embed_texts, on_progress=tracker.step("embedding"))
    tracker.step("checking")
    reasons = find_reasons(columns, audited)
    write_without(Path(synthetic), Path(output), reasons.keys(), settings, Hints.of(chosen))
    on_stage("done", 1)
    return summarise(audited, reasons)


def find_reasons(columns: Sequence[Counted], audited: Audit) -> dict[int, Kind]:
    """The first that applies to each row that is dropped, by its number."""
    reasons: dict[int, Kind] = {}

    def drop(rows: Mask, reason: Kind) -> None:
        for row in (np.flatnonzero(rows) + 1).tolist():
            reasons.setdefault(row, reason)

    def drop_leaks() -> bool:
        leaks = [] if audited.options.public_reference else audited.without(reasons).leaks
        reasons.update((leak.copy.row, kind) for kind, found in by_kind(leaks).items() for leak in found)
        return bool(leaks)

    drop_leaks()
    own = list(map(defects.without_template, columns))
    drop(defects.empty_rows(columns), "empty_rows")
    drop(defects.loops(own), "loops")
    drop(defects.model_debris(columns), "model_debris")
    drop(
        defects.repeated_rows(own, ~np.isin(np.arange(audited.synthetic.row_count) + 1, list(reasons))), "repeated_rows"
    )
    # Rewording and bulk copying are judged on the whole file, so what is left is judged again.
    while drop_leaks():
        pass
    return reasons


def summarise(audited: Audit, reasons: dict[int, Kind]) -> Cleaned:
    dropped = {kind: sorted(row for row, reason in reasons.items() if reason == kind) for kind in CLEANED_KINDS}
    public = by_kind(audited.leaks if audited.options.public_reference else ())
    left = None
    if dropped["reworded_copies"] and (rewording := audited.meaning.rewording):
        left = rewording.estimate_left(audited.meaning.texts_in_rows_besides(reasons))
    return Cleaned(
        rows_read=audited.synthetic.row_count,
        rows_kept=audited.synthetic.row_count - len(reasons),
        dropped={kind: rows for kind, rows in dropped.items() if rows},
        public_matches={kind: rows_of(leaks) for kind, leaks in public.items() if leaks},
        reworded_rows_left=left,
        checked=audited.checked(),
    )
