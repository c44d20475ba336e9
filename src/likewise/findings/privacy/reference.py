"""How hard each word of the reference is to guess, which tells a copy from a coincidence."""

from dataclasses import dataclass

import numpy as np

from likewise.arrays import Floats, Hashes, Integers
from likewise.findings.privacy.distinct import Distinct

CONTEXT_WORDS = 2
# A reference of a few rows has seen too few words to know how rare the rare ones are.
MIN_WORDS_SEEN = 2_000


@dataclass(frozen=True)
class Reference:
    """Surprise is in bits, under a trigram model of the reference that leaves out the rows being compared.

    Boilerplate, templates and common phrases are easy to guess from the other rows, so they carry almost none.
    """

    texts: Distinct
    _for_others: Floats
    _for_itself: Floats

    def word_bits(self, side: Distinct) -> Floats:
        """For each reference word, the surprise of finding it in a row of `side` too."""
        return self._for_itself if side is self.texts else self._for_others

    def text_bits(self, side: Distinct) -> Floats:
        # `reduceat` gives a text without words the next text's first word.
        totals: Floats = np.add.reduceat(np.append(self.word_bits(side), np.float32(0)), self.texts.offsets[:-1])
        return np.where(self.texts.lengths > 0, totals, 0)


def model_reference(texts: Distinct) -> Reference:
    counts = _count_ngrams(texts, 1)
    seen = max(len(counts), MIN_WORDS_SEEN)
    # A match holds a phrase once in its source, and once more when both of its rows are reference rows.
    chances = {held: np.maximum(counts - held, 1) / seen for held in (1, 2)}
    for length in range(2, CONTEXT_WORDS + 2):
        contexts, counts = np.roll(counts, 1), _count_ngrams(texts, length)
        for held, chance in chances.items():
            # One other sighting may be a third copy, so it takes two to make a word guessable.
            np.maximum(chance, (counts - held - 1) / np.maximum(contexts - held, 1), out=chance)
    return Reference(texts, -np.log2(chances[1]), -np.log2(chances[2]))


def gather_ngrams(texts: Distinct, length: int) -> tuple[Hashes, Integers]:
    """Every n-gram in ascending order, and where its last word stands. Equal ones are in order of position."""
    batches = [(texts.offsets[first], *words.ngrams(length)) for first, words in texts.batches()]
    grams = np.concatenate([grams for _, grams, _ in batches])
    ends = np.concatenate([start + positions + length - 1 for start, _, positions in batches])
    del batches
    order = np.argsort(grams, kind="stable")
    return grams[order], ends[order]


def _count_ngrams(texts: Distinct, length: int) -> Floats:
    """For each word, how often the n-gram that it ends occurs; 0 where it ends none."""
    grams, ends = gather_ngrams(texts, length)
    sizes = np.diff(np.flatnonzero(np.concatenate([[True], grams[1:] != grams[:-1], [True]])))
    counts = np.zeros(texts.offsets[-1], np.float32)
    counts[ends] = np.repeat(sizes.astype(np.float32), sizes)[: len(ends)]
    return counts
