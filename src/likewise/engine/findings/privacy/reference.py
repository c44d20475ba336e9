"""What is distinctive in the reference: the surprisal of each word, and an index of the wording that is rare."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from likewise.arrays import Floats, Hashes, Integers, Mask
from likewise.engine.findings.privacy.cells import CAPITALISED, FORM, Cells
from likewise.engine.findings.privacy.ngrams import MAX_HOLDERS, POSITION, Tally, covered, tally
from likewise.engine.findings.privacy.traits import Traits, find_traits, may_start_a_name
from likewise.engine.findings.support.words import Words
from likewise.engine.text.memo import Arrays, Memo, keep_nothing

# Short n-grams survive an edit; long ones stay rare in a large reference.
SHORT, LONG = 3, 8
LEAST_BITS = 0.01
"""Keeps a word that is merely predictable apart from a template's."""
# A short template, such as "Translate to French:", is known by how many records have it.
TEMPLATE_SHARE = 0.5
# A reference of a few rows has seen too few words to know how rare the rare ones are.
MIN_WORDS_SEEN = 2_000


@dataclass(frozen=True)
class Reference:
    cells: Cells
    """Without the common ones."""
    common_keys: Hashes
    """Of the labels, fixed turns and other cells that more than `MAX_HOLDERS` records hold."""
    bits: Floats
    """Each word's surprisal under a trigram model of the reference's common wording. A template's words have none."""
    traits: Traits
    short_index: Hashes
    long_index: Hashes
    name_index: Hashes

    @cached_property
    def words(self) -> Words:
        return self.cells.row_words()

    @cached_property
    def bits_before(self) -> Floats:
        return np.append(0, np.cumsum(self.bits, dtype=np.float64))

    @cached_property
    def cell_bits(self) -> Floats:
        return np.diff(self.bits_before[self.cells.offsets])

    @cached_property
    def own_counts(self) -> Integers:
        """Each cell's words that are no template's."""
        counts: Integers = np.diff(np.append(0, np.cumsum(self.bits > 0))[self.cells.offsets])
        return counts

    def own(self, cells: Cells) -> Cells:
        """Without those that are common in the reference."""
        return cells[~np.isin(cells.keys, self.common_keys)]


def model_reference(cells: Cells, memo: Memo = keep_nothing) -> Reference:
    is_common = holder_counts(cells.keys, cells.rows) > MAX_HOLDERS
    is_common &= ~np.isin(cells.keys, cells.keys[_is_one_name(cells)])
    common_keys, firsts = np.unique(cells.keys[is_common], return_index=True)
    own, common = cells[~is_common], cells[np.flatnonzero(is_common)[firsts]]
    return Reference(own, common_keys, *memo("model", lambda: _model(own, common)))


def _is_one_name(cells: Cells) -> Mask:
    """A common first name or town in a field of its own is still part of a rare name or address."""
    is_name: Mask = cells.counts == 1
    is_name[is_name] = cells.codes[cells.starts[is_name]] & FORM == CAPITALISED
    return is_name


def holder_counts(keys: Hashes, rows: Integers) -> Integers:
    """For each key, how many rows hold it. `rows` ascend."""
    order = np.argsort(keys, kind="stable")
    is_first = np.diff(keys[order], prepend=~keys[order[:1]]) != 0
    groups = np.cumsum(is_first) - 1
    counts = np.empty(len(keys), np.int64)
    counts[order] = np.bincount(groups, is_first | (np.diff(rows[order], prepend=-1) != 0))[groups]
    return counts


def _model(own: Cells, common: Cells) -> Arrays:
    """Each common cell is counted as a record of its own, so that its wording is common wherever else it stands."""
    own_words = own.row_words()
    words = own_words + replace(common, rows=np.arange(len(common))).row_words()
    size, records = len(own_words.hashes), len(own_words.counts)
    # A text of several words holds its wording once, or its own repeats would make that common.
    is_first = (own.counts == 1).astype(np.int8)
    is_first[np.unique(own.keys, return_index=True)[1]] = 1
    weights = np.pad(np.repeat(is_first, own.counts), (0, len(words.hashes) - size), constant_values=MAX_HOLDERS + 1)
    del own_words

    singles = tally(words, 1, weights)
    chances = np.maximum(singles.sightings - 1, 1).astype(np.float32) / max(len(words.hashes), MIN_WORDS_SEEN)
    pairs = tally(words, 2, weights)
    _learn(chances, pairs, singles, 2)
    traits = find_traits(own, singles.holders[:size])
    name_index = pairs.index[may_start_a_name(traits)[(pairs.index & POSITION).astype(np.int64)]]
    del singles
    short = tally(words, SHORT, weights)
    _learn(chances, short, pairs, SHORT)
    is_free = covered(short.holders > max(MAX_HOLDERS, TEMPLATE_SHARE * records), SHORT)
    is_free |= np.roll(short.is_repeat, SHORT - 1)
    short_index = short.index
    del pairs, short
    long = tally(words, LONG, weights)
    is_free |= covered(long.holders > MAX_HOLDERS, LONG)
    bits = np.where(is_free, 0, np.maximum(-np.log2(chances), LEAST_BITS))[:size].astype(np.float32)
    return [bits, traits, short_index, long.index, name_index]


def _learn(chances: Floats, grams: Tally, contexts: Tally, length: int) -> None:
    """Only a common n-gram makes its last word predictable, or a record entered twice would predict itself."""
    starts = np.flatnonzero(grams.holders > MAX_HOLDERS)
    ends = starts + length - 1
    chances[ends] = np.maximum(chances[ends], grams.sightings[starts] / contexts.sightings[starts])
