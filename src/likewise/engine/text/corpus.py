"""A dataset after the one pass that hashes and segments every row."""

import hashlib
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from xxhash import xxh3_64_intdigest

from likewise.arrays import Hashes, Integers
from likewise.engine.text.memo import Arrays, Memo, keep_nothing, scoped
from likewise.engine.text.segmentation import count_sentences, split_words
from likewise.readers.dataset import Dataset
from likewise.schema.progress import OnProgress, ignore_progress

ROWS_PER_PROGRESS_REPORT = 2_000


@dataclass(frozen=True)
class Corpus:
    """Each array has an entry for each of `dataset.texts`, except the two that hold the words."""

    dataset: Dataset
    text_hashes: Hashes
    sentence_counts: Integers
    word_characters: Integers
    """How many characters a row has inside its words."""
    word_hashes: Hashes
    """The case-folded words of all rows, end to end."""
    word_offsets: Integers
    """Row `i` holds `word_hashes[word_offsets[i] : word_offsets[i + 1]]`."""

    def __len__(self) -> int:
        return len(self.text_hashes)

    @cached_property
    def word_counts(self) -> Integers:
        return np.diff(self.word_offsets)


@lru_cache(maxsize=2**17)
def hash_word(word: str) -> int:
    return xxh3_64_intdigest(word.casefold().encode())


def hash_texts(texts: Iterable[str]) -> Hashes:
    return np.fromiter((xxh3_64_intdigest(text.encode()) for text in texts), dtype=np.uint64)


def build_corpus(dataset: Dataset, on_progress: OnProgress = ignore_progress, memo: Memo = keep_nothing) -> Corpus:
    text_hashes = hash_texts(dataset.texts)
    memo = scoped(memo, hashlib.sha256(text_hashes.data).hexdigest())
    return Corpus(dataset, text_hashes, *memo("words", lambda: _segment(dataset.texts, on_progress)))


def _segment(texts: Sequence[str], on_progress: OnProgress) -> Arrays:
    word_hashes = array("Q")
    sentence_counts, word_characters, word_offsets = array("q"), array("q"), array("q", [0])
    for done, text in enumerate(texts):
        if done % ROWS_PER_PROGRESS_REPORT == 0:
            on_progress(done / len(texts))
        words = split_words(text)
        sentence_counts.append(count_sentences(text))
        word_characters.append(sum(map(len, words)))
        word_hashes.extend(map(hash_word, words))
        word_offsets.append(len(word_hashes))
    return [
        np.asarray(sentence_counts, np.int64),
        np.asarray(word_characters, np.int64),
        np.asarray(word_hashes, np.uint64),
        np.asarray(word_offsets, np.int64),
    ]
