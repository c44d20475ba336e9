"""Key phrases: counting them, finding them, and deciding which may be shown."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from likewise.arrays import Integers, Mask
from likewise.engine.findings.support.excerpts import excerpt
from likewise.engine.findings.support.repeats import repeating_rows
from likewise.engine.findings.support.words import EDGE, Words, in_batches, mark_words, words_of
from likewise.engine.text.corpus import Corpus
from likewise.schema.findings import Excerpt

Phrase = tuple[int, ...]
"""Word hashes. One that starts with `EDGE` counts only as a row's opening."""

# Wording that fewer different rows hold could point to one of them, so it is never shown.
MIN_PHRASE_ROWS = 10
# Of that many rows read, this many must spell the phrase briefly and with no identifier beside it.
MIN_SAFE_SPELLINGS = MIN_PHRASE_ROWS - 2
MAX_PHRASE_CHARACTERS = 80
ROWS_READ_FOR_A_NAME = 200
# Wider than the privacy checks' patterns, since nothing is lost by passing over a phrase.
IDENTIFIER_LIKE = re.compile(r"\d\D*\d|@|://|\w[._/]\w|[A-Za-z]{25}")
ADDRESS_CHARACTERS = re.compile(r"[!-~]{0,64}")


@dataclass(frozen=True)
class PhraseTable:
    """The phrases that occur often in `words`. `ids`, `rows` and `positions` list each phrase once a row."""

    words: Words
    ids: Integers
    rows: Integers
    positions: Integers
    lengths: Integers
    """One for each phrase."""

    def __len__(self) -> int:
        return len(self.lengths)

    def count(self, chosen: Mask) -> Integers:
        """How many of the `chosen` rows hold each phrase."""
        return np.bincount(self.ids[chosen[self.rows]], minlength=len(self))

    def phrase(self, phrase_id: int) -> Phrase:
        start = self.positions[self.ids == phrase_id][0]
        return tuple(self.words.hashes[start : start + self.lengths[phrase_id]].tolist())


def tabulate(words: Words, lengths: Iterable[int]) -> PhraseTable:
    ids, positions, phrase_lengths = [], [], list[int]()
    for length in lengths:
        grams, starts = words.ngrams(length)
        distinct, counts = np.unique(grams, return_counts=True)
        frequent = distinct[counts >= MIN_PHRASE_ROWS]
        held = np.isin(grams, frequent)
        numbers, starts = np.searchsorted(frequent, grams[held]), starts[held]
        _, once = np.unique(numbers * len(words.counts) + words.rows[starts], return_index=True)
        ids.append(numbers[once] + len(phrase_lengths))
        positions.append(starts[once])
        phrase_lengths += [length] * len(frequent)
    starts = np.concatenate(positions)
    return PhraseTable(words, np.concatenate(ids), words.rows[starts], starts, np.array(phrase_lengths, np.int64))


def find(words: Words, phrase: Phrase) -> Integers:
    """The position of the first word of each occurrence."""
    opens = phrase[0] == EDGE
    wanted = np.array(phrase[opens:], np.uint64)
    starts = words.starts[words.counts > 0] if opens else np.flatnonzero(words.hashes == wanted[0])
    starts = starts[starts + len(wanted) <= (words.starts + words.counts)[words.rows[starts]]]
    return np.compress((words.hashes[starts[:, None] + np.arange(len(wanted))] == wanted).all(axis=1), starts)


def rows_holding(corpus: Corpus, phrases: Sequence[Phrase]) -> Mask:
    """A row for each phrase, and a column for each row of the corpus."""
    return np.hstack([[words.any_at(find(words, phrase)) for phrase in phrases] for words in in_batches(corpus)])


def marked(corpus: Corpus, index: int, phrases: Iterable[Phrase]) -> Excerpt:
    """The row, with the first of `phrases` that it holds marked."""
    return excerpt(corpus, index, next(filter(None, (_spans(corpus, index, phrase) for phrase in phrases)), []))


def name(phrase: Phrase, corpus: Corpus, holders: Integers) -> str | None:
    """The phrase as most of its `holders` spell it, unless it could give away an identifier or one repeated row."""
    holders = holders[:ROWS_READ_FOR_A_NAME]
    return spell(phrase, corpus, holders[~repeating_rows(corpus, holders)])


def spell(phrase: Phrase, corpus: Corpus, distinct: Integers) -> str | None:
    """Like `name`, for holders of which none repeats another."""
    if len(distinct) < MIN_PHRASE_ROWS:
        return None
    spellings = Counter[str]()
    for index in distinct[:MIN_PHRASE_ROWS]:
        text = corpus.dataset.texts[index]
        start, end = _spans(corpus, index, phrase)[0]
        if end - start > MAX_PHRASE_CHARACTERS or IDENTIFIER_LIKE.search(_with_neighbours(text, start, end)):
            continue
        spellings[" ".join(text[start:end].split())] += 1
    return spellings.most_common(1)[0][0] if spellings.total() >= MIN_SAFE_SPELLINGS else None


def singles_out(reference: Corpus, phrase: Phrase) -> bool:
    """Whether it is, or holds, wording peculiar to a few reference rows. A generator repeats what it has memorised."""
    words = phrase[phrase[0] == EDGE :]
    if len(words) <= 1:
        return False
    rare = {word for word in words if np.count_nonzero(reference.word_hashes == np.uint64(word)) < MIN_PHRASE_ROWS}
    suspects = [words, *(pair for pair in pairwise(words) if rare.issuperset(pair))]
    holding = rows_holding(reference, suspects)
    row_counts = holding.sum(axis=1)
    is_peculiar = (row_counts > 0) & (row_counts < MIN_PHRASE_ROWS)
    is_whole_row = (reference.word_counts[holding[0]] == len(words)).any()
    return bool(is_peculiar[1:].any() or (is_peculiar[0] and (rare or is_whole_row)))


def _spans(corpus: Corpus, index: int, phrase: Phrase) -> list[tuple[int, int]]:
    firsts = find(words_of(corpus, np.array([index])), phrase)[:1]
    return mark_words(corpus.dataset.texts[index], firsts, len(phrase) - (phrase[0] == EDGE))


def _with_neighbours(text: str, start: int, end: int) -> str:
    """A word may be one piece of an address, which the characters that touch it give away."""
    before, after = ADDRESS_CHARACTERS.match(text[:start][::-1]), ADDRESS_CHARACTERS.match(text, end)
    return (before[0][::-1] if before else "") + text[start:end] + (after[0] if after else "")
