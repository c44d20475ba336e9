"""Rows that were cut off before their end.

There are three signs. A row is *unclosed* if it has no closing punctuation. An unclosed row is *dangling* if it ends on
a word like "the", and *capped* if its length is one at which such rows pile up.
"""

import unicodedata
from dataclasses import dataclass

import numpy as np

from likewise.arrays import Integers, Mask
from likewise.engine.findings.sides import Comparison, Rows
from likewise.engine.findings.support.excerpts import excerpt, row_numbers
from likewise.engine.findings.support.outcome import Outcome, clear, raised, unsure
from likewise.engine.findings.support.row_edges import EdgeWords, edge_words
from likewise.engine.text.corpus import Corpus
from likewise.schema.findings import Example, Finding
from likewise.schema.wording import percent

# The thresholds here were set on the corpora of `benchmarks/findings.py`.
MIN_GAP = 0.01
# Dangling and capped rows need this many times the null rate.
MIN_RATIO = 3
# Bonferroni factors. There are three signs of a cut, and the cap is also chosen from the data.
TRIES, CAP_TRIES = 3, 30
# Where unclosed rows are already significant, dangling ones need only confirm it, at five times the usual level.
CONFIRMING_TRIES = 0.2

# Rows cut at one token limit differ in word count by about this share.
CAP_WIDTH = 0.25
# A cap allows this many longer rows for each row at it, and must account for this share of the excess unclosed rows.
MAX_LONGER_PER_CAPPED_ROW, MIN_CAPPED_SHARE_OF_GAP = 0.25, 0.5

# The last words count as evidence only if random cuts would leave this many rows dangling.
MIN_DANGLING_TO_TELL = 6
# The least share of that expected excess to be observed. It is low because a row cut inside a word does not dangle.
MIN_DANGLING_OF_EXPECTED = 0.15
# Cuts leave words like "the" at the end. Rows that end only on rarer ones, such as a headline's "price", are whole.
# Planted cuts have 0.47 or more, and generated headlines 0.29 or less.
MIN_SHARE_ON_COMMONEST = 1 / 3
# With no evidence from last words or a cap, a gap in unclosed rows this large is taken for style.
STYLE_GAP = 0.5
# Rows whose first words are this random are garbled. It is scaled by the share of flagged rows that are in excess.
GARBLED_RANDOMNESS = 0.6
# Later checks skip every unclosed row, unless this share of real rows is unclosed and too few would be left.
MOSTLY_UNCLOSED = 0.6


@dataclass(frozen=True)
class Cuts:
    flags: dict[Rows, Mask]
    sign: str
    """What the flagged rows do."""
    estimate: float
    """The share of rows cut, of which the flags may catch only some."""


def check_truncated_rows(comparison: Comparison) -> Outcome:
    synthetic = comparison.synthetic
    unclosed = comparison.flag(lambda side: np.fromiter(map(_is_unclosed, side.corpus.dataset.texts), bool))
    of_unclosed = comparison.excess(unclosed, TRIES)
    cap = _cap(synthetic.corpus.word_counts, unclosed[synthetic])
    capped = comparison.flag(lambda side: unclosed[side] & (abs(side.corpus.word_counts - cap) <= CAP_WIDTH * cap))
    min_capped_gap = max(MIN_GAP, MIN_CAPPED_SHARE_OF_GAP * of_unclosed.gap)
    has_cap = cap > 0 and comparison.excess(capped, CAP_TRIES).matters(min_capped_gap, MIN_RATIO)
    cuts = _find_cuts(comparison, unclosed, capped if has_cap else None)
    excess = comparison.excess(cuts.flags)
    if not cuts.estimate:
        if not of_unclosed.significant and of_unclosed.may_matter(MIN_GAP):
            rows = row_numbers(synthetic.corpus, unclosed[synthetic])
            return unsure("truncated_rows", of_unclosed.share, of_unclosed.expected, rows)
        return clear("truncated_rows", excess.share, excess.expected)
    cut = cuts.flags[synthetic]
    randomness = EdgeWords.learn(comparison.reference, "first").randomness(edge_words(synthetic.corpus, "first")[cut])
    if randomness > GARBLED_RANDOMNESS * excess.gap / excess.share:
        note = "These rows begin as oddly as they end, so they are garbled rather than cut off."
        return clear("truncated_rows", excess.share, excess.expected, note=note)
    finding = Finding(
        kind="truncated_rows",
        message=f"About {percent(max(cuts.estimate, excess.gap))} of rows stop mid-sentence"
        f"{has_cap * f' near {cap:,} words'}: {percent(excess.share)} {cuts.sign}, "
        f"against {percent(excess.expected)} of real rows.",
        share=excess.share,
        expected_share=excess.expected,
        rows=row_numbers(synthetic.corpus, cut),
        advice="Raise the token limit, or ask for shorter rows."
        if has_cap
        else "Check the token limit, the stop sequences and timeouts, and drop replies that did not finish normally.",
    )
    examples = (_example(synthetic.corpus, index) for index in synthetic.among(cut))
    return raised(finding, examples, explains=unclosed if of_unclosed.expected < MOSTLY_UNCLOSED else cuts.flags)


