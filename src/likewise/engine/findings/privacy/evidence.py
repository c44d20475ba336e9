"""A leak beside its source, with what they share marked."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from likewise.engine.findings.privacy.folding import fold, folded_words
from likewise.engine.findings.privacy.identifiers import Identifier
from likewise.engine.findings.privacy.leaks import Leak
from likewise.engine.findings.privacy.replays import shared_identifiers
from likewise.engine.findings.support.excerpts import MAX_EXCERPT_CHARACTERS, excerpt_of
from likewise.engine.findings.support.templates import Template, template_words
from likewise.engine.findings.support.words import mark_words
from likewise.engine.text.segmentation import split_words
from likewise.schema.findings import Example

Marks = list[tuple[int, int]]

# How many words in a row are marked. A name has two.
MARKED_RUN, MARKED_DETAIL = 3, 2


def example(leak: Leak, template: Template) -> Example:
    text, source = leak.copy.text, leak.source.text
    ours, theirs = _marks(leak, template)
    return Example(
        synthetic=excerpt_of(leak.copy.row, text, ours), reference=excerpt_of(leak.source.row, source, theirs)
    )


def _marks(leak: Leak, template: Template) -> tuple[Marks, Marks]:
    text, source = leak.copy.text, leak.source.text
    if leak.kind == "copied_rows":
        return [(0, len(text))], [(0, len(source))]
    length = MARKED_RUN
    if leak.kind == "replayed_identifiers":
        ours, theirs = shared_identifiers(fold(text), fold(source))
        if ours:
            return _unfolded(text, ours), _unfolded(source, theirs)
        if text == source:
            return [(0, len(text))], [(0, len(source))]
        length = MARKED_DETAIL
    grams, source_grams = _ngrams(text, length, template), _ngrams(source, length, template)
    return _shared(text, grams, source_grams, length), _shared(source, source_grams, grams, length)


def _ngrams(text: str, length: int, template: Template) -> dict[int, str]:
    words = split_words(text)
    shared, plain = template_words(words, template), ["".join(folded_words(word)).casefold() for word in words]
    starts = range(len(words) - length + 1)
    return {n: " ".join(plain[n : n + length]) for n in starts if not shared.issuperset(range(n, n + length))}


def _shared(text: str, grams: dict[int, str], others: dict[int, str], length: int) -> Marks:
    known = set(others.values())
    marks = mark_words(text, np.array([start for start, gram in grams.items() if gram in known], np.int64), length)
    if len(text) <= MAX_EXCERPT_CHARACTERS or not marks:
        return marks
    # A long text is cut to the stretch around its first mark.
    return marks[marks.index(max(marks, key=lambda mark: mark[1] - mark[0])) :]


def _unfolded(text: str, identifiers: Sequence[Identifier]) -> Marks:
    """Spans of the folded text as spans of `text`, joined where they overlap."""
    ends = list(accumulate(len(fold(character)) for character in text))
    marks: Marks = []
    for first, last in sorted(each.span for each in identifiers):
        start, end = bisect_left(ends, first + 1), bisect_left(ends, last) + 1
        if marks and start < marks[-1][1]:
            marks[-1] = marks[-1][0], max(end, marks[-1][1])
        else:
            marks.append((start, end))
    return marks
