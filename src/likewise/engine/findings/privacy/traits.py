"""Which of the reference's words may be part of a name, an address or a date."""

import numpy as np
from numpy.typing import NDArray

from likewise.arrays import Hashes, Mask
from likewise.engine.findings.privacy.cells import (
    CAPITALISED,
    CASELESS,
    FIGURE,
    FORM,
    SMALL,
    UPPER,
    YEAR,
    Cells,
    split_cells,
)
from likewise.engine.findings.privacy.ngrams import MAX_HOLDERS

Traits = NDArray[np.uint8]
"""A set of these flags for each word."""
NUMBER, PROPER, RARE, UNCASED, DAY_OR_HOUSE, CAPITAL, MONTH, COUNTER = (1 << bit for bit in range(8))

# Left out: those that are also everyday words, such as "may". Any word between a day and a year is a month too.
_MONTHS = (
    "january february march april june july august september october november december januar februar märz juni juli "
    "oktober dezember janvier février mars avril juin juillet août septembre octobre novembre décembre enero febrero "
    "marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"
)
# What follows a house number or a day in Chinese and Japanese.
_COUNTERS = "号 號 番 番地 丁目 日"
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
    # A keyboard gives the first word its capital unasked.
    opens_with_one = np.append(is_capitalised, False)[cells.offsets[:-1]] & (cells.counts > 0)
    is_uncased = (np.repeat(capitals == opens_with_one, cells.counts) & is_small) | (forms == CASELESS)
    is_uncased |= np.repeat(capitals == 0, cells.counts) & is_upper
    is_dated = np.roll(forms == FIGURE, 1) & np.roll(forms == YEAR, -1) & (is_small | is_capitalised)
    flags = {
        NUMBER: (forms == FIGURE) | (forms == YEAR),
        PROPER: (is_capitalised & ~is_everyday) | (is_upper & ~is_uncased) | np.isin(codes, _codes(_PARTICLES)),
        RARE: holders <= MAX_HOLDERS,
        UNCASED: is_uncased,
        DAY_OR_HOUSE: forms == FIGURE,
        CAPITAL: is_capitalised | (is_upper & ~is_uncased & (holders <= MAX_HOLDERS)),
        MONTH: np.isin(codes & ~FORM, _codes(_MONTHS)) | is_dated,
        COUNTER: np.isin(codes, _codes(_COUNTERS)) & np.roll(forms == FIGURE, 1),
    }
    traits: Traits = np.sum([np.uint8(flag) * has for flag, has in flags.items()], axis=0, dtype=np.uint8)
    return traits


def _codes(words: str) -> Hashes:
    return split_cells([words])[-1]


def may_start_a_name(traits: Traits) -> Mask:
    """Two words with capitals or, in text without capitals, two rare words, with a figure nearby.

    Chinese names are made of common characters, so near an address or a date any two words may be one.
    """
    is_name = (traits & PROPER > 0) | (traits & (UNCASED | RARE) == UNCASED | RARE)
    is_name &= traits & MONTH == 0
    return _pairs_near(is_name, traits & DAY_OR_HOUSE > 0) | _pairs_near(traits & UNCASED > 0, traits & COUNTER > 0)


def _pairs_near(is_word: Mask, is_sign: Mask) -> Mask:
    starts, signs = np.flatnonzero(is_word[:-1] & is_word[1:]), np.flatnonzero(is_sign)
    is_start = np.zeros(len(is_word), bool)
    is_start[starts] = np.searchsorted(signs, starts - NEARBY) < np.searchsorted(signs, starts + NEARBY, "right")
    return is_start
