"""Matches that are too short to be distinctive one by one, but far too many to be chance."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from likewise.arrays import Integers
from likewise.engine.findings.privacy.attributes import Attribute
from likewise.engine.findings.privacy.cells import Cells
from likewise.engine.findings.privacy.fields import File
from likewise.engine.findings.privacy.leaks import Leak
from likewise.engine.findings.privacy.ngrams import MAX_HOLDERS
from likewise.engine.findings.privacy.reference import holder_counts
from likewise.engine.findings.support.significance import FALSE_ALARM_RATE, excess_p_value

MIN_TEXTS = 10
MIN_SHARE = 0.25
"""Of the smaller side's different texts."""
MIN_RATIO = 4
"""Of the share of matches to what real rows show."""
LEVEL_IN_A_LEAKING_FILE = 0.15
"""Its verdict is settled, so this only decides which rows are named and dropped."""


def has_too_many_edits(matches: Sequence[Leak], rows: int, real_matches: Sequence[Leak], real_rows: int) -> bool:
    """Whether clearly more short reference texts come back with a small edit than do in real rows."""
    ours, real = (
        len({leak.source.row for leak in each if not leak.is_distinctive}) for each in (matches, real_matches)
    )
    if not ours or ours * real_rows < MIN_RATIO * real * rows:
        return False
    level = LEVEL_IN_A_LEAKING_FILE if any(leak.is_distinctive for leak in matches) else FALSE_ALARM_RATE
    return excess_p_value(min(ours, rows), rows, min(real, real_rows), real_rows) < level


def bulk_copies(
    reference: File, synthetic: File, attributes: Sequence[Attribute], dropped: Collection[int]
) -> Iterator[Leak]:
    """In each scored column, and in any other of words alone, such as names. Files share figures by design."""
    for each in attributes:
        if each.is_words:
            left = np.flatnonzero(~np.isin(each.ours.rows, list(dropped)))
            yield from _copies(each.real, np.arange(len(each.real)), each.ours, left)
    for column in range(len(reference.corpora)):
        real, ours = (file.column_of_field[file.cells.fields] == column for file in (reference, synthetic))
        ours &= ~np.isin(synthetic.cells.rows, list(dropped))
        yield from _copies(reference.cells, np.flatnonzero(real), synthetic.cells, np.flatnonzero(ours))


def _copies(reference: Cells, real: Integers, synthetic: Cells, ours: Integers) -> Iterator[Leak]:
    holders = holder_counts(reference.keys[real], reference.rows[real])
    known, firsts = np.unique(reference.keys[real], return_index=True)
    written = np.unique(synthetic.keys[ours])
    shared = np.intersect1d(known[holders[firsts] <= MAX_HOLDERS], written, assume_unique=True)
    if len(shared) < max(MIN_TEXTS, MIN_SHARE * min(len(known), len(written))):
        return
    # By Good-Turing, a fresh real text is a known one about as often as a known one recurs.
    if len(shared) / len(written) >= min(MIN_RATIO * np.mean(holders[firsts] > 1), 1):
        for cell in ours[np.isin(synthetic.keys[ours], shared)].tolist():
            source = real[firsts[np.searchsorted(known, synthetic.keys[cell])]]
            yield Leak("copied_rows", synthetic.cell(cell), reference.cell(source), 0)
