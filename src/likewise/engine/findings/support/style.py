"""Traits of a row's form, which its embedding mostly ignores."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from likewise.arrays import Floats
from likewise.engine.findings.sides import Rows
from likewise.engine.findings.support.words import Words, occurrences
from likewise.engine.scoring.sample import structure_of

# Bounds the time spent on a long row.
CHARACTERS_READ = 1_000
# Added to both counts of a word pair, so that the log of their ratio is finite.
SMOOTHING = 0.5


@dataclass(frozen=True)
class Trait:
    """What to say of synthetic rows that have more of it, and less."""

    more: str
    less: str


def style_of(first: Rows, second: Rows) -> dict[Trait, Floats]:
    """A value for each row of the two sides. No value depends on which side a row is from."""
    words = first.words + second.words
    texts = first.texts + second.texts
    sentences, sentence_length, word_length = np.vstack(
        [structure_of(side.corpus)[side.indices] for side in (first, second)]
    ).T
    word_counts = occurrences(words.hashes, words.hashes)
    return {
        Trait("are longer", "are shorter"): sentences * sentence_length,
        Trait("have more sentences", "have fewer sentences"): sentences,
        Trait("have longer sentences", "have shorter sentences"): sentence_length,
        Trait("use longer words", "use shorter words"): word_length,
        Trait("are more formulaic", "have an unnatural word order"): _fluency(words),
        Trait("use more rare words", "use fewer rare words"): words.mean_by_row(
            word_counts == 1, np.arange(len(word_counts))
        ),
        Trait("hold more digits", "hold fewer digits"): _density(r"\d", texts),
        Trait("have more punctuation", "have less punctuation"): _density(r"[^\w\s]", texts),
        Trait("have more line breaks", "have fewer line breaks"): _density(r"\n", texts),
        Trait("more often start in lower case", "less often start in lower case"): _share(
            lambda text: text[0].islower(), texts
        ),
        Trait("more often lack a final stop", "more often end with a stop"): _share(
            lambda text: text[-1].isalnum(), texts
        ),
    }


def _fluency(words: Words) -> Floats:
    """The mean pointwise mutual information of each row's word pairs, leaving each pair out. About 0 if shuffled."""
    pairs, starts = words.ngrams(2)
    word_counts = occurrences(words.hashes, words.hashes) - 1
    elsewhere = occurrences(pairs, pairs) - 1
    by_chance = word_counts[starts] * word_counts[starts + 1] / max(len(pairs), 1)
    return words.mean_by_row(np.log((elsewhere + SMOOTHING) / (by_chance + SMOOTHING)), starts)


def _density(pattern: str, texts: Sequence[str]) -> Floats:
    find = re.compile(pattern).findall
    return _share(lambda text: len(find(text, 0, CHARACTERS_READ)) / min(len(text), CHARACTERS_READ), texts)


def _share(measure: Callable[[str], float], texts: Sequence[str]) -> Floats:
    return np.fromiter(map(measure, texts), np.float64, len(texts))
