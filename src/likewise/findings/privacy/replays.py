"""Rows that hold an identifier from the reference."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from likewise.findings.privacy.distinct import Distinct
from likewise.findings.privacy.identifiers import find_identifiers
from likewise.findings.privacy.matches import Matches

PERSONAL_BITS = 200.0
# An identifier in more reference texts than this is more likely a help line's than a person's.
MAX_PERSONAL_HOLDERS = 4

Holders = dict[str, list[int]]
"""The reference texts that hold each spelling."""
Replay = tuple[int, int, int]
"""A text, a reference text with the same identifier, and how many other texts of the reference hold that."""


def find_replays(reference: Distinct, sides: Sequence[Distinct]) -> list[Matches]:
    known = list(_spellings_by_text(reference, strictly=True))
    holders: Holders = defaultdict(list)
    for text, spellings in known:
        for spelling in spellings:
            holders[spelling].append(text)
    return [
        _as_matches(_own_replays(reference, known, holders) if side is reference else _replays(side, holders))
        for side in sides
    ]


def _replays(side: Distinct, holders: Holders) -> Iterator[Replay]:
    for text, spellings in _spellings_by_text(side, strictly=False) if holders else ():
        for spelling in spellings & holders.keys():
            yield text, holders[spelling][0], len(holders[spelling])


def _own_replays(reference: Distinct, known: list[tuple[int, set[str]]], holders: Holders) -> Iterator[Replay]:
    for text, spellings in known:
        for texts in map(holders.__getitem__, spellings):
            if len(texts) > 1 or reference.copies[text] > 1:
                yield text, texts[-1] if texts[0] == text else texts[0], len(texts) - 1


def _as_matches(replays: Iterator[Replay]) -> Matches:
    texts, sources, holders = np.array(list(replays), np.int64).reshape(-1, 3).T
    bits = PERSONAL_BITS / np.where(holders <= MAX_PERSONAL_HOLDERS, 1, holders)
    return Matches(texts, sources, bits).strongest_of_each_text()


def _spellings_by_text(side: Distinct, *, strictly: bool) -> Iterator[tuple[int, set[str]]]:
    texts = side.corpus.dataset.texts
    for number, index in enumerate(side.indices.tolist()):
        if identifiers := find_identifiers(texts[index], strictly=strictly):
            yield number, {spelling for identifier in identifiers for spelling in identifier.spellings}
