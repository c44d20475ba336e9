"""Which words real rows begin and end on."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from likewise.arrays import Floats, Hashes, Integers, Mask
from likewise.engine.findings.sides import MAX_COMPARED_WORDS, Rows
from likewise.engine.findings.support.words import occurrences, words_of
from likewise.engine.text.corpus import Corpus

Edge = Literal["first", "last"]

ROWS_TO_LEARN_FROM = 5_000

# The thresholds here were set on the corpora of `benchmarks/findings.py`.
# A word is common if it is expected at the edge of this many rows, with the words shuffled.
MIN_ROWS_BY_CHANCE = 2
# A common word is odd at an edge if it is observed there at most this share of the expected times.
MAX_ODD_RATE = 0.1
# Oddness is expected / (expected + observed), so a word at the edge just as often as expected has a half.
NEUTRAL_ODDNESS = 0.5
# A word is a favourite if it is at the edge of more than one row in this many.
FAVOURITE_ONE_IN = 3
MIN_EDGE_WORDS = 5
# A floor on the denominator, for text whose edge words are nearly random already.
MIN_ODDNESS_RANGE = 0.1


@dataclass(frozen=True)
class EdgeWords:
    """The reference's common words, with their expected and observed counts at one edge of a row."""

    edge: Edge
    words: Hashes
    by_chance: Floats
    observed: Integers
    rows: int

    @classmethod
    def learn(cls, reference: Rows, edge: Edge) -> EdgeWords:
        indices = reference.order[:ROWS_TO_LEARN_FROM]
        words, counts = np.unique(words_of(reference.corpus, indices, MAX_COMPARED_WORDS).hashes, return_counts=True)
        by_chance = counts * len(indices) / max(int(counts.sum()), 1)
        common = by_chance >= MIN_ROWS_BY_CHANCE
        observed = occurrences(words[common], edge_words(reference.corpus, edge)[indices])
        return cls(edge, words[common], by_chance[common], observed, len(indices))

    @property
    def odd_share(self) -> float:
        """The chance that a word picked at random is one that real rows seldom have at this edge."""
        return float(self.by_chance[self._are_odd(own=0)].sum() / self.rows)

    def odd_rows(self, corpus: Corpus, *, is_reference: bool) -> Mask:
        """Leave-one-out for the reference, so that its rate is that of fresh real rows."""
        return np.isin(edge_words(corpus, self.edge), self.words[self._are_odd(own=int(is_reference))])

    def share_on_commonest(self, found: Hashes) -> float:
        """Of the odd words `found`, the share among the commonest. It is about a half for words picked at random."""
        odd = np.flatnonzero(self._are_odd(own=0))
        odd = odd[np.argsort(-self.by_chance[odd], kind="stable")]
        counts, by_chance = occurrences(self.words[odd], found), self.by_chance[odd]
        return float(counts[np.cumsum(by_chance) - by_chance < by_chance.sum() / 2].sum() / max(int(counts.sum()), 1))

    def randomness(self, found: Hashes) -> float:
        """About 0 if the words `found` at the edge are like the reference's there, and 1 if they are random words."""
        oddness = self.by_chance / (self.by_chance + self.observed)
        counts = occurrences(self.words, found)
        # One favourite word, as in a stock opening, is no sign of randomness.
        counts[(oddness > NEUTRAL_ODDNESS) & (counts > counts.sum() / FAVOURITE_ONE_IN)] = 0
        if counts.sum() < MIN_EDGE_WORDS or not self.observed.any():
            return 0
        ours, random = (np.average(oddness, weights=each) for each in (counts, self.by_chance))
        real = np.average(self.by_chance / (self.by_chance + self.observed - 1), weights=self.observed)
        return float((ours - real) / max(random - real, MIN_ODDNESS_RANGE))

    def _are_odd(self, own: int) -> Mask:
        return self.observed - own <= MAX_ODD_RATE * self.by_chance


def edge_words(corpus: Corpus, edge: Edge) -> Hashes:
    words = np.zeros(len(corpus), np.uint64)
    has_words = corpus.word_counts > 0
    positions = corpus.word_offsets[:-1] if edge == "first" else corpus.word_offsets[1:] - 1
    words[has_words] = corpus.word_hashes[positions[has_words]]
    return words
