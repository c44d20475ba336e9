"""Rows that hold a generator's leavings: refusals, error replies, placeholders, tokens, scaffolding, stray scripts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from likewise.arrays import Mask
from likewise.engine.findings.sides import Comparison
from likewise.engine.findings.support.debris_signs import CODE, SIGNS, Sign, Sort
from likewise.engine.findings.support.excerpts import excerpt, row_numbers
from likewise.engine.findings.support.outcome import Outcome, clear, raised
from likewise.engine.findings.support.scripts import word_patterns
from likewise.engine.findings.support.significance import is_significant
from likewise.engine.text.corpus import Corpus
from likewise.readers.cells import TURN_BREAK
from likewise.schema.findings import Example, Finding
from likewise.schema.wording import percent

# A sign that real rows show too counts only at this many times their rate, so that few of its rows can be natural.
MIN_RATIO = 10
# Without a sure sign, this bounds the chance that all the rows of one sign fell on the synthetic side by luck. With
# sides of one size it takes three rows.
MAX_CHANCE = 0.2
# Above this share of rows, those that are mostly in another script are a `language_shift`, and not stray.
MAX_FOREIGN_SHARE = 0.03


@dataclass(frozen=True, slots=True)
class Mark:
    index: int
    sign: Sign
    span: tuple[int, int]
    is_sure: bool
    key: tuple[Sign, str]
    """What real rows must show to excuse it. Each token is its own, so that `<think>` does not excuse `</s>`."""


@dataclass(frozen=True)
class Debris:
    marks: dict[int, Mark]
    """The first in each row, by its position in the corpus."""
    natural_share: float
    """Of real rows that show the same signs."""

    def mask(self, corpus: Corpus) -> Mask:
        return np.isin(np.arange(len(corpus)), list(self.marks))


def check_model_debris(comparison: Comparison) -> Outcome:
    synthetic, corpus = comparison.synthetic, comparison.synthetic.corpus
    debris = find_debris(corpus, [side.corpus for side in comparison.sides if side is not synthetic])
    flagged = debris.mask(corpus) & synthetic.kept
    if not flagged.any():
        return clear("model_debris", 0, debris.natural_share)
    counts = Counter(debris.marks[index].sign.sort for index in np.flatnonzero(flagged).tolist())
    sorts = sorted((sort for sort in Sort if counts[sort]), key=lambda sort: -counts[sort])
    listed = ", ".join(f"{sort.noun} ({counts[sort]:,})" for sort in sorts)
    share, total = float(flagged.mean()), counts.total()
    finding = Finding(
        kind="model_debris",
        message=f"{total:,} {'row holds' if total == 1 else 'rows hold'} the generator's debris ({percent(share)}, "
        f"against {percent(debris.natural_share)} of real rows): {listed}.",
        share=share,
        expected_share=debris.natural_share,
        rows=row_numbers(corpus, flagged),
        advice=f"`likewise clean` drops these rows. To prevent them, {'; '.join(sort.remedy for sort in sorts)}.",
    )
    examples = (
        Example(synthetic=excerpt(corpus, index, [debris.marks[index].span]))
        for index in synthetic.among(flagged).tolist()
    )
    return raised(finding, examples, explains={synthetic: flagged})


def find_debris(synthetic: Corpus, real: Sequence[Corpus]) -> Debris:
    scripts = word_patterns(synthetic.dataset.texts, [text for side in real for text in side.dataset.texts])
    signs = [*SIGNS, *(Sign(Sort.SCRIPT, words, words.search, is_sure=False) for words in scripts)]
    ours = _without_foreign_rows(synthetic, list(_marks(synthetic, signs)))
    seen = list(dict.fromkeys(mark.sign for mark in ours))
    our_rows, real_rows = defaultdict[object, set[int]](set), defaultdict[object, set[tuple[int, int]]](set)
    for mark in ours:
        our_rows[mark.key].add(mark.index)
    for number, side in enumerate(real if ours else ()):
        for mark in _marks(side, seen):
            real_rows[mark.key].add((number, mark.index))

    real_total = sum(map(len, real))
    keys = {
        key
        for key, rows in our_rows.items()
        if _is_unnatural(len(rows), len(synthetic), len(real_rows[key]), real_total)
    }
    counted = [mark for mark in ours if mark.key in keys]
    marks = {mark.index: mark for mark in reversed(counted)}
    # A generator's fault recurs. Varied real text has a row each of several unrelated signs.
    most_of_one_sign = max((len(our_rows[key]) for key in keys), default=0)
    chance = (len(synthetic) / (len(synthetic) + real_total)) ** most_of_one_sign
    if chance > MAX_CHANCE and not any(mark.is_sure for mark in counted):
        return Debris({}, 0)
    return Debris(marks, len({row for key in keys for row in real_rows[key]}) / real_total)


def _is_unnatural(count: int, total: int, real_count: int, real_total: int) -> bool:
    return not real_count or (
        count / total >= MIN_RATIO * real_count / real_total and is_significant(count, total, real_count, real_total)
    )


def _marks(corpus: Corpus, signs: Sequence[Sign]) -> Iterator[Mark]:
    """Each turn of a chat is a text of its own."""
    dataset = corpus.dataset
    texts, places = dataset.texts, None
    if dataset.turn_lengths:
        texts, places = [], []
        for index in range(len(corpus)):
            start = 0
            for turn in dataset.turns(index):
                texts.append(turn)
                places.append((index, start))
                start += len(turn) + len(TURN_BREAK)
    for sign in signs:
        quick = sign.cue or sign.pattern.match
        for number in np.flatnonzero(np.fromiter(map(bool, map(quick, texts)), bool, len(texts))).tolist():
            found = sign.pattern.search(texts[number])
            if found and not (sign.is_fine_in_code and _is_code(sign, texts[number], found)):
                index, start = places[number] if places else (number, 0)
                key = sign, found[0] if sign.sort is Sort.TOKEN else ""
                span = start + found.start(), start + found.end()
                yield Mark(index, sign, span, sign.is_sure or found.lastgroup == "sure", key)


def _is_code(sign: Sign, text: str, found: re.Match[str]) -> bool:
    """A token at either end of a text is debris even there."""
    is_at_an_end = found.start() == 0 or found.end() == len(text)
    return not (sign.sort is Sort.TOKEN and is_at_an_end) and bool(CODE.search(text))


def _without_foreign_rows(corpus: Corpus, marks: list[Mark]) -> list[Mark]:
    """Where many rows are mostly in a script, it is their language, and none of its words is stray."""

    def is_foreign(mark: Mark) -> bool:
        text = corpus.dataset.texts[mark.index]
        # In bytes, since a Chinese character says as much as several Latin letters.
        inside, letters = mark.sign.pattern.findall(text), filter(str.isalpha, text)
        return 2 * len("".join(inside).encode()) > len("".join(letters).encode())

    foreign = Counter(mark.sign for mark in marks if mark.sign.sort is Sort.SCRIPT and is_foreign(mark))
    return [mark for mark in marks if foreign[mark.sign] <= max(1, MAX_FOREIGN_SHARE * len(corpus))]
