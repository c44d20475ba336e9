"""Cells that hold an identifier, a key or a password from the reference."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from likewise.engine.findings.privacy.cells import Cells
from likewise.engine.findings.privacy.codes import find_codes, find_known_codes, heads_of
from likewise.engine.findings.privacy.folding import fold
from likewise.engine.findings.privacy.identifiers import Identifier, find_identifiers
from likewise.engine.findings.privacy.leaks import Leak
from likewise.engine.findings.privacy.ngrams import MAX_HOLDERS
from likewise.engine.text.memo import Arrays, Memo

# In a large reference one customer can have more records than `MAX_HOLDERS`. A help line has a share of them all.
HELP_LINE_SHARE = 0.001
CODE_MARK = "#"
TEXTS_REMEMBERED = 4_096


class Replays:
    def __init__(self, reference: Cells, field_names: Sequence[str], memo: Memo) -> None:
        self._reference = reference
        packed, cells = memo("identifiers", lambda: _personal_identifiers(reference, field_names))
        self._sources = dict(zip(packed.tobytes().decode().split(), cells.tolist(), strict=True))
        self._codes = {spelling[1:] for spelling in self._sources if spelling.startswith(CODE_MARK)}
        self._heads = heads_of(self._codes)

    def find(self, side: Cells) -> Iterator[Leak]:
        sources_in = lru_cache(TEXTS_REMEMBERED)(self._sources_in)
        for cell, text in enumerate(side.texts if self._sources else ()):
            for source in sources_in(text):
                yield Leak("replayed_identifiers", side.cell(cell), self._reference.cell(source), np.inf)

    def _sources_in(self, text: str) -> list[int]:
        text = fold(text)
        spellings = [spelling for each in find_identifiers(text, strictly=False) for spelling in each.spellings]
        if self._codes:
            spellings += [CODE_MARK + each.spellings[0] for each in find_known_codes(text, self._codes, self._heads)]
        return [self._sources[spelling] for spelling in spellings if spelling in self._sources]


def shared_identifiers(text: str, source: str) -> tuple[list[Identifier], list[Identifier]]:
    """Those that two folded texts have in common, where each has them."""
    known = find_identifiers(source, strictly=True) + find_codes(source)
    spellings = {spelling for each in known for spelling in each.spellings}
    ours = [*find_identifiers(text, strictly=False), *find_known_codes(text, spellings, heads_of(spellings))]
    shared = spellings.intersection(spelling for each in ours for spelling in each.spellings)
    replayed, replays = ([each for each in side if shared.intersection(each.spellings)] for side in (known, ours))
    return replays, replayed


def _personal_identifiers(reference: Cells, field_names: Sequence[str]) -> Arrays:
    """Their spellings as lines of UTF-8, and a cell that holds each."""

    @lru_cache(TEXTS_REMEMBERED)
    def spellings_in(text: str, field: int) -> list[str]:
        text, name = fold(text), field_names[field]
        return [
            spelling for each in find_identifiers(text, strictly=True, field=name) for spelling in each.spellings
        ] + [CODE_MARK + spelling for each in find_codes(text, name) for spelling in each.spellings]

    holders = defaultdict[str, dict[int, int]](dict)
    cells = zip(reference.texts, reference.fields.tolist(), reference.rows.tolist(), strict=True)
    for cell, (text, field, row) in enumerate(cells):
        for spelling in spellings_in(text, field):
            holders[spelling].setdefault(row, cell)
    most = max(MAX_HOLDERS, HELP_LINE_SHARE * len(reference.row_edges))
    personal = {spelling: min(found.values()) for spelling, found in holders.items() if len(found) <= most}
    return [np.frombuffer("\n".join(personal).encode(), np.uint8), np.fromiter(personal.values(), np.int64)]
