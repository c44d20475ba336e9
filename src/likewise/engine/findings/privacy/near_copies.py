"""Rows that are a reference row with a few words changed, added or dropped."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cpdist

from likewise.arrays import Hashes, Integers, Mask
from likewise.engine.findings.privacy.distinct import Distinct
from likewise.engine.findings.privacy.matches import Matches, joined
from likewise.engine.findings.privacy.reference import Reference
from likewise.engine.findings.support.words import EDGE, Words, words_of
from likewise.engine.text.memo import Arrays

# Short shingles survive an edit to a short row; long ones stay rare in a large or templated reference.
SHINGLE_LENGTHS = (3, 6)
# A shingle that more reference texts hold points to none of them. Skipping it keeps the work linear.
MAX_HOLDERS = 4
MIN_VOTES_PER_WORD = 0.05
MIN_KEPT_WORDS = 4
MAX_EDITED_SHARE = 0.2
MAX_GREETING_WORDS = 8
# Aligning two rows takes the square of their length, so longer ones are left to the search for passages.
MAX_WORDS = 20_000
BITS_PER_LOST_WORD, BITS_PER_ADDED_WORD = 10, 2
MIN_BITS = 15
# Room for 16 million texts, so that one index serves sides of any size up to that.
MIN_TEXT_BITS = 24


def find_near_copies(reference: Reference, sides: Sequence[Distinct]) -> list[Matches]:
    found: list[list[Matches]] = [[] for _ in sides]
    most_texts = max(len(side.keys) for side in (reference.texts, *sides))
    shift = np.uint64(max(MIN_TEXT_BITS, most_texts.bit_length()))
    for length in SHINGLE_LENGTHS:
        (index,) = reference.texts.corpus.memo(
            f"shingles {length} {shift}", partial(_index, reference.texts, length, shift)
        )
        for parts, side in zip(found, sides, strict=True):
            for shingles in _shingles(side, length, shift):
                parts.append(_confirm(reference, side, *_vote(reference.texts, side, index, shingles, shift)))
    return [joined(parts).strongest_of_each_text() for parts in found]


def _index(reference: Distinct, length: int, shift: np.uint64) -> Arrays:
    index = np.concatenate(list(_shingles(reference, length, shift)))
    index.sort()
    return [index]


def _shingles(side: Distinct, length: int, shift: np.uint64) -> Iterator[Hashes]:
    """Sorted batches. Each entry has a shingle's hash in its high bits and a text that holds it in its low bits."""
    for first, words in side.batches():
        edges = np.append(words.starts, words.starts + words.counts)
        padded = Words(np.insert(words.hashes, edges, EDGE), words.counts + 2)
        grams, positions = padded.ngrams(length)
        entries = np.sort(grams << shift | (first + padded.rows[positions]).astype(np.uint64))
        yield entries[np.diff(entries, prepend=~entries[:1]) != 0]


def _vote(
    reference: Distinct, side: Distinct, index: Hashes, shingles: Hashes, shift: np.uint64
) -> tuple[Integers, Integers]:
    """Pairs each text with the reference text of about its length that holds most of its rare shingles."""
    low_bits = (np.uint64(1) << shift) - np.uint64(1)
    starts = np.searchsorted(index, shingles & ~low_bits)
    holders = np.searchsorted(index, shingles | low_bits) - starts
    holders[holders > MAX_HOLDERS + (side is reference)] = 0
    postings = np.arange(holders.sum()) + np.repeat(starts - (np.cumsum(holders) - holders), holders)
    pairs, votes = np.unique(
        np.repeat(shingles & low_bits, holders) << shift | index[postings] & low_bits, return_counts=True
    )
    texts, sources = (pairs >> shift).astype(np.int64), (pairs & low_bits).astype(np.int64)
    lengths, source_lengths = side.lengths[texts], reference.lengths[sources]
    possible = (
        _is_light_edit(lengths, source_lengths, np.minimum(lengths, source_lengths))
        & (votes >= MIN_VOTES_PER_WORD * lengths)
        & (lengths <= MAX_WORDS)
        & (side.keys[texts] != reference.keys[sources])
    )
    best = Matches(texts, sources, votes.astype(np.float64))[possible].strongest_of_each_text()
    return best.texts, best.sources


def _confirm(reference: Reference, side: Distinct, texts: Integers, sources: Integers) -> Matches:
    rows = (
        words_of(side.corpus, side.indices[texts]),
        words_of(reference.texts.corpus, reference.texts.indices[sources]),
    )
    kept = cpdist(rows[0].spell(), rows[1].spell(), scorer=LCSseq.similarity, dtype=np.int64)
    lengths, source_lengths = side.lengths[texts], reference.texts.lengths[sources]
    edits = BITS_PER_LOST_WORD * (source_lengths - kept) + BITS_PER_ADDED_WORD * (lengths - kept)
    matches = Matches(texts, sources, reference.text_bits(side)[sources] - edits)
    return matches[_is_light_edit(lengths, source_lengths, kept)].reaching(MIN_BITS)


def _is_light_edit(lengths: Integers, source_lengths: Integers, kept: Integers) -> Mask:
    lost, added = source_lengths - kept, lengths - kept
    may_lose = (MAX_EDITED_SHARE * source_lengths).clip(1)
    may_add = (MAX_EDITED_SHARE * lengths).clip(np.where(lost == 0, MAX_GREETING_WORDS, 2))
    is_light: Mask = (kept >= MIN_KEPT_WORDS) & (lost <= may_lose) & (added <= may_add)
    return is_light
