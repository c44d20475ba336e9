"""Wording that the generator uses far more than real writers do."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from likewise.arrays import Floats, Integers, Mask
from likewise.engine.findings.sides import TOO_FEW_ROWS, Comparison
from likewise.engine.findings.support.excerpts import row_numbers
from likewise.engine.findings.support.outcome import Outcome, clear, not_run, raised
from likewise.engine.findings.support.phrases import (
    MIN_PHRASE_ROWS,
    Phrase,
    PhraseTable,
    marked,
    name,
    rows_holding,
    singles_out,
    tabulate,
)
from likewise.engine.findings.support.significance import is_significant
from likewise.engine.findings.support.words import EDGE, occurrences
from likewise.schema.findings import Example, Finding
from likewise.schema.wording import percent

LENGTHS = (2, 3, 4)
MAX_WORDS = 10
MAX_PHRASES, MAX_CANDIDATES = 6, 300
FEW_PHRASES = 3

# The thresholds here were set on the corpora of `benchmarks/findings.py`.
# One phrase: the least share of synthetic rows that hold it, and its least ratios to three null rates. Those are its
# rates in the reference, in the reference rows nearest to the synthetic ones, and with the words shuffled.
MIN_SHARE = 0.02
MIN_RATIO, MIN_RATIO_ON_SAME_TOPICS, MIN_RATIO_TO_CHANCE = 4, 3, 2
# All the phrases together, over the whole file.
MIN_OVERALL_GAP, MIN_OVERALL_RATIO = 0.01, 1.5
# A phrase grows by a word that this share of its rows has next to it.
SHARED_BY = 0.8
# Two phrases count as one when they share more than this of the rarer one's rows.
MAX_ROW_OVERLAP = 0.7
# A row is far when only this share of reference rows has so low an affinity.
FAR_SHARE = 0.05
# A phrase is left to the off-topic check when over this share of its rows are far,
MAX_FAR_ROWS_SHARE = 0.6
# unless it is long and in at least one in this many of the excess far rows, which it may then have caused.
CAUSE_ONE_IN = 3


@dataclass(frozen=True)
class StockPhrase:
    core: Phrase
    whole: Phrase
    name: str | None
    """None if it would quote the reference."""


def check_stock_phrases(comparison: Comparison) -> Outcome:
    if comparison.has_too_few_rows:
        return not_run("stock_phrases", TOO_FEW_ROWS)
    stock = _choose(comparison)
    if not stock:
        return clear("stock_phrases", 0, 0)
    holding = {side: rows_holding(side.corpus, [each.core for each in stock]) & side.kept for side in comparison.sides}
    flags = {side: held.sum(axis=0) > 0 for side, held in holding.items()}
    excess = comparison.excess(flags)
    if not excess.matters(MIN_OVERALL_GAP, MIN_OVERALL_RATIO):
        return clear("stock_phrases", excess.share, excess.expected)
    synthetic = comparison.synthetic
    shares, natural = holding[synthetic].mean(axis=1), holding[comparison.real].mean(axis=1)
    leading = "; ".join(
        f"{_mention(each)} in {percent(share)} (real: {percent(real_share)})"
        for each, share, real_share in zip(stock[:FEW_PHRASES], shares, natural, strict=False)
    )
    finding = Finding(
        kind="stock_phrases",
        message=f"{percent(excess.share)} of rows use a stock phrase, against {percent(excess.expected)} of real rows: "
        f"{leading}.",
        share=excess.share,
        expected_share=excess.expected,
        rows=row_numbers(synthetic.corpus, flags[synthetic]),
        advice="Ask for the bare text, without preamble or these phrases; rotate the prompts and their examples, or "
        "fine-tune on real rows.",
        phrases=[each.name for each in stock if each.name],
    )
    phrases = [each.whole for each in stock] + [each.core for each in stock]
    examples = (Example(synthetic=marked(synthetic.corpus, i, phrases)) for i in synthetic.among(flags[synthetic]))
    # A long phrase, or one of a few, explains why its rows stand out, so later checks skip them. Many short phrases are
    # a style that all the rows share.
    is_formula = np.array([len(stock) <= FEW_PHRASES or len(each.whole) > max(LENGTHS) + 1 for each in stock])
    return raised(finding, examples, {side: held[is_formula].sum(axis=0) > 0 for side, held in holding.items()})


def _mention(phrase: StockPhrase) -> str:
    if phrase.name is None:
        return "wording peculiar to a few reference rows, which is not shown,"
    return f"{'the opening ' * (phrase.whole[0] == EDGE)}“{phrase.name}”"


def _choose(comparison: Comparison) -> list[StockPhrase]:
    synthetic, reference = comparison.synthetic, comparison.reference
    table = tabulate((synthetic.words + reference.words).with_openings(), LENGTHS)
    chosen: list[StockPhrase] = []
    taken: list[Integers] = []
    for phrase_id in _overused(comparison, table):
        held = (table.ids == phrase_id) & (table.rows < len(synthetic))
        rows = table.rows[held]
        if any(np.isin(rows, others).sum() > MAX_ROW_OVERLAP * min(len(rows), len(others)) for others in taken):
            continue
        core = table.phrase(phrase_id)
        if any(set(pairwise(core)) & set(pairwise(each.whole)) for each in chosen):
            continue
        whole, sharing = _grow(table, table.positions[held], len(core))
        if _is_of_another_subject(comparison, whole, rows):
            continue
        text = name(whole, synthetic.corpus, synthetic.indices[rows[sharing]])
        if not text or _quotes_reference(comparison, whole):
            whole, text = core, name(core, synthetic.corpus, synthetic.indices[rows])
        if text:
            chosen.append(StockPhrase(core, whole, None if singles_out(reference.corpus, whole) else text))
            taken.append(rows)
        if len(chosen) == MAX_PHRASES:
            break
    return sorted(chosen, key=lambda phrase: phrase.name is None)


def _overused(comparison: Comparison, table: PhraseTable) -> Iterator[int]:
    """The phrases in significant excess, ordered by count, ratio and length."""
    total, real_total = comparison.synthetic.sampled, comparison.reference.sampled
    rows = len(table.words.counts)
    is_synthetic = np.arange(rows) < len(comparison.synthetic)
    counts, real_counts = table.count(is_synthetic), table.count(~is_synthetic)
    # Favouring a topic also multiplies its phrases, but then the nearest real rows hold them too.
    is_nearest = np.zeros(rows, bool)
    is_nearest[len(comparison.synthetic) + comparison.similarities[comparison.synthetic].argmax(axis=1)] = True
    near_counts, near_total = table.count(is_nearest), int(is_nearest.sum())
    ratios = (counts / total) / ((real_counts + 1) / (real_total + 1))
    candidates = np.flatnonzero(
        (counts >= max(MIN_PHRASE_ROWS, MIN_SHARE * total))
        & (ratios >= MIN_RATIO)
        & (counts / total >= MIN_RATIO_ON_SAME_TOPICS * (near_counts + 1) / (near_total + 1))
        & (counts >= MIN_RATIO_TO_CHANCE * _by_chance(table, is_synthetic))
    )
    weights = (counts * np.log(np.maximum(ratios, 1)) ** 2 * table.lengths)[candidates]
    for phrase_id in candidates[np.argsort(-weights, kind="stable")[:MAX_CANDIDATES]]:
        overall = is_significant(counts[phrase_id], total, real_counts[phrase_id], real_total, tries=len(table))
        if overall and is_significant(counts[phrase_id], total, near_counts[phrase_id], near_total):
            yield phrase_id


def _by_chance(table: PhraseTable, chosen: Mask) -> Floats:
    """Each phrase's expected count under a unigram model of the chosen rows. Garbled text is full of "the of"."""
    hashes = table.words.hashes
    pool = hashes[chosen[table.words.rows]]
    logs = np.append(0, np.cumsum(np.log(np.maximum(occurrences(hashes, pool), 1) / len(pool))))
    starts = np.zeros(len(table), np.int64)
    starts[table.ids] = table.positions
    expected: Floats = len(pool) * np.exp(logs[starts + table.lengths] - logs[starts])
    return expected


