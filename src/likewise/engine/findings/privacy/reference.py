"""How hard each reference text is to guess, which tells a copy from a coincidence."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from likewise.arrays import Floats
from likewise.engine.findings.privacy.distinct import Distinct
from likewise.engine.text.memo import Arrays

# A reference of a few rows has seen too few words to know how rare the rare ones are.
MIN_WORDS_SEEN = 2_000


@dataclass(frozen=True)
class Reference:
    """Surprise is in bits, under a trigram model of the reference that leaves out the rows being compared.

    Boilerplate, templates and common phrases are easy to guess from the other rows, so they carry almost none.
    """

    texts: Distinct
    bits_for_others: Floats
    bits_for_itself: Floats

    def text_bits(self, side: Distinct) -> Floats:
        """For each reference text, the surprise of finding its words in a row of `side` too."""
        return self.bits_for_itself if side is self.texts else self.bits_for_others


def model_reference(texts: Distinct) -> Reference:
    def weigh() -> Arrays:
        counts = [_count_ngrams(texts, length) for length in (1, 2, 3)]
        # A match holds a phrase once in its source, and once more when both of its rows are reference rows.
        return [_text_bits(texts, counts, held) for held in (1, 2)]

    return Reference(texts, *texts.corpus.memo("bits", weigh))


def _text_bits(texts: Distinct, counts: list[Floats], held: int) -> Floats:
    chances = np.maximum(counts[0] - held, 1) / max(len(counts[0]), MIN_WORDS_SEEN)
    for contexts, phrases in pairwise(counts):
        # One other sighting may be a third copy, so it takes two to make a word guessable.
        np.maximum(chances, (phrases - held - 1) / np.maximum(np.roll(contexts, 1) - held, 1), out=chances)
    bits = np.zeros(len(texts.keys))
    worded = texts.lengths > 0
    bits[worded] = np.add.reduceat(-np.log2(chances), texts.offsets[:-1][worded])
    return bits


def _count_ngrams(texts: Distinct, length: int) -> Floats:
    """For each word, how often the n-gram that it ends occurs; 0 where it ends none."""
    grams, ends = texts.sorted_ngrams(length)
    sizes = np.diff(np.flatnonzero(np.diff(grams, prepend=~grams[:1])), append=len(grams))
    counts = np.zeros(texts.offsets[-1], np.float32)
    counts[ends] = np.repeat(sizes.astype(np.float32), sizes)
    return counts
