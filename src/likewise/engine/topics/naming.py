"""Key phrases for groups of reference rows."""

import re
from functools import cached_property

import numpy as np

from likewise.arrays import Mask
from likewise.engine.findings.sides import Rows
from likewise.engine.findings.support.phrases import PhraseTable, spell, tabulate
from likewise.engine.findings.support.repeats import repeating_rows
from likewise.engine.findings.support.topics import MIN_NAME_BYTES

MAX_PHRASES, MAX_CANDIDATES = 4, 12
MIN_ROWS_IN_GROUP = 3
COMMON_SHARE = 0.12
BREAK = re.compile(r"[.,;:!?] |[。，、；！？]")
MIN_LIFT = 2
"""How many times as common a phrase is in the group as in the rest."""
BETA = 0.5
"""Of the F-score. Precision counts for more, or words such as "why" would win."""


class Namer:
    """A phrase comes from `MIN_PHRASE_ROWS` different rows or more, so it cannot single one out."""

    def __init__(self, reference: Rows) -> None:
        self._reference = reference
        self._spellings: dict[int, str | None] = {}

    @cached_property
    def _table(self) -> PhraseTable:
        return tabulate(self._reference.words, (1, 2))

    @cached_property
    def _stands_alone(self) -> Mask:
        """Not a pair such as "location of", one of whose words most kinds of row have."""
        table = self._table
        starts = table.positions[np.unique(table.ids, return_index=True)[1]]
        firsts, lasts = table.words.hashes[starts], table.words.hashes[starts + table.lengths - 1]
        held = np.bincount(table.ids, minlength=len(table))
        common = firsts[(table.lengths == 1) & (held > COMMON_SHARE * len(self._reference))]
        return np.asarray((table.lengths == 1) | ~(np.isin(firsts, common) | np.isin(lasts, common)))

    @cached_property
    def _is_original(self) -> Mask:
        return ~repeating_rows(self._reference.corpus, self._reference.indices)

    def phrases(self, group: Mask) -> list[str]:
        """Those with the best F-score for picking out the `group` among the sampled rows."""
        table = self._table
        inside, outside = table.count(group), table.count(~group)
        is_typical = (inside >= MIN_ROWS_IN_GROUP) & (inside * (~group).sum() >= MIN_LIFT * outside * group.sum())
        scores = np.where(is_typical & self._stands_alone, inside / (inside + outside + BETA**2 * group.sum()), 0)
        phrases, used = list[str](), set[int]()
        for best in np.argsort(-scores, kind="stable")[: min(MAX_CANDIDATES, np.count_nonzero(scores))].tolist():
            words = table.phrase(best)
            if len(phrases) < MAX_PHRASES and used.isdisjoint(words) and (text := self._spell(best)):
                phrases.append(text)
                used.update(words)
        return phrases

    def _spell(self, phrase_id: int) -> str | None:
        if phrase_id not in self._spellings:
            table, reference = self._table, self._reference
            holders = table.rows[table.ids == phrase_id]
            text = spell(
                table.phrase(phrase_id), reference.corpus, reference.indices[holders[self._is_original[holders]]]
            )
            self._spellings[phrase_id] = (
                text if text and len(text.encode()) >= MIN_NAME_BYTES and not BREAK.search(text) else None
            )
        return self._spellings[phrase_id]
