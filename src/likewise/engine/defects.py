"""The rows that `clean` drops as empty, looping, debris or repeated. What real rows do as often is no defect."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from likewise.arrays import Hashes, Integers, Mask
from likewise.engine.findings.quality.empty_rows import is_optional, missing_rows
from likewise.engine.findings.quality.loops import looping_rows
from likewise.engine.findings.quality.model_debris import find_debris
from likewise.engine.findings.support.repeats import find_direct_originals
from likewise.engine.findings.support.significance import is_significant
from likewise.engine.findings.support.templates import find_template, own_texts
from likewise.engine.scoring.sample import draw
from likewise.engine.text.corpus import Corpus, build_corpus
from likewise.engine.text.counting import Counted
from likewise.schema.findings import SIDES

MIN_RATIO = 2
NO_TEXT = -1


def without_template(column: Counted) -> Counted:
    """So that a row is judged on what is its own."""
    template = find_template(*([column[side].dataset.texts] for side in SIDES))
    if not template:
        return column
    datasets = {side: column[side].dataset for side in SIDES}
    return {side: build_corpus(replace(each, texts=own_texts(each.texts, template))) for side, each in datasets.items()}


def empty_rows(columns: Sequence[Counted], rows_with_prose: Integers) -> Mask:
    """Like the other masks here, over every row of the synthetic file. Prose may be in any field or tool call."""
    missing = np.array([missing_rows(column["synthetic"].dataset) for column in columns])
    is_needed = [not is_optional(column["reference"].dataset, column["synthetic"].dataset) for column in columns]
    is_blank = missing.all(axis=0)
    is_blank[rows_with_prose - 1] = False
    return np.asarray(is_blank | missing[is_needed].any(axis=0))


def loops(columns: Sequence[Counted]) -> Mask:
    looping = np.zeros(columns[0]["synthetic"].dataset.row_count, bool)
    for column in columns:
        real, ours = (looping_rows(column[side]) for side in SIDES)
        if not real.any() or _is_excess(ours, real):
            looping[_places(column["synthetic"])[ours]] = True
    return looping


def model_debris(columns: Sequence[Counted]) -> Mask:
    littered = np.zeros(columns[0]["synthetic"].dataset.row_count, bool)
    for column in columns:
        ours = column["synthetic"]
        debris = find_debris(ours, [side for part, side in column.items() if part != "synthetic"])
        littered[_places(ours)[debris.mask(ours)]] = True
    return littered


def repeated_rows(columns: Sequence[Counted], kept: Mask, other_text: Hashes) -> Mask:
    """Those of the `kept` rows that repeat an earlier one in every column, and in the key of their `other_text`."""
    reference, synthetic = ([column[side] for column in columns] for side in SIDES)
    real_rows, our_rows = _places(reference[0])[draw(reference[0], None, 0, "repeats")], np.flatnonzero(kept)
    # Repeats grow with the row count, so equally many rows of each side are compared.
    count = min(len(real_rows), len(our_rows))
    some_rows = np.random.default_rng(0).permutation(our_rows)[:count]
    repeated = np.zeros(len(kept), bool)
    if not count:
        return repeated
    for exactly in (True, False):
        real = _repeating(reference, real_rows[:count], exactly)
        is_unknown = exactly and not _repeating(reference, real_rows, exactly).any()
        if is_unknown or _is_excess(_repeating(synthetic, some_rows, exactly), real):
            repeated[our_rows] |= _repeating(synthetic, our_rows, exactly, other_text)
    return repeated


def _repeating(columns: Sequence[Corpus], rows: Integers, exactly: bool, keys: Hashes | None = None) -> Mask:
    originals = np.full((len(columns), len(rows)), NO_TEXT)
    for line, corpus in zip(originals, columns, strict=True):
        is_filled = np.isin(rows, _places(corpus))
        indices = np.searchsorted(_places(corpus), rows[is_filled])
        if exactly:
            line[is_filled] = np.unique(corpus.text_hashes[indices], return_inverse=True)[1]
        elif len(indices):
            line[is_filled] = find_direct_originals(corpus, indices)
    repeating = np.ones(len(rows), bool)
    whole = originals if keys is None else np.vstack([originals, keys[rows].view(np.int64)])
    repeating[np.unique(whole, axis=1, return_index=True)[1]] = False
    return np.asarray(repeating & (originals != NO_TEXT).any(axis=0))


def _is_excess(ours: Mask, real: Mask) -> bool:
    return bool(ours.mean() >= MIN_RATIO * real.mean()) and is_significant(
        int(ours.sum()), len(ours), int(real.sum()), len(real)
    )


def _places(corpus: Corpus) -> Integers:
    return np.asarray(corpus.dataset.row_numbers, np.int64) - 1
