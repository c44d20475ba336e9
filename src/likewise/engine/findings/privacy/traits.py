"""Which of the reference's words may be part of a name, an address or a date."""

import numpy as np
from numpy.typing import NDArray

from likewise.arrays import Mask
from likewise.engine.findings.privacy.cells import CAPITALISED, FIGURE, FORM, SMALL, YEAR, Cells, split_cells
from likewise.engine.findings.privacy.ngrams import MAX_HOLDERS

Traits = NDArray[np.uint8]
"""A set of these flags for each word."""
NUMBER, PROPER, RARE, UNCASED, DAY_OR_HOUSE, CAPITAL, MONTH = (1 << bit for bit in range(7))

# Left out: those that are also everyday words, such as "may".
_MONTHS = (
    "january february march april june july august september october november december januar februar märz juni juli "
    "oktober dezember janvier février mars avril juin juillet août septembre octobre novembre décembre enero febrero "
    "marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"
)

NEARBY = 40
"""How many words may part a name from its address or date."""


def find_traits(cells: Cells, holders: NDArray[np.int32]) -> Traits:
    codes = cells.word_codes()
    forms = (codes & FORM).astype(np.uint8)
    is_capitalised = forms == CAPITALISED
    small = np.sort(codes[forms == SMALL])
    capitalised, places, counts = np.unique(codes[is_capitalised] & ~FORM, return_inverse=True, return_counts=True)
    # "The" and "Please" open sentences, but are mostly written small.
    is_proper = is_capitalised.copy()
    is_proper[is_capitalised] = (
        counts > np.searchsorted(small, capitalised, "right") - np.searchsorted(small, capitalised)
    )[places]
    capitals = np.diff(np.append(0, np.cumsum(is_capitalised, dtype=np.int32))[cells.offsets])
    flags = {
        NUMBER: (forms == FIGURE) | (forms == YEAR),
        PROPER: is_proper,
        RARE: holders <= MAX_HOLDERS,
        UNCASED: np.repeat(capitals == 0, cells.counts) & (forms == SMALL),
        DAY_OR_HOUSE: forms == FIGURE,
        CAPITAL: is_capitalised,
        MONTH: np.isin(codes & ~FORM, split_cells([_MONTHS])[-1]),
    }
    traits: Traits = np.sum([np.uint8(flag) * has for flag, has in flags.items()], axis=0, dtype=np.uint8)
    return traits


def may_start_a_name(traits: Traits) -> Mask:
    """Two proper nouns or, in text without capitals, two rare words, with a figure nearby."""
    is_name = (traits & PROPER > 0) | (traits & (UNCASED | RARE) == UNCASED | RARE)
    is_name &= traits & MONTH == 0
    starts = np.flatnonzero(is_name[:-1] & is_name[1:])
    figures = np.flatnonzero(traits & DAY_OR_HOUSE)
    may_start = np.zeros(len(traits), bool)
    may_start[starts] = np.searchsorted(figures, starts - NEARBY) < np.searchsorted(figures, starts + NEARBY, "right")
    return may_start
