"""Matched rows side by side, with what they share marked."""

from collections.abc import Callable, Iterator

import numpy as np
from rapidfuzz.distance import LCSseq

from likewise.arrays import Integers, Mask
from likewise.engine.findings.privacy.distinct import Distinct
from likewise.engine.findings.privacy.identifiers import Identifier, find_identifiers
from likewise.engine.findings.privacy.matches import Matches
from likewise.engine.findings.privacy.spans import NGRAM
from likewise.engine.findings.support.excerpts import excerpt
from likewise.engine.findings.support.words import Words, mark_words, words_of
from likewise.engine.text.corpus import Corpus
from likewise.schema.findings import Example, PrivacyKind

Marks = list[tuple[int, int]]
Row = tuple[Corpus, int]


def examples(kind: PrivacyKind, matches: Matches, synthetic: Distinct, reference: Distinct) -> Iterator[Example]:
    """Strongest first."""
    ordered = matches[np.argsort(-matches.bits, kind="stable")]
    for text, source in zip(ordered.texts, ordered.sources, strict=True):
        copy, original = synthetic.row(text), reference.row(source)
        copy_marks, original_marks = _MARKERS[kind](copy, original)
        yield Example(synthetic=excerpt(*copy, copy_marks), reference=excerpt(*original, original_marks))


def _mark_whole(copy: Row, original: Row) -> tuple[Marks, Marks]:
    return [(0, len(_text(copy)))], [(0, len(_text(original)))]


def _mark_kept_words(copy: Row, original: Row) -> tuple[Marks, Marks]:
    blocks = LCSseq.opcodes(_words(copy).hashes.tolist(), _words(original).hashes.tolist()).as_matching_blocks()
    kept = np.array([(block.a + step, block.b + step) for block in blocks for step in range(block.size)])
    return mark_words(_text(copy), kept[:, 0], 1), mark_words(_text(original), kept[:, 1], 1)


def _mark_passage(copy: Row, original: Row) -> tuple[Marks, Marks]:
    """Only the longest, since a long row is cut to the stretch round its first mark."""
    grams, original_grams = (_words(row).ngrams(NGRAM)[0] for row in (copy, original))
    run = _longest_run(np.isin(grams, original_grams))
    original_run = _longest_run(np.isin(original_grams, grams[run]))
    return mark_words(_text(copy), run, NGRAM), mark_words(_text(original), original_run, NGRAM)


def _longest_run(is_shared: Mask) -> Integers:
    shared = np.flatnonzero(is_shared)
    return max(np.split(shared, np.flatnonzero(np.diff(shared) > 1) + 1), key=len)


def _mark_identifiers(copy: Row, original: Row) -> tuple[Marks, Marks]:
    replayed, known = find_identifiers(_text(copy), strictly=False), find_identifiers(_text(original), strictly=True)
    return _spans_among(replayed, known), _spans_among(known, replayed)


def _spans_among(identifiers: list[Identifier], others: list[Identifier]) -> Marks:
    spellings = {spelling for other in others for spelling in other.spellings}
    marks: Marks = []
    for start, end in sorted(each.span for each in identifiers if spellings.intersection(each.spellings)):
        if marks and start < marks[-1][1]:
            marks[-1] = marks[-1][0], max(end, marks[-1][1])
        else:
            marks.append((start, end))
    return marks


def _text(row: Row) -> str:
    return row[0].dataset.texts[row[1]]


def _words(row: Row) -> Words:
    return words_of(row[0], np.array([row[1]]))


_MARKERS: dict[PrivacyKind, Callable[[Row, Row], tuple[Marks, Marks]]] = {
    "copied_rows": _mark_whole,
    "near_copies": _mark_kept_words,
    "copied_spans": _mark_passage,
    "replayed_identifiers": _mark_identifiers,
}
