"""What a set of rows is about, apart from its manner."""

from collections.abc import Callable, Sequence

import numpy as np

from likewise.arrays import Floats, Integers, Mask
from likewise.engine.findings.sides import Rows
from likewise.engine.findings.support.classifier import ranks
from likewise.engine.findings.support.phrases import MIN_PHRASE_ROWS, PhraseTable, name, singles_out, tabulate
from likewise.engine.findings.support.significance import is_significant
from likewise.engine.text.corpus import Corpus

MAX_TOPICS, MAX_CANDIDATES = 6, 40

# The thresholds here were set on the corpora of `benchmarks/findings.py`.
# A topic's name is this many times as common on its own side as on the other,
MIN_RATIO = 3
# and this many times as concentrated in the chosen rows as chance would make it.
MIN_LIFT = 2
MIN_NEWLY_NAMED_ROWS = 3
MIN_COHERENCE = 0.08
# Manner is suspected when under this share of the flagged rows are still flagged once it is taken out.
MIN_SHARE_WITHOUT_MANNER = 0.5
MANNER_NOTE = "The sides differ here, but in manner (tone, length or polish): no subject's words set them apart."
MIN_NAME_BYTES = 3
"""One Chinese character may name a topic; "we" does not."""


def without_length(embeddings: Floats, word_counts: Integers) -> Floats:
    """The residuals of a cubic regression on the rank of length. Otherwise short rows would look like a topic."""
    lengths = np.vander(2 * ranks(word_counts.astype(np.float64)) - 1, 4).astype(np.float32)
    residuals: Floats = embeddings - lengths @ (np.linalg.pinv(lengths) @ embeddings)
    return residuals


def apart_in_subject(side: Rows, flagged: Mask, other: Rows, flag: Callable[[Floats, Floats], Mask]) -> Mask:
    """Those of the `flagged` rows that differ from the `other` side in subject, and not just in manner.

    Manner moves all of a side's rows one way, so centring each side takes it out, and `flag` is tried again on what is
    left. A large topic moves the mean too, so where centring clears most rows, those with a topic's words are kept.
    """
    topics = topic_vectors(side, other)
    ours, theirs = map(centred, np.split(topics, [len(side)]))
    still_flagged = flag(ours, theirs) & flagged
    if still_flagged.sum() >= MIN_SHARE_WITHOUT_MANNER * flagged.sum():
        return flagged
    table, weights = _weigh_phrases(side, flagged, other)
    is_ours = np.arange(len(side) + len(other)) < len(side)
    counts, other_counts = table.count(is_ours), table.count(~is_ours)
    is_confirmed = table.count(np.pad(still_flagged, (0, len(other)))) >= MIN_SHARE_WITHOUT_MANNER * counts
    telling = [
        phrase
        for phrase in np.flatnonzero(weights)
        if is_confirmed[phrase]
        or is_significant(counts[phrase], len(side), other_counts[phrase], len(other), tries=len(table))
    ]
    return flagged & np.isin(np.arange(len(side)), table.rows[np.isin(table.ids, telling)])


def topic_vectors(first: Rows, second: Rows) -> Floats:
    """The rows of both sides, with the effect of length taken out."""
    embeddings = np.vstack([first.embeddings, second.embeddings])
    return without_length(embeddings, np.append(first.words.counts, second.words.counts))


def centred(vectors: Floats) -> Floats:
    return directions(vectors - vectors.mean(axis=0))


def directions(vectors: Floats) -> Floats:
    """Unit vectors, but one of which next to nothing is left stays short."""
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-3))


def _weigh_phrases(side: Rows, chosen: Mask, other: Rows) -> tuple[PhraseTable, Floats]:
    """How well each phrase names a topic of the `chosen` rows that the `other` side seldom has. 0 if it does not."""
    table = tabulate(side.words + other.words, (1, 2))
    is_ours = np.arange(len(side) + len(other)) < len(side)
    ours, inside = table.count(is_ours), table.count(np.pad(chosen, (0, len(other))))
    ratios = (ours / len(side)) / ((table.count(~is_ours) + 1) / (len(other) + 1))
    typical = inside / np.maximum(ours, 1) >= min(MIN_LIFT * chosen.mean(), (1 + chosen.mean()) / 2)
    weights = np.where((ours >= MIN_PHRASE_ROWS) & (ratios >= MIN_RATIO) & typical, np.log(np.maximum(ratios, 1)), 0)
    residuals = without_length(side.embeddings, side.words.counts)
    for phrase_id in np.flatnonzero(weights):
        holders = table.rows[(table.ids == phrase_id) & is_ours[table.rows]]
        weights[phrase_id] *= _coherence(residuals[holders]) * table.lengths[phrase_id]
    return table, weights


def name_topics(side: Rows, chosen: Mask, other: Rows, reference: Corpus) -> list[str]:
    """Phrases that mark the `chosen` sampled rows of `side` and that the `other` side seldom has."""
    table, weights = _weigh_phrases(side, chosen, other)
    unnamed = np.pad(chosen, (0, len(other)))
    names: list[str] = []
    for _ in range(MAX_CANDIDATES):
        counts = table.count(unnamed)
        scores = np.where(counts >= MIN_NEWLY_NAMED_ROWS, counts * weights, 0)
        if len(names) == MAX_TOPICS or not scores.any():
            break
        best = int(scores.argmax())
        weights[best] = 0
        rows = table.rows[(table.ids == best) & (table.rows < len(side))]
        text = name(table.phrase(best), side.corpus, side.indices[rows])
        if text and len(text.encode()) >= MIN_NAME_BYTES and not singles_out(reference, table.phrase(best)):
            names.append(text)
            unnamed[rows] = False
    return names


def mention(topics: Sequence[str]) -> str:
    """A sentence to append to a message."""
    return f" They mention {quote(topics)}." if topics else ""


def quote(names: Sequence[str]) -> str:
    return ", ".join(f"“{each}”" for each in names)


def _coherence(residuals: Floats) -> float:
    """Roughly the mean cosine between the centred rows. It is about 0 for rows that only share a word like "got"."""
    squares = float(np.square(residuals).sum())
    coherence = float(np.square(residuals.sum(axis=0)).sum() - squares) / max((len(residuals) - 1) * squares, 1e-9)
    return coherence if coherence >= MIN_COHERENCE else 0