def _find_cuts(comparison: Comparison, unclosed: dict[Rows, Mask], capped: dict[Rows, Mask] | None) -> Cuts:
    """A missing final stop may be mere style, so the last words must also look like those of cut rows."""
    endings = EdgeWords.learn(comparison.reference, "last")
    odd = comparison.flag(lambda side: endings.odd_rows(side.corpus, is_reference=side is comparison.reference))
    dangling = comparison.flag(lambda side: unclosed[side] & odd[side])
    of_unclosed, of_odd = comparison.excess(unclosed, TRIES), comparison.excess(odd)
    odd_if_cut = endings.odd_share * of_unclosed.gap
    last_words = edge_words(comparison.synthetic.corpus, "last")[dangling[comparison.synthetic]]
    ends_like_cuts = (
        of_odd.gap > MIN_DANGLING_OF_EXPECTED * odd_if_cut
        and endings.share_on_commonest(last_words) >= MIN_SHARE_ON_COMMONEST
    )
    can_tell = odd_if_cut * len(comparison.synthetic.corpus) >= MIN_DANGLING_TO_TELL
    if of_unclosed.matters(MIN_GAP) and (ends_like_cuts if can_tell else capped or of_unclosed.gap < STYLE_GAP):
        return Cuts(unclosed, "have no closing punctuation", of_unclosed.gap)
    of_dangling = comparison.excess(dangling, CONFIRMING_TRIES if of_unclosed.significant else TRIES)
    if not (ends_like_cuts and of_dangling.matters(MIN_GAP, MIN_RATIO)):
        return Cuts(dangling, "", 0)
    if capped:
        flags = comparison.flag(lambda side: dangling[side] | capped[side])
        return Cuts(flags, "break off at that length or on a linking word", comparison.excess(flags).gap)
    estimate = np.clip(of_dangling.gap / endings.odd_share, of_unclosed.gap, of_unclosed.share)
    return Cuts(dangling, "break off on a linking word", float(estimate))


def _is_unclosed(text: str) -> bool:
    category = unicodedata.category(text[-1])
    is_emoji_selector = text[-1] == "\ufe0f"
    return (category[0] in "LNM" and not is_emoji_selector) or category in ("Pd", "Ps") or text[-1] in ",，、،=+&"


def _cap(word_counts: Integers, unclosed: Mask) -> int:
    """The length at which unclosed rows pile up, if few of the rows are longer; else 0."""
    lengths = np.sort(word_counts[unclosed])
    if not len(lengths):
        return 0
    ends = np.searchsorted(lengths, lengths * (1 + CAP_WIDTH), "right")
    start = int((ends - np.arange(len(lengths))).argmax())
    cap = int(np.median(lengths[start : ends[start]]))
    longer = (word_counts > (1 + CAP_WIDTH) * cap).sum()
    return cap if longer <= MAX_LONGER_PER_CAPPED_ROW * (ends[start] - start) else 0


def _example(corpus: Corpus, index: int) -> Example:
    text = corpus.dataset.texts[index]
    return Example(synthetic=excerpt(corpus, index, [(len(text) - len(text.split()[-1][-10:]), len(text))]))
