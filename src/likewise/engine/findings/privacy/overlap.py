"""Everything that a side shares with the reference."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import get_args

import numpy as np

from likewise.arrays import Integers, Mask
from likewise.engine.findings.privacy.copies import find_copies
from likewise.engine.findings.privacy.distinct import Distinct, find_distinct
from likewise.engine.findings.privacy.matches import Matches
from likewise.engine.findings.privacy.near_copies import find_near_copies
from likewise.engine.findings.privacy.reference import Reference, model_reference
from likewise.engine.findings.privacy.replays import find_replays
from likewise.engine.findings.privacy.spans import find_spans
from likewise.engine.text.corpus import Corpus
from likewise.engine.text.memo import Arrays
from likewise.schema.findings import PrivacyKind


@dataclass(frozen=True)
class Overlap:
    side: Distinct
    matches: Mapping[PrivacyKind, Matches]
    """A text is at most one of a copy, a near copy and the holder of a passage."""

    def share(self, kind: PrivacyKind, min_bits: float = 0) -> float:
        return float(self.side.copies[self.texts(kind, min_bits)].sum() / self.side.copies.sum())

    def texts(self, kind: PrivacyKind, min_bits: float = 0) -> Integers:
        return self.matches[kind].reaching(min_bits).texts

    def rows(self, kind: PrivacyKind, min_bits: float = 0) -> Mask:
        return self.side.rows_holding(self.texts(kind, min_bits))

    def without(self, rows: Mask) -> "Overlap":
        """As if the side had never held those rows."""
        side = self.side.without(rows)
        return Overlap(side, {kind: found[side.copies[found.texts] > 0] for kind, found in self.matches.items()})


def find_overlaps(reference: Corpus, others: Sequence[Corpus]) -> list[Overlap]:
    """First that of each reference row with the rest of the reference, then one for each of `others`."""
    texts, *sides = (find_distinct(corpus) for corpus in (reference, *others))
    model = model_reference(texts)
    overlaps: list[Overlap] = []

    def match_all() -> Arrays:
        """The sides go together, so that each index is built once and only one is in memory at a time."""
        own, *rest = _match(model, [texts, *sides])
        overlaps.extend(rest)
        return [column for found in own.matches.values() for column in (found.texts, found.sources, found.bits)]

    columns = iter(reference.memo("own overlap", match_all))
    own = Overlap(texts, {kind: Matches(*islice(columns, 3)) for kind in get_args(PrivacyKind)})
    return [own, *(overlaps or _match(model, sides))]


def _match(model: Reference, sides: Sequence[Distinct]) -> Iterator[Overlap]:
    finds = find_near_copies(model, sides), find_spans(model.texts, sides), find_replays(model.texts, sides)
    for side, near, spans, replays in zip(sides, *finds, strict=True):
        copies = find_copies(model, side)
        matches: dict[PrivacyKind, Matches] = {
            "copied_rows": copies,
            "near_copies": near.without(copies.texts),
            "copied_spans": spans.without(np.append(copies.texts, near.texts)),
            "replayed_identifiers": replays,
        }
        yield Overlap(side, matches)
