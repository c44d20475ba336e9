"""Decides which rows `clean` drops: those that leak, repeat, loop, hold debris or are empty."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from likewise.arrays import Floats, Hashes, Mask
from likewise.engine import defects
from likewise.engine.embedding import Encoder, VectorCache, embed
from likewise.engine.findings.privacy.audit import Audit, audit
from likewise.engine.findings.privacy.fields import File
from likewise.engine.findings.privacy.leaks import by_kind, rows_of
from likewise.engine.findings.privacy.prose import prose_cells
from likewise.engine.flagging import flagged_rows
from likewise.engine.scoring.sample import Embed
from likewise.engine.text.counting import Counted, count_rows
from likewise.readers.inputs import Pairing, Part
from likewise.schema.cleaned import Cleaned
from likewise.schema.findings import SIDES, Kind
from likewise.schema.kinds import CLEANED_KINDS, KINDS
from likewise.schema.options import Options
from likewise.schema.progress import OnProgress, OnStage, Tracker, ignore_progress

MIN_PROSE_SHARE = 0.1
"""Of a field's values, for it to count as text."""


@dataclass(frozen=True)
class Screening:
    columns: Sequence[Counted]
    audited: Audit
    reasons: dict[int, Kind]
    """For each row that is dropped, by its number."""
    embed: Embed


def screen(
    pairings: Sequence[Pairing],
    also: Collection[Kind],
    options: Options,
    encoder: Encoder,
    caches: Mapping[Part, VectorCache],
    on_stage: OnStage = ignore_progress,
) -> Screening:
    """The rows of any finding of a kind in `also` go too."""

    def embed_texts(part: Part, texts: Sequence[str], on_progress: OnProgress) -> Floats:
        return embed(texts, encoder, caches[part], on_progress).whole

    tracker, steps = Tracker(on_stage), 1 + bool(also)
    columns = count_rows(pairings, tracker)
    # A holdout excuses no leak, so embedding it would gain nothing.
    sides: list[Counted] = [{side: column[side] for side in SIDES} for column in columns]
    audited = audit(sides, options, embed_texts, on_progress=tracker.step("embedding", 0, steps))
    flagged = (
        flagged_rows(pairings, also, options, encoder, caches, tracker.step("embedding", 1, steps)) if also else {}
    )
    tracker.step("checking")
    return Screening(columns, audited, find_reasons(columns, audited, flagged), embed_texts)


def find_reasons(columns: Sequence[Counted], audited: Audit, flagged: Mapping[int, Kind] = {}) -> dict[int, Kind]:
    """The first that applies to each row that is dropped, by its number."""
    reasons: dict[int, Kind] = {}

    def drop(rows: Mask, reason: Kind) -> None:
        for row in (np.flatnonzero(rows) + 1).tolist():
            reasons.setdefault(row, reason)

    def drop_leaks() -> bool:
        leaks = leaking_rows(audited, reasons)
        reasons.update(leaks)
        return bool(leaks)

    drop_leaks()
    own = list(map(defects.without_template, columns))
    drop(defects.empty_rows(columns, audited.meaning.synthetic.row_set), "empty_rows")
    drop(defects.loops(own), "loops")
    drop(defects.model_debris(columns), "model_debris")
    reasons.update({**flagged, **reasons})
    kept = ~np.isin(np.arange(audited.synthetic.row_count) + 1, list(reasons))
    drop(defects.repeated_rows(own, kept, _unscored_text(audited.synthetic)), "repeated_rows")
    # Rewording and bulk copying are judged on the whole file, so what is left is judged again.
    while drop_leaks():
        pass
    return reasons


def leaking_rows(audited: Audit, dropped: Collection[int]) -> dict[int, Kind]:
    """Those that must go from a file without the `dropped` rows."""
    leaks = [] if audited.options.public_reference else audited.without(dropped).leaks
    return {leak.copy.row: kind for kind, found in by_kind(leaks).items() for leak in found}


def _unscored_text(file: File) -> Hashes:
    """For each row, a key of its other fields of text. Ids, times and labels tell no two rows apart."""
    keys = np.zeros(file.row_count, np.uint64)
    for cells in file.side_fields.values():
        if len(prose_cells(cells)) >= MIN_PROSE_SHARE * len(cells):
            np.add.at(keys, cells.rows - 1, cells.keys)
    return keys


def summarise(audited: Audit, reasons: dict[int, Kind]) -> Cleaned:
    kinds = dict.fromkeys([*CLEANED_KINDS, *KINDS])
    dropped = {kind: sorted(row for row, reason in reasons.items() if reason == kind) for kind in kinds}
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
