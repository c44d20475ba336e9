"""A dataset after the one pass that hashes and segments every row."""

import hashlib
from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from xxhash import xxh3_64_intdigest

from likewise.arrays import Hashes, Integers
from likewise.engine.text.memo import Arrays, Memo, keep_nothing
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
    memo: Memo = keep_nothing
    """For whatever else follows from these texts, in this order."""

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
    content = hashlib.sha256(text_hashes.data).hexdigest()

    def own_memo(name: str, make: Callable[[], Arrays]) -> Arrays:
        return memo(f"{content} {name}", make)

    sentences, characters, words, offsets = own_memo("words", lambda: _segment(dataset.texts, on_progress))
    return Corpus(dataset, text_hashes, sentences, characters, words, offsets, own_memo)


def by_turn(corpus: Corpus) -> Corpus:
    """With each turn of a chat as a row of its own, under its chat's row number."""
    dataset = corpus.dataset
    if not has_turns(corpus):
        return corpus
    numbered = [(turn, number) for index, number in enumerate(dataset.row_numbers) for turn in dataset.turns(index)]
    texts, row_numbers = zip(*numbered, strict=True)
    turns = replace(dataset, texts=texts, row_numbers=row_numbers, labels=None, turn_lengths={})
    return build_corpus(turns, memo=corpus.memo)


def has_turns(corpus: Corpus) -> bool:
    return any(len(lengths) > 1 for lengths in corpus.dataset.turn_lengths.values())


def stack(columns: Sequence[Corpus]) -> Corpus:
    """Several columns of one file as one, each cell under its row's number."""
    dataset = replace(
        columns[0].dataset,
        texts=[text for column in columns for text in column.dataset.texts],
        row_numbers=[number for column in columns for number in column.dataset.row_numbers],
        labels=None,
        turn_lengths={},
    )
    parts = [
        (each.text_hashes, each.sentence_counts, each.word_characters, each.word_hashes, each.word_counts)
        for each in columns
    ]
    hashes, sentences, characters, words, counts = map(np.concatenate, zip(*parts, strict=True))
    return Corpus(dataset, hashes, sentences, characters, words, np.append(0, np.cumsum(counts)))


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
