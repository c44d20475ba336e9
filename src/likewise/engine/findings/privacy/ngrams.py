"""An index of the reference's n-grams, and how many records hold each."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from likewise.arrays import Hashes, Integers, Mask
from likewise.engine.findings.support.words import Words, ranges

MAX_HOLDERS = 5
"""What up to this many records hold still belongs to them. What more hold is common."""
# An n-gram that a record loops on would else give a match for each turn of the loop.
MAX_SIGHTINGS = 2 * MAX_HOLDERS
POSITION = np.uint64(2**30 - 1)
"""The bits of an index entry that say where its n-gram starts."""


@dataclass(frozen=True)
class Tally:
    """For each word, of the n-gram that starts there. The counts are 0 where none does."""

    sightings: NDArray[np.int32]
    holders: NDArray[np.int32]
    is_repeat: Mask
    """Whether its record has held it before."""
    index: Hashes
    """The rare ones, ascending: the high bits of each one's hash, over its position."""


def tally(words: Words, length: int, weights: NDArray[np.int8]) -> Tally:
    """`weights` say, for each word, how many holders its text counts for."""
    grams, positions = words.ngrams(length)
    entries = grams & ~POSITION | positions.astype(np.uint64)
    del grams
    entries.sort()
    positions = (entries & POSITION).astype(np.int64)
    records = words.rows[positions]
    is_first = np.ones(len(entries), bool)
    is_first[1:] = entries[1:] ^ entries[:-1] > POSITION
    is_fresh = is_first.copy()
    is_fresh[1:] |= records[1:] != records[:-1]
    firsts = np.flatnonzero(is_first)
    sizes = np.diff(firsts, append=len(entries))
    del records
    sightings, holders = np.zeros((2, len(words.hashes)), np.int32)
    is_repeat = np.zeros(len(words.hashes), bool)
    sightings[positions] = np.repeat(sizes.astype(np.int32), sizes)
    holders[positions] = np.repeat(np.add.reduceat(is_fresh * weights[positions], firsts, dtype=np.int32), sizes)
    is_repeat[positions] = ~is_fresh
    is_indexed = (holders <= MAX_HOLDERS) & (~is_repeat | (sightings <= MAX_SIGHTINGS))
    return Tally(sightings, holders, is_repeat, entries[is_indexed[positions]])


def look_up(index: Hashes, words: Words, length: int) -> tuple[Integers, Integers]:
    """For each n-gram that `words` share with the index: where it starts in them, and where in the reference."""
    grams, positions = words.ngrams(length)
    # Sorted look-ups walk the index once, in place of a cache miss for each.
    order = np.argsort(grams)
    grams = grams[order]
    starts = np.searchsorted(index, grams & ~POSITION)
    counts = np.searchsorted(index, grams | POSITION, "right") - starts
    return np.repeat(positions[order], counts), (index[ranges(starts, counts)] & POSITION).astype(np.int64)


def covered(is_start: Mask, length: int) -> Mask:
    """The words of the n-grams that start at `is_start`."""
    inside = is_start.copy()
    for step in range(1, length):
        inside[step:] |= is_start[:-step]
    return inside
