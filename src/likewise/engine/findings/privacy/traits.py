"""Which of the reference's words may be part of a name, an address or a date."""

import numpy as np
from numpy.typing import NDArray

from likewise.arrays import Hashes, Mask
from likewise.engine.findings.privacy.cells import CAPITALISED, FIGURE, FORM, SMALL, UPPER, YEAR, Cells, split_cells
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
_PARTICLES = "al bin da de del di dos el ibn van von"

MIN_TITLE_WORDS = 6
NEARBY = 40
"""How many words may part a name from its address or date."""


def find_traits(cells: Cells, holders: NDArray[np.int32]) -> Traits:
    codes = cells.word_codes()
    forms = (codes & FORM).astype(np.uint8)
    is_small, is_capitalised, is_upper = forms == SMALL, forms == CAPITALISED, forms == UPPER
    capitals, smalls = (
        np.diff(np.cumulative_sum(has, dtype=np.int32, include_initial=True)[cells.offsets])
        for has in (is_capitalised, is_small)
    )
    # In a headline every word has a capital, so one that is written small elsewhere is no name there.
    is_everyday = np.repeat((capitals >= MIN_TITLE_WORDS) & (capitals > smalls), cells.counts) & is_capitalised
    is_everyday[is_everyday] = np.isin(codes[is_everyday] & ~FORM, codes[is_small])
    is_uncased = np.repeat(capitals == 0, cells.counts) & (is_small | is_upper)
    flags = {
        NUMBER: (forms == FIGURE) | (forms == YEAR),
        PROPER: (is_capitalised & ~is_everyday) | (is_upper & ~is_uncased) | np.isin(codes, _codes(_PARTICLES)),
        RARE: holders <= MAX_HOLDERS,
        UNCASED: is_uncased,
        DAY_OR_HOUSE: forms == FIGURE,
        CAPITAL: is_capitalised,
        MONTH: np.isin(codes & ~FORM, _codes(_MONTHS)),
    }
    traits: Traits = np.sum([np.uint8(flag) * has for flag, has in flags.items()], axis=0, dtype=np.uint8)
    return traits


def _codes(words: str) -> Hashes:
    return split_cells([words])[-1]


def may_start_a_name(traits: Traits) -> Mask:
    """Two words with capitals or, in text without capitals, two rare words, with a figure nearby."""
    is_name = (traits & PROPER > 0) | (traits & (UNCASED | RARE) == UNCASED | RARE)
    is_name &= traits & MONTH == 0
    starts = np.flatnonzero(is_name[:-1] & is_name[1:])
    figures = np.flatnonzero(traits & DAY_OR_HOUSE)
    may_start = np.zeros(len(traits), bool)
    may_start[starts] = np.searchsorted(figures, starts - NEARBY) < np.searchsorted(figures, starts + NEARBY, "right")
    return may_start
