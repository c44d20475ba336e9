"""Writes a synthetic file again, without the rows that leak, repeat, loop or are empty."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from likewise.arrays import Integers
from likewise.engine.findings.privacy import Audit, audit
from likewise.engine.findings.quality.loops import looping_rows
from likewise.engine.findings.support.repeats import find_direct_originals
from likewise.engine.text.corpus import Corpus
from likewise.engine.text.counting import Counted, count_rows
from likewise.overwriting import refuse_to_overwrite
from likewise.readers import Source, write_without
from likewise.readers.inputs import Pairing, read_pairings, select_parts
from likewise.schema.findings import Kind
from likewise.schema.keywords import with_keywords
from likewise.schema.kinds import CLEANED_KINDS
from likewise.schema.options import CLEAN_OPTIONS, Columns, Options
from likewise.schema.progress import Tracker, ignore_progress
from likewise.schema.record import Record
from likewise.settings import Settings, load_settings

KEPT = -1


class Cleaned(Record):
    rows_read: int
    rows_kept: int
    dropped: dict[Kind, list[int]]
    """Row numbers in the synthetic file, each under one reason. Reasons that dropped nothing are left out."""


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
    **options: Any,
) -> Cleaned:
    """Scoring `output` with the same reference, holdout and columns gives no privacy finding.

    With several columns, a row goes if any of them leaks, loops or is empty, or if all of them repeat.
    """
    settings = settings or load_settings()
    selections = select_parts(reference, synthetic, holdout, column, synthetic_column)
    refuse_to_overwrite(Path(output), reference, synthetic, holdout)
    reasons = _find_reasons(read_pairings(selections, Options.checked(**options), settings))
    write_without(Path(synthetic), Path(output), (np.flatnonzero(reasons != KEPT) + 1).tolist(), settings)
    return Cleaned(
        rows_read=len(reasons),
        rows_kept=int((reasons == KEPT).sum()),
        dropped={
            CLEANED_KINDS[code]: (np.flatnonzero(reasons == code) + 1).tolist()
            for code in sorted(set(reasons) - {KEPT})
        },
    )


def _find_reasons(pairings: Sequence[Pairing]) -> Integers:
    """For each row of the synthetic file, the place in `CLEANED_KINDS` of the first that applies to it."""
    columns = count_rows(pairings, Tracker(ignore_progress))
    audits = [each for column in columns for each in _audit(column)]
    corpora = [column.corpora["synthetic"] for column in columns]
    places, audited_places = list(map(_places, corpora)), [_places(each.synthetic.side.corpus) for each in audits]
    reasons = np.full(corpora[0].dataset.row_count, KEPT)

    def drop(rows: Integers, reason: Kind) -> int:
        fresh = rows[reasons[rows] == KEPT]
        reasons[fresh] = CLEANED_KINDS.index(reason)
        return len(fresh)

    def drop_leaks() -> int:
        return sum(
            drop(rows[unsafe], kind)
            for each, rows in zip(audits, audited_places, strict=True)
            for kind, unsafe in each.without(reasons[rows] != KEPT).unsafe_rows().items()
        )

    drop_leaks()
    for corpus, rows in zip(corpora, places, strict=True):
        drop(np.setdiff1d(np.arange(len(reasons)), rows), "empty_rows")
        drop(rows[looping_rows(corpus)], "loops")
    kept = np.flatnonzero(reasons == KEPT)
    originals = [
        find_direct_originals(corpus, np.searchsorted(rows, kept)) for corpus, rows in zip(corpora, places, strict=True)
    ]
    firsts = np.unique(originals, axis=1, return_index=True)[1]
    drop(np.delete(kept, firsts), "repeated_rows")
    # Fewer rows are expected to have fewer matches, so what is left is judged again.
    while drop_leaks():
        pass
    return reasons


def _audit(column: Counted) -> list[Audit]:
    corpora = column.corpora
    return audit(corpora["reference"], corpora["synthetic"], corpora.get("holdout"), column.other_columns)


def _places(corpus: Corpus) -> Integers:
    return np.asarray(corpus.dataset.row_numbers, np.int64) - 1
