"""Naming what a set of rows is about."""

import numpy as np

from likewise.arrays import Mask
from likewise.findings.comparison import Rows
from likewise.findings.phrases import MIN_PHRASE_ROWS, name, tabulate

MAX_TOPICS, MAX_CANDIDATES = 6, 40
MIN_RATIO = 3


def name_topics(side: Rows, chosen: Mask, other: Rows) -> list[str]:
    """Phrases that mark the `chosen` sampled rows of `side` and that the `other` side seldom has."""
    table = tabulate(side.words + other.words, (1, 2))
    is_ours = np.arange(len(side) + len(other)) < len(side)
    unnamed = np.append(chosen, np.zeros(len(other), bool))
    ours, inside = table.count(is_ours), table.count(unnamed)
    ratios = (ours / len(side)) / ((table.count(~is_ours) + 1) / (len(other) + 1))
    typical = inside / np.maximum(ours, 1) >= min(2 * chosen.mean(), (1 + chosen.mean()) / 2)
    weights = np.where((ours >= MIN_PHRASE_ROWS) & (ratios >= MIN_RATIO) & typical, np.log(np.maximum(ratios, 1)), 0)
    weights *= np.sqrt(table.lengths)
    names: list[str] = []
    for _ in range(MAX_CANDIDATES):
        counts = table.count(unnamed)
        scores = np.where(counts >= 3, counts * weights, 0)
        if len(names) == MAX_TOPICS or not scores.any():
            break
        best = int(scores.argmax())
        weights[best] = 0
        rows = table.rows[(table.ids == best) & is_ours[table.rows]]
        if text := name(table.phrase(best), side.corpus, side.indices[rows]):
            names.append(text)
            unnamed[rows] = False
    return names
