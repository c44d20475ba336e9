"""Rows that say the same thing over and over."""

import re
from functools import partial

import numpy as np

from likewise.arrays import Integers, Mask
from likewise.engine.findings.sides import NOTICEABLE_GAP, Comparison
from likewise.engine.findings.support.excerpts import excerpt, row_numbers
from likewise.engine.findings.support.outcome import Outcome, clear, raised, unsure
from likewise.engine.findings.support.words import Words, in_batches, mark_words, words_of
from likewise.engine.text.corpus import Corpus
from likewise.schema.findings import Example, Finding
from likewise.schema.wording import percent

# The thresholds here were set on the corpora of `benchmarks/findings.py`.
MIN_GAP = 0.002
NGRAM = 4
# How many repeated words make a loop, in a stretch that comes three times running, and twice.
MIN_WORDS_IF_SAID_THRICE = 8
MIN_WORDS_IF_SAID_TWICE = 20
# A row also loops when this share of its words start an n-gram that it has already used.
MIN_REPEATED_SHARE = 0.5
# A loop with no word breaks in it, such as "ZVZVZV". Characters that draw lines and tables are exempt.
STUTTER = re.compile(r"([^\s\-=_*#~.:|+─━═]{1,8}?)\1{29,}")
# A quick filter before STUTTER. It skips Chinese and Japanese, which have no spaces and whose loops the n-grams find.
LONG_UNBROKEN_RUN = re.compile(r"[^\s\u3040-\u9fff]{30,}")


def check_loops(comparison: Comparison) -> Outcome:
    flags = comparison.flag(lambda side: looping_rows(side.corpus))
    excess = comparison.excess(flags)
    if not (excess.may_matter(MIN_GAP) or excess.reaches(NOTICEABLE_GAP)):
        return clear("loops", excess.share, excess.expected)
    synthetic = comparison.synthetic
    looping = flags[synthetic]
    rows = row_numbers(synthetic.corpus, looping)
    if not excess.significant:
        return unsure("loops", excess.share, excess.expected, rows)
    finding = Finding(
        kind="loops",
        message=f"{percent(excess.share)} of rows repeat their own words in a loop, "
        f"against {percent(excess.expected)} of real rows.",
        share=excess.share,
        expected_share=excess.expected,
        rows=rows,
        advice="Add a repetition penalty, sample instead of decoding greedily, and check that the generator stops at "
        "an end token or stop sequence.",
    )
    return raised(finding, map(partial(_example, synthetic.corpus), synthetic.among(looping)), explains=flags)


def looping_rows(corpus: Corpus) -> Mask:
    looping = np.concatenate([words.any_at(_looped_ngrams(words)) for words in in_batches(corpus)])
    runs = map(LONG_UNBROKEN_RUN.findall, corpus.dataset.texts)
    looping |= np.fromiter((bool(each) and any(map(STUTTER.search, each)) for each in runs), bool)
    return looping


def _looped_ngrams(words: Words) -> Integers:
    """The positions of repeated n-grams that are part of a loop: back-to-back repeats, or a row of mostly repeats."""
    grams, positions = words.ngrams(NGRAM)
    keys = grams + words.rows[positions].astype(np.uint64)
    order = np.argsort(keys, kind="stable")
    again = keys[order[1:]] == keys[order[:-1]]
    distances = np.zeros(len(words.hashes), np.int64)
    distances[positions[order[1:][again]]] = np.diff(positions[order])[again]
    repeats = np.flatnonzero(distances)

    stretch_starts = np.flatnonzero(np.diff(repeats, prepend=-2) > 1)
    sizes = np.diff(stretch_starts, append=len(repeats))
    lengths, periods = sizes + NGRAM - 1, np.maximum.reduceat(distances[repeats], stretch_starts)
    thrice = (lengths >= 2 * periods) & (lengths >= MIN_WORDS_IF_SAID_THRICE)
    twice = (lengths >= periods) & (lengths >= MIN_WORDS_IF_SAID_TWICE)

    per_row = np.bincount(words.rows[repeats], minlength=len(words.counts))
    mostly_repeats = (per_row >= MIN_REPEATED_SHARE * words.counts) & (per_row >= MIN_WORDS_IF_SAID_TWICE)
    return np.compress(np.repeat(thrice | twice, sizes) | mostly_repeats[words.rows[repeats]], repeats)


def _example(corpus: Corpus, index: int) -> Example:
    text = corpus.dataset.texts[index]
    looped = _looped_ngrams(words_of(corpus, np.array([index])))
    marks = mark_words(text, looped, NGRAM) or [match.span() for match in STUTTER.finditer(text)]
    return Example(synthetic=excerpt(corpus, index, marks))
