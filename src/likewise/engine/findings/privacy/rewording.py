"""Paraphrases and translations of particular records: more texts with a wide margin than real text has."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from likewise.arrays import Floats, Integers, Mask
from likewise.engine.findings.privacy.folding import folded_words
from likewise.engine.findings.privacy.margins import Nearest, find_margins
from likewise.engine.findings.privacy.prose import Prose
from likewise.engine.findings.privacy.reference import LONG
from likewise.schema.progress import OnProgress

MIN_TEXTS = 10
MIN_SOURCE_WORDS = 10
"""Many people say a shorter thing in their own words."""
MARGINS = np.arange(0.1, 0.71, 0.025)
WIDE_MARGIN = 0.375
"""Rows written apart seldom reach it, so a few that do are evidence. Below it only a shift of many rows is."""
LEVELS = np.where(MARGINS > WIDE_MARGIN - 1e-9, 0.01, 1e-7)
MIN_RATIO = 3
"""Of the synthetic share at a margin to the real share."""
MAX_FALSE_DISCOVERIES = 0.15
"""The share of the dropped rows that may be expected to be good, unless their margin is wide."""
TAIL_SHARE = 0.2
"""Only the null's upper tail fits synthetic text. Translations, for one, have fewer very narrow margins."""
STANDARD_ERRORS = 3
LEAK_COST = 2
"""Keeping a reworded row is taken to be as bad as dropping this many good ones."""


@dataclass(frozen=True)
class Rewording:
    null: Floats
    """The margins of reference texts against the rest, ascending."""
    counted_null: Floats
    """Those of them whose source is long enough."""
    nearest: Nearest
    is_twin: Mask
    """Whether a text shares `LONG` words in a row with its source. Those are the other checks' evidence."""
    is_counted: Mask
    kept: Mask

    def only(self, texts: Mask) -> Rewording:
        return replace(self, kept=texts)

    @property
    def is_found(self) -> bool:
        """A conditional binomial test at each margin. A source counts once, since its neighbours come in clumps."""
        from likewise.engine.scoring.libraries import betainc

        counted = self.kept & self.is_counted & ~self.is_twin
        widest = np.zeros(self.nearest.sources.max(initial=0) + 1)
        np.maximum.at(widest, self.nearest.sources[counted], self.nearest.margins[counted])
        ours, real = _reaching(np.sort(widest), MARGINS), _reaching(self.counted_null, MARGINS)
        ratio = np.count_nonzero(self.kept & ~self.is_twin) / max(len(self.null), 1)
        p_values = betainc(ours.clip(1), real + 1, ratio / (1 + ratio))
        return len(self.null) >= MIN_TEXTS and bool(
            ((ours > 0) & (p_values < LEVELS) & (ours >= MIN_RATIO * ratio * real)).any()
        )

    def suspects(self) -> Mask:
        """The texts from the margin up at which dropping them is expected to do the most good."""
        margins, ours, expected = self._tails()
        # Less a standard error, or the best margin would be one at which good rows happen to crowd.
        gains = LEAK_COST * (ours - expected - np.sqrt(2 * expected)) - expected
        gains[(expected > MAX_FALSE_DISCOVERIES * ours) & (margins < min(WIDE_MARGIN, margins[-1]))] = -np.inf
        suspects: Mask = self.kept & (self.nearest.margins >= margins[gains.argmax()])
        return suspects

    def null_share(self, margin: float) -> float:
        return float(np.mean(self.null >= margin))

    def estimate_left(self, left: Mask) -> int:
        """How many reworded texts are among those `left`, from a logistic curve through the suspects' margins."""
        margins = self.nearest.margins[self.suspects()]
        low, middle = np.quantile(margins, [0.25, 0.5])
        # A logistic distribution's odds treble from its lower quartile to its median.
        odds = 3 ** ((margins.min() - middle) / max(middle - low, MARGINS[1] - MARGINS[0]))
        return int(min(np.ceil(len(margins) * odds), left.sum()))

    def estimate(self) -> int:
        """How many of the kept texts are reworded, by Storey's method: those below a cut are taken to be innocent."""
        margins = np.sort(self.nearest.margins[self.kept])
        shares = _reaching(self.null, margins) / len(self.null)
        below, scale = np.searchsorted(margins, margins), (1 - shares).clip(1 / len(self.null))
        # A low cut has little bias and much noise. The best is the one with the lowest upper bound.
        bounds = (below + STANDARD_ERRORS * np.sqrt(2 * (below + 1) * shares)) / scale
        cut = np.argmin(np.where(shares <= TAIL_SHARE, bounds, np.inf))
        return max(0, round(float(len(margins) - below[cut] / scale[cut]))) * bool(shares[cut] <= TAIL_SHARE)

    def _tails(self) -> tuple[Floats, Integers, Floats]:
        """At each margin, how many texts reach it and how many of those would by chance."""
        margins = np.sort(self.nearest.margins[self.kept])
        innocent = len(margins) - self.estimate()
        return margins, _reaching(margins, margins), innocent * _reaching(self.null, margins) / len(self.null)


def find_rewording(
    reference: Prose, synthetic: Prose, reference_vectors: Floats, synthetic_vectors: Floats, on_progress: OnProgress
) -> Rewording:
    own, nearest = find_margins(reference_vectors, reference.rows, synthetic_vectors, on_progress)
    own_twins, own_counted = _weigh(reference.texts, reference.texts, own)
    null, counted_null = np.sort(own.margins[~own_twins]), np.sort(own.margins[own_counted & ~own_twins])
    is_twin, is_counted = _weigh(synthetic.texts, reference.texts, nearest)
    return Rewording(null, counted_null, nearest, is_twin, is_counted, np.ones(len(is_twin), bool))


def _weigh(texts: Sequence[str], reference: Sequence[str], nearest: Nearest) -> tuple[Mask, Mask]:
    """Which texts are their source's twin, and which have a source long enough. Narrow margins are neither."""
    is_twin, is_counted = np.zeros((2, len(texts)), bool)
    for place in np.flatnonzero(nearest.margins >= MARGINS[0]).tolist():
        words, source = (folded_words(text.casefold()) for text in (texts[place], reference[nearest.sources[place]]))
        is_twin[place] = not _runs(words).isdisjoint(_runs(source))
        is_counted[place] = len(source) >= MIN_SOURCE_WORDS
    return is_twin, is_counted


def _runs(words: Sequence[str]) -> set[tuple[str, ...]]:
    return {tuple(words[start : start + LONG]) for start in range(max(1, len(words) - LONG + 1))}


def _reaching(ascending: Floats, limits: Floats) -> Integers:
    return len(ascending) - np.searchsorted(ascending, limits)