def _grow(table: PhraseTable, starts: Integers, length: int) -> tuple[Phrase, Mask]:
    """The longest wording around the phrase at `starts` that most of those rows share, and which of them do."""
    hashes = np.append(table.words.hashes, np.uint64(EDGE))
    sharing, first, last = np.ones(len(starts), bool), 0, length - 1
    for step in (-1, 1):
        while last - first + 1 < MAX_WORDS and (step == 1 or hashes[starts[sharing][0] + first] != EDGE):
            beside = hashes.take(starts + (first if step == -1 else last) + step, mode="clip")
            words, counts = np.unique(beside[sharing], return_counts=True)
            word = words[counts.argmax()]
            if counts.max() < SHARED_BY * len(starts) or (step == 1 and word == EDGE):
                break
            sharing &= beside == word
            first, last = (first - 1, last) if step == -1 else (first, last + 1)
    start = starts[sharing][0]
    return tuple(hashes[start + first : start + last + 1].tolist()), sharing


def _is_of_another_subject(comparison: Comparison, phrase: Phrase, rows: Integers) -> bool:
    """Whether it is just the everyday wording of off-topic rows."""
    affinities = comparison.affinities
    is_far = affinities[comparison.synthetic] < np.quantile(affinities[comparison.reference], FAR_SHARE)
    surplus = is_far.sum() - FAR_SHARE * len(is_far)
    may_be_cause = len(phrase) > max(LENGTHS) and len(rows) >= surplus / CAUSE_ONE_IN
    return bool(is_far[rows].mean() > MAX_FAR_ROWS_SHARE and not may_be_cause)


def _quotes_reference(comparison: Comparison, phrase: Phrase) -> bool:
    """Whether showing it would show a longer stretch of the reference than a key phrase may."""
    length = max(LENGTHS) + 1
    stretches = [phrase[start : start + length] for start in range(phrase[0] == EDGE, len(phrase) - length + 1)]
    return bool(stretches) and bool(rows_holding(comparison.reference.corpus, stretches).any())
