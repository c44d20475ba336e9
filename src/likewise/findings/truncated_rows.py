"""Rows that were cut off before their end."""

import unicodedata
from typing import Literal

import numpy as np

from likewise.arrays import Hashes, Integers, Mask
from likewise.corpus import Corpus
from likewise.diagnosis import Example, Finding
from likewise.findings.check import Outcome, clear, excerpt, is_significant, percent, raised, row_numbers
from likewise.findings.comparison import MAX_COMPARED_WORDS, Comparison, Rows
from likewise.findings.words import occurrences, words_of

Edge = Literal["first", "last"]

ROWS_TO_LEARN_FROM = 5_000
MIN_ENDINGS_BY_CHANCE = 2
"""A word must be common enough to end this many rows, were they cut at random, before its never doing so counts."""
MIN_DANGLING_TO_JUDGE = 6
CAP_WIDTH = 0.25
"""Rows cut at one token limit differ in words by about this share."""


def check_truncated_rows(comparison: Comparison) -> Outcome:
    """A missing final stop may be mere style, so rows must also dangle: end on words like "the", as real rows do not."""
    synthetic = comparison.synthetic
    unclosed = comparison.flag(lambda side: np.fromiter(map(_is_unclosed, side.corpus.dataset.texts), bool))
    connectives, chance = _odd_words(comparison.reference, "last")
    dangling = comparison.flag(lambda side: unclosed[side] & np.isin(_edge_words(side.corpus, "last"), connectives))
    cap = _cap(synthetic.corpus.word_counts, unclosed[synthetic])
    capped = comparison.flag(lambda side: unclosed[side] & (abs(side.corpus.word_counts - cap) <= CAP_WIDTH * cap))
    of_unclosed, of_dangling = comparison.excess(unclosed, tries=3), comparison.excess(dangling, tries=3)
    gap = of_unclosed.share - of_unclosed.expected
    has_cap = cap > 0 and comparison.excess(capped, tries=30).matters(gap=max(0.01, gap / 2), ratio=3)
    if chance * gap * len(synthetic.corpus) >= MIN_DANGLING_TO_JUDGE:
        looks_cut = of_dangling.share - of_dangling.expected > 0.15 * chance * gap
    else:
        looks_cut = has_cap or gap < 0.5

    if of_unclosed.matters(gap=0.01) and looks_cut:
        flags, estimate, sign = unclosed, 0.0, "have no closing punctuation"
    elif of_dangling.matters(gap=0.005 if has_cap else 0.01, ratio=3):
        flags = comparison.flag(lambda side: dangling[side] | (capped[side] & has_cap))
        estimate = 0 if has_cap else min((of_dangling.share - of_dangling.expected) / chance, of_unclosed.share)
        sign = "break off at that length or on a linking word" if has_cap else "break off on a linking word"
    else:
        return clear("truncated_rows", of_dangling.share, of_dangling.expected)
    share, expected, _ = comparison.excess(flags)
    if _begin_oddly(comparison, flags[synthetic]):
        return clear(
            "truncated_rows", share, expected, note="These rows begin as oddly as they end, so they were not cut off."
        )
    finding = Finding(
        kind="truncated_rows",
        message=f"About {percent(max(estimate, gap, share - expected))} of rows stop mid-sentence"
        f"{has_cap * f' near {cap:,} words'}: {percent(share)} {sign}, against {percent(expected)} of real rows.",
        share=share,
        expected_share=expected,
        rows=row_numbers(synthetic.corpus, flags[synthetic]),
        advice="Raise the token limit, or ask for shorter rows."
        if has_cap
        else "Check the token limit, the stop sequences and timeouts, and drop replies that did not finish normally.",
    )
    examples = (_example(synthetic.corpus, index) for index in synthetic.among(flags[synthetic]))
    # Any unclosed row may be a cut one, but where most real rows are unclosed too, few would be left to check.
    return raised(finding, examples, explains=unclosed if of_unclosed.expected < 0.6 else flags)


def _is_unclosed(text: str) -> bool:
    category = unicodedata.category(text[-1])
    is_emoji_selector = text[-1] == "\ufe0f"
    return (category[0] in "LNM" and not is_emoji_selector) or category in ("Pd", "Ps") or text[-1] in ",，、،=+&"


def _edge_words(corpus: Corpus, edge: Edge) -> Hashes:
    words = np.zeros(len(corpus), np.uint64)
    has_words = corpus.word_counts > 0
    positions = corpus.word_offsets[:-1] if edge == "first" else corpus.word_offsets[1:] - 1
    words[has_words] = corpus.word_hashes[positions[has_words]]
    return words


def _odd_words(reference: Rows, edge: Edge) -> tuple[Hashes, float]:
    """Common words that seldom stand at that edge of a reference row, and the chance that a random word is one."""
    indices = reference.order[:ROWS_TO_LEARN_FROM]
    words = words_of(reference.corpus, indices, MAX_COMPARED_WORDS)
    vocabulary, counts = np.unique(words.hashes, return_counts=True)
    by_chance = counts * len(indices) / max(counts.sum(), 1)
    at_edge = occurrences(vocabulary, _edge_words(reference.corpus, edge)[indices])
    # One is forgiven, or a reference row could never be seen to end oddly as a fresh real row can.
    odd = (by_chance >= MIN_ENDINGS_BY_CHANCE) & (at_edge - 1 <= 0.1 * by_chance)
    return vocabulary[odd], float(by_chance[odd].sum() / len(indices))


def _cap(word_counts: Integers, unclosed: Mask) -> int:
    """The length at which unclosed rows pile up, if few of the rows are longer; else 0."""
    lengths = np.sort(word_counts[unclosed])
    if not len(lengths):
        return 0
    ends = np.searchsorted(lengths, lengths * (1 + CAP_WIDTH), "right")
    start = int((ends - np.arange(len(lengths))).argmax())
    cap = int(np.median(lengths[start : ends[start]]))
    return cap if (word_counts > (1 + CAP_WIDTH) * cap).sum() <= 0.25 * (ends[start] - start) else 0


def _begin_oddly(comparison: Comparison, suspects: Mask) -> bool:
    """Rows that were cut off begin as real rows do. Garbled ones begin on any word, and not on one favourite."""
    odd_words, chance = _odd_words(comparison.reference, "first")
    openings = _edge_words(comparison.synthetic.corpus, "first")[suspects]
    counts = occurrences(odd_words, openings)
    count = int(counts.sum() - counts.max(initial=0) + 1)
    real = np.isin(_edge_words(comparison.reference.corpus, "first"), odd_words)
    return count > max(2, 0.3 * chance * len(openings)) and is_significant(count, len(openings), real.sum(), len(real))


def _example(corpus: Corpus, index: int) -> Example:
    text = corpus.dataset.texts[index]
    return Example(synthetic=excerpt(corpus, index, [(len(text) - len(text.split()[-1][-10:]), len(text))]))
