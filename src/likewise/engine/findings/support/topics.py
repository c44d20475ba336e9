"""Naming what a set of rows is about."""

from collections.abc import Sequence

import numpy as np

from likewise.arrays import Floats, Integers, Mask
from likewise.engine.findings.sides import Rows
from likewise.engine.findings.support.classifier import ranks
from likewise.engine.findings.support.phrases import MIN_PHRASE_ROWS, name, singles_out, tabulate
from likewise.engine.text.corpus import Corpus

MAX_TOPICS, MAX_CANDIDATES = 6, 40

# The thresholds here were set on the corpora of `benchmarks/findings.py`.
# A topic's name is this many times as common on its own side as on the other,
MIN_RATIO = 3
# and this many times as concentrated in the chosen rows as chance would make it.
MIN_LIFT = 2
MIN_NEWLY_NAMED_ROWS = 3
MIN_COHERENCE = 0.08
# A message mentions length when one median word count is over this many times the other.
NOTABLE_LENGTH_RATIO = 2
MIN_NAME_BYTES = 3
"""One Chinese character may name a topic; "we" does not."""


def without_length(embeddings: Floats, word_counts: Integers) -> Floats:
    """The residuals of a cubic regression on the rank of length. Otherwise short rows would look like a topic."""
    lengths = np.vander(2 * ranks(word_counts.astype(np.float64)) - 1, 4).astype(np.float32)
    residuals: Floats = embeddings - lengths @ (np.linalg.pinv(lengths) @ embeddings)
    return residuals


def name_topics(side: Rows, chosen: Mask, other: Rows, reference: Corpus) -> list[str]:
    """Phrases that mark the `chosen` sampled rows of `side` and that the `other` side seldom has."""
    table = tabulate(side.words + other.words, (1, 2))
    is_ours = np.arange(len(side) + len(other)) < len(side)
    unnamed = np.append(chosen, np.zeros(len(other), bool))
    ours, inside = table.count(is_ours), table.count(unnamed)
    ratios = (ours / len(side)) / ((table.count(~is_ours) + 1) / (len(other) + 1))
    typical = inside / np.maximum(ours, 1) >= min(MIN_LIFT * chosen.mean(), (1 + chosen.mean()) / 2)
    weights = np.where((ours >= MIN_PHRASE_ROWS) & (ratios >= MIN_RATIO) & typical, np.log(np.maximum(ratios, 1)), 0)
    centred = without_length(side.embeddings, side.words.counts)
    for phrase_id in np.flatnonzero(weights):
        holders = table.rows[(table.ids == phrase_id) & is_ours[table.rows]]
        weights[phrase_id] *= _coherence(centred[holders]) * table.lengths[phrase_id]
    names: list[str] = []
    for _ in range(MAX_CANDIDATES):
        counts = table.count(unnamed)
        scores = np.where(counts >= MIN_NEWLY_NAMED_ROWS, counts * weights, 0)
        if len(names) == MAX_TOPICS or not scores.any():
            break
        best = int(scores.argmax())
        weights[best] = 0
        rows = table.rows[(table.ids == best) & is_ours[table.rows]]
        text = name(table.phrase(best), side.corpus, side.indices[rows])
        if text and len(text.encode()) >= MIN_NAME_BYTES and not singles_out(reference, table.phrase(best)):
            names.append(text)
            unnamed[rows] = False
    return names


def describe(side: Rows, chosen: Mask, other: Rows, topics: Sequence[str]) -> str:
    """Sentences to append to a message. Length alone can set rows apart in the embedding, so it is pointed out."""
    text = f" They mention {quote(topics)}." if topics else ""
    ours = np.median(side.corpus.word_counts[side.indices[chosen]])
    theirs = np.median(other.corpus.word_counts[other.indices])
    if max(ours, theirs) > NOTABLE_LENGTH_RATIO * min(ours, theirs):
        size = "short" if ours < theirs else "long"
        text += f" Most are {size}: their median word count is {ours:,.0f}, against {theirs:,.0f} on the other side."
    return text


def quote(names: Sequence[str]) -> str:
    return ", ".join(f"“{each}”" for each in names)


def _coherence(centred: Floats) -> float:
    """Roughly the mean cosine between the centred rows. It is about 0 for rows that only share a word like "got"."""
    squares = float(np.square(centred).sum())
    coherence = float(np.square(centred.sum(axis=0)).sum() - squares) / max((len(centred) - 1) * squares, 1e-9)
    return coherence if coherence >= MIN_COHERENCE else 0
