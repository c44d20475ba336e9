"""A name together with its address or date, known by their rarity and not by their form."""

from collections.abc import Iterator

import numpy as np

from likewise.arrays import Hashes, Integers
from likewise.engine.findings.privacy.cells import Cells
from likewise.engine.findings.privacy.leaks import Leak
from likewise.engine.findings.privacy.ngrams import covered, look_up
from likewise.engine.findings.privacy.reference import Reference
from likewise.engine.findings.privacy.traits import (
    CAPITAL,
    COUNTER,
    DAY_OR_HOUSE,
    MONTH,
    NEARBY,
    NUMBER,
    PROPER,
    RARE,
    UNCASED,
)
from likewise.engine.findings.support.words import Words, ranges
from likewise.engine.scoring.randomness import scramble

NAME_WORDS = 2
MIN_DETAILS = 3
"""An address has a number, a street and a town, or a street of two words."""
MIN_COUNTED_WORDS = 5
"""Of an address or date such as 文三路128号, where a room or a metro line has fewer."""
MIN_BITS, MIN_UNCASED_BITS = 40, 50
"""Of the name and the address or date together. Without capitals, any two rare words pass for a name."""
NAMES_AT_ONCE = 10_000
NO_PAIR = 0
"""Stands at the last word near a name, so that no run goes on into the next name's words."""


def find_details(reference: Reference, side: Cells, words: Words) -> Iterator[Leak]:
    starts, sources = look_up(reference.name_index, words, NAME_WORDS)
    # Lists and forms put the surname first.
    ends, swapped = look_up(reference.name_index, Words(words.hashes[::-1], words.counts[::-1]), NAME_WORDS)
    starts, sources = np.append(starts, len(words.hashes) - NAME_WORDS - ends), np.append(sources, swapped)
    for first in range(0, len(starts), NAMES_AT_ONCE):
        batch = slice(first, first + NAMES_AT_ONCE)
        for start, source, bits in _with_a_place(reference, words, starts[batch], sources[batch]):
            copy, original = side.cell(side.cell_at(start)), reference.cells.cell(reference.cells.cell_at(source))
            yield Leak("replayed_identifiers", copy, original, bits)


def _with_a_place(
    reference: Reference, words: Words, starts: Integers, sources: Integers
) -> Iterator[tuple[int, int, float]]:
    """The shared names that have a shared address or date nearby, on both sides."""
    _, _, our_pairs = _nearby(words, starts)
    names, positions, pairs = _nearby(reference.words, sources)
    hashes = reference.words.hashes
    is_name = (hashes[positions] == hashes[sources][names]) | (hashes[positions] == hashes[sources + 1][names])
    is_shared = np.isin(pairs, our_pairs) & (pairs != NO_PAIR) & ~is_name & ~np.roll(is_name, -1)
    inside = covered(is_shared, 2)
    runs = (np.cumsum(is_shared & ~np.roll(is_shared, 1)) - 1)[inside]
    names, positions = names[inside][np.diff(runs, prepend=-1) > 0], positions[inside]
    traits = reference.traits[positions]

    def count(flags: int) -> Integers:
        return np.bincount(runs[traits & flags > 0], minlength=len(names))

    named = sources[names]
    bits = np.bincount(runs, reference.bits[positions]) + reference.bits[named] + reference.bits[named + 1]
    is_uncased = reference.traits[named] & UNCASED > 0
    details = np.where(is_uncased, count(NUMBER | RARE), count(NUMBER | CAPITAL | MONTH))
    is_place = (count(DAY_OR_HOUSE) > 0) & ((details >= MIN_DETAILS) | (count(MONTH) > 0))
    # Figures alone are a sum, unless one of them is a year.
    is_place &= details > count(DAY_OR_HOUSE)
    is_place &= ~is_uncased | (reference.traits[named] & reference.traits[named + 1] & (RARE | PROPER) > 0)
    is_place |= (count(COUNTER) > 0) & (np.bincount(runs, minlength=len(names)) >= MIN_COUNTED_WORDS)
    is_place &= bits >= np.where(is_uncased, MIN_UNCASED_BITS, MIN_BITS)
    return zip(starts[names][is_place].tolist(), named[is_place].tolist(), bits[is_place].tolist(), strict=True)


def _nearby(words: Words, starts: Integers) -> tuple[Integers, Integers, Hashes]:
    """The words around each name: its number, their positions, and a key for it with each pair of words."""
    rows = words.rows[starts]
    lows = np.maximum(words.starts[rows], starts - NEARBY)
    counts = np.minimum(words.starts[rows] + words.counts[rows], starts + NAME_WORDS + NEARBY) - lows
    names, positions = np.repeat(np.arange(len(starts)), counts), ranges(lows, counts)
    hashes = words.hashes[positions]
    pairs = scramble(hashes + names.astype(np.uint64)) ^ np.roll(hashes, -1)
    pairs[np.cumsum(counts) - 1] = NO_PAIR
    return names, positions, pairs
