"""Which rows are scored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from likewise.arrays import Floats, Hashes, Integers
from likewise.engine.scoring.randomness import row_keys
from likewise.engine.text.corpus import Corpus, hash_texts
from likewise.readers.inputs import Part
from likewise.schema.progress import OnProgress

Embed = Callable[[Part, Sequence[str], OnProgress], Floats]


@dataclass(frozen=True)
class Sample:
    """Rows in a random order that depends only on the seed and the content. Any prefix is a random sample too."""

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
    def row_numbers(self) -> Integers:
        return np.asarray(self.corpus.dataset.row_numbers, np.int64)[self.indices]

    @cached_property
    def structure(self) -> Floats:
        return structure_of(self.corpus)[self.indices]


def structure_of(corpus: Corpus) -> Floats:
    """One row a text, one column for each of `charts.FEATURES`."""
    sentences, words = corpus.sentence_counts, corpus.word_counts
    return np.column_stack([sentences, words / sentences, corpus.word_characters / np.maximum(words, 1)])


def draw(corpus: Corpus, size: int | None, seed: int, side: str) -> Integers:
    return draw_rows(corpus.text_hashes, corpus.dataset.labels, size, seed, side)


def draw_rows(
    text_hashes: Hashes, labels: Sequence[str | None] | None, size: int | None, seed: int, side: str
) -> Integers:
    # Equal texts under different labels are put in label order, or row order would decide which is drawn.
    order = np.arange(len(text_hashes)) if labels is None else np.argsort(hash_texts(label or "" for label in labels))
    keys = row_keys(text_hashes[order], f"{side}:{seed}")
    return order[np.argsort(keys, kind="stable")[:size]]
