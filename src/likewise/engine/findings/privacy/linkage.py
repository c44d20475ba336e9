"""Record linkage (Fellegi and Sunter, 1969): a name with other short fields of its record, such as an age."""

from collections.abc import Iterator, Sequence

import numpy as np

from likewise.arrays import Floats, Integers
from likewise.engine.findings.privacy.attributes import Attribute
from likewise.engine.findings.privacy.cells import Cells
from likewise.engine.findings.privacy.leaks import Leak
from likewise.engine.findings.privacy.ngrams import MAX_HOLDERS
from likewise.engine.findings.support.words import ranges

KEPT_SHARE = 0.9
"""Of its fields, that a copied record is taken to keep."""
MIN_BITS = 20
"""Beyond those that pick one record. With independent fields, one fresh row in a million has them."""


def find_linked(attributes: Sequence[Attribute], records: int) -> Iterator[Leak]:
    """Pairs that share a rare name are weighed on every field. Figures start none: one may follow from another."""
    attributes = [attribute for attribute in attributes if len(attribute.ours)]
    for seed in (attribute for attribute in attributes if attribute.is_name):
        cells, sources = _sharing_a_rare_value(seed.ours, seed.real)
        rows, source_rows = seed.ours.rows[cells], seed.real.rows[sources]
        bits = sum((_weights(attribute, rows, source_rows) for attribute in attributes), np.zeros(len(rows)))
        # A name alone, however rare, is no leak.
        others = bits - _weights(seed, rows, source_rows)
        for pair in np.flatnonzero((bits >= np.log2(records) + MIN_BITS) & (others >= MIN_BITS / 2)).tolist():
            yield Leak("replayed_identifiers", seed.ours.cell(cells[pair]), seed.real.cell(sources[pair]), bits[pair])


def _sharing_a_rare_value(ours: Cells, real: Cells) -> tuple[Integers, Integers]:
    order = np.argsort(real.keys, kind="stable")
    firsts = np.searchsorted(real.keys, ours.keys, sorter=order)
    counts = np.searchsorted(real.keys, ours.keys, "right", sorter=order) - firsts
    counts[counts > MAX_HOLDERS] = 0
    return np.repeat(np.arange(len(ours)), counts), order[ranges(firsts, counts)]


def _weights(attribute: Attribute, rows: Integers, source_rows: Integers) -> Floats:
    """The log odds of a copy, from whether each pair agrees on the field. An empty field gives none."""
    ours, real = attribute.ours, attribute.real
    cells, sources = (
        np.searchsorted(side.rows, each).clip(max=len(side) - 1) for side, each in ((ours, rows), (real, source_rows))
    )
    chance = min(attribute.chance_of_agreeing, KEPT_SHARE)
    odds = np.where(ours.keys[cells] == real.keys[sources], KEPT_SHARE / chance, (1 - KEPT_SHARE) / (1 - chance))
    return np.where((ours.rows[cells] == rows) & (real.rows[sources] == source_rows), np.log2(odds), 0)
