"""Rows that hold an identifier from the reference."""

from collections.abc import Sequence

import numpy as np
from xxhash import xxh3_64_intdigest

from likewise.arrays import Hashes, Integers
from likewise.engine.findings.privacy.distinct import Distinct
from likewise.engine.findings.privacy.identifiers import find_identifiers
from likewise.engine.findings.privacy.matches import Matches

PERSONAL_BITS = 200.0
# An identifier in more reference texts than this is more likely a help line's than a person's.
MAX_PERSONAL_HOLDERS = 4

Sightings = tuple[Hashes, Integers]
"""The hash of each spelling of an identifier, ascending, and a text that holds it."""


def find_replays(reference: Distinct, sides: Sequence[Distinct]) -> list[Matches]:
    spellings, holders = reference.corpus.memo("identifiers", lambda: _sightings(reference, strictly=True))
    known = spellings, holders
    return [_own_replays(reference, known) if side is reference else _replays(side, known) for side in sides]


def _replays(side: Distinct, known: Sightings) -> Matches:
    spellings, holders = known
    ours, texts = _sightings(side, strictly=False) if len(spellings) else known
    starts, ends = np.searchsorted(spellings, ours), np.searchsorted(spellings, ours, "right")
    found = ends > starts
    return _as_matches(texts[found], holders[starts[found]], (ends - starts)[found])


def _own_replays(reference: Distinct, known: Sightings) -> Matches:
    spellings, texts = known
    starts, ends = np.searchsorted(spellings, spellings), np.searchsorted(spellings, spellings, "right")
    sources = np.where(texts[starts] == texts, texts[ends - 1], texts[starts])
    found = (ends - starts > 1) | (reference.copies[texts] > 1)
    return _as_matches(texts[found], sources[found], (ends - starts - 1)[found])


def _as_matches(texts: Integers, sources: Integers, other_holders: Integers) -> Matches:
    bits = PERSONAL_BITS / np.where(other_holders <= MAX_PERSONAL_HOLDERS, 1, other_holders)
    return Matches(texts, sources, bits).strongest_of_each_text()


def _sightings(side: Distinct, *, strictly: bool) -> Sightings:
    rows = side.corpus.dataset.texts
    found = {
        (xxh3_64_intdigest(spelling.encode()), text)
        for text, index in enumerate(side.indices.tolist())
        for identifier in find_identifiers(rows[index], strictly=strictly)
        for spelling in identifier.spellings
    }
    spellings, texts = np.array(sorted(found), np.uint64).reshape(-1, 2).T
    return spellings, texts.astype(np.int64)
