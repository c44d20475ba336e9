"""Which rows are scored."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from xxhash import xxh3_64_intdigest

from likewise.arrays import Floats, Hashes, Integers
from likewise.corpus import Corpus


@dataclass(frozen=True)
class Sample:
    """Rows in a random order that depends only on the seed and the content, so any prefix is a sample too."""

    corpus: Corpus
    indices: Integers
    """Positions in the corpus."""
    embeddings: Floats

    def __len__(self) -> int:
        return len(self.indices)

    @cached_property
    def texts(self) -> list[str]:
        return [self.corpus.dataset.texts[index] for index in self.indices]

    @cached_property
    def structure(self) -> Floats:
        return structure_of(self.corpus)[self.indices]


def structure_of(corpus: Corpus) -> Floats:
    """One row a text, one column for each of `charts.FEATURES`."""
    sentences, words = corpus.sentence_counts, corpus.word_counts
    return np.column_stack([sentences, words / sentences, corpus.word_characters / np.maximum(words, 1)])


def draw(corpus: Corpus, size: int | None, seed: int, side: str) -> Integers:
    """Rank rows by a hash of the seed, the side, the text and which repeat of that text a row is.

    Without the side, copied rows would be picked on both sides at once; without the repeat, all or none of a
    repeated text's rows would be.
    """
    labels = corpus.dataset.labels
    tie_breaks = [] if labels is None else [[xxh3_64_intdigest((label or "").encode()) for label in labels]]
    by_text = np.lexsort([*np.array(tie_breaks, dtype=np.uint64), corpus.text_hashes])
    hashes = corpus.text_hashes[by_text]
    repeats = (np.arange(len(hashes)) - np.searchsorted(hashes, hashes)).astype(np.uint64)
    salt = np.uint64(xxh3_64_intdigest(f"{side}:{seed}".encode()))
    keys = scramble(scramble(hashes ^ salt) + repeats)
    return by_text[np.argsort(keys, kind="stable")[:size]]


def scramble(values: Hashes) -> Hashes:
    """SplitMix64's finaliser: each input bit flips half of the output bits."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))
