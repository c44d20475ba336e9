"""Pointing at rows: by number, or with their text."""

from collections.abc import Sequence

import numpy as np

from likewise.arrays import Integers, Mask
from likewise.engine.text.corpus import Corpus
from likewise.schema.findings import Excerpt

MAX_EXCERPT_CHARACTERS = 600


def row_numbers(corpus: Corpus, chosen: Mask | Integers) -> list[int]:
    numbers = corpus.dataset.row_numbers
    return sorted({numbers[index] for index in np.arange(len(corpus))[chosen].tolist()})


def excerpt(corpus: Corpus, index: int, marks: Sequence[tuple[int, int]] = ()) -> Excerpt:
    return excerpt_of(corpus.dataset.row_numbers[index], corpus.dataset.texts[index], marks)


def excerpt_of(row: int, text: str, marks: Sequence[tuple[int, int]]) -> Excerpt:
    """A long row is cut to the stretch around its first mark, with an ellipsis where text was left out."""
    lead_in = marks[0][0] - MAX_EXCERPT_CHARACTERS // 4 if marks else 0
    start = max(0, min(lead_in, len(text) - MAX_EXCERPT_CHARACTERS))
    end = min(len(text), start + MAX_EXCERPT_CHARACTERS)
    before, after = "…" * (start > 0), "…" * (end < len(text))
    shift = len(before) - start
    return Excerpt(
        row=row,
        text=before + text[start:end] + after,
        marks=[(first + shift, min(last, end) + shift) for first, last in marks if first < end],
    )
