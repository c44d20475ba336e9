"""The synthetic side's matches, beside those of real data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from likewise.arrays import Mask
from likewise.engine.findings.privacy.judgement import COMMONPLACE_BITS, DISTINCTIVE_BITS, is_mostly_copied, judge
from likewise.engine.findings.privacy.matches import Matches
from likewise.engine.findings.privacy.natural import Natural
from likewise.engine.findings.privacy.overlap import Overlap, find_overlaps
from likewise.engine.text.corpus import Corpus, by_turn, has_turns, stack
from likewise.schema.findings import PrivacyKind


@dataclass(frozen=True)
class Audit:
    synthetic: Overlap
    natural: Natural
    holdout_is_tainted: bool = False
    scope: Literal["rows", "turns", "other columns"] = "rows"

    def leaks(self) -> dict[PrivacyKind, tuple[Matches, float]]:
        """For each kind that is a finding, its matches and the bits that they reach. No text is under two kinds."""
        leaks = {}
        named = np.empty(0, np.int64)
        for kind, matches in self.synthetic.matches.items():
            unnamed = matches.without(named)
            min_bits = judge(kind, replace(self.synthetic, matches={kind: unnamed}), self.natural)
            if min_bits is not None:
                leaks[kind] = unnamed.reaching(min_bits), min_bits
                named = np.append(named, leaks[kind][0].texts)
        return leaks

    def unsafe_rows(self) -> dict[PrivacyKind, Mask]:
        """The rows of the findings, and every copy and distinctive match even if real data has as many."""
        min_bits = {kind: min(bits, DISTINCTIVE_BITS) for kind, (_, bits) in self.leaks().items()} | {"copied_rows": 0}
        return {
            kind: self.synthetic.rows(kind, min_bits.get(kind, DISTINCTIVE_BITS)) for kind in self.synthetic.matches
        }

    def without(self, rows: Mask) -> "Audit":
        return replace(self, synthetic=self.synthetic.without(rows))


def audit(
    reference: Corpus, synthetic: Corpus, holdout: Corpus | None, other_columns: Sequence[Corpus] = ()
) -> list[Audit]:
    """Row against row; then, for chats, turn against turn; then against the other columns of the reference."""
    audits = [_audit(reference, synthetic, holdout)]
    if has_turns(reference) or has_turns(synthetic):
        turns = by_turn(reference), by_turn(synthetic), None if holdout is None else by_turn(holdout)
        audits.append(replace(_audit(*turns), scope="turns"))
    if other_columns:
        audits.append(replace(_audit(stack(other_columns), synthetic, None), scope="other columns"))
    return audits


def _audit(reference: Corpus, synthetic: Corpus, holdout: Corpus | None) -> Audit:
    own, generated, *held_out = find_overlaps(reference, [synthetic] if holdout is None else [synthetic, holdout])
    if not held_out or judge("copied_rows", held_out[0], Natural(own)) is None:
        return Audit(generated, Natural(own, *held_out))
    # Rows that were never held out would pass the same leak off as natural.
    if is_mostly_copied(held_out[0], own):
        return Audit(generated, Natural(own), holdout_is_tainted=True)
    tainted = held_out[0].rows("copied_rows", COMMONPLACE_BITS)
    return Audit(generated, Natural(own, held_out[0].without(tainted)), holdout_is_tainted=bool(tainted.any()))
