"""Real corpora of many shapes, and two ways to split one into a reference and a stand-in for synthetic rows."""

import json
from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from benchmarks.public_data import DATA_DIR
from likewise.engine.findings.privacy.folding import folded_words
from likewise.schema.options import Columns

Rows = Sequence[Any]
Split = tuple[list[int], list[int]]

CORPORA = {
    "banking77": "corpora/banking77",
    "instructions": "corpora/instructions",
    "python-functions": "corpora/python-functions",
    "chats": "files/chat-messages",
    "medical-abstracts": "corpora/medical-abstracts",
    "long-news-articles": "corpora/long-news-articles",
    "math-questions": "corpora/math-questions",
    "headlines": "generators/headlines/real",
    **{f"hotel-reviews-{language}": f"pairs/hotel-reviews-{language}/real" for language in ("en", "de", "es", "zh")},
}
TWIN_WORDS = 8


def load_corpus(name: str) -> tuple[Rows, Columns]:
    """Its rows with all their fields, and the columns to score."""
    with (DATA_DIR / f"{CORPORA[name]}.jsonl").open(encoding="utf-8") as lines:
        return list(map(json.loads, lines)), ["instruction", "input", "output"] if name == "instructions" else None


def texts_of(row: Any) -> list[str]:
    if isinstance(row, str):
        return [row]
    if "messages" in row:
        return [turn["content"] for turn in row["messages"] if turn["role"] != "system"]
    return [row[name] for name in ("text", "instruction", "input", "output") if row.get(name)]


def text_of(row: Any) -> str:
    return "\n".join(texts_of(row))


def twin_groups(rows: Rows) -> list[int]:
    """Rows are twins if, fixed turns aside, they are equal or share `TWIN_WORDS` words in a row."""
    firsts: dict[tuple[str, ...], int] = {}
    links = []
    for number, row in enumerate(rows):
        texts = [folded_words(text.casefold()) for text in texts_of(row)]
        runs = [words[start : start + TWIN_WORDS] for words in texts for start in range(len(words) - TWIN_WORDS + 1)]
        whole = [word for words in texts for word in words]
        links += [(number, firsts.setdefault(tuple(run), number)) for run in (whole, *runs)]
    graph = coo_array((np.ones(len(links)), np.transpose(links)), (len(rows), len(rows)))
    return connected_components(graph, directed=False)[1].tolist()


def twin_free_split(groups: Sequence[int], first: int, second: int, rng: Random) -> Split:
    """Each group of twins goes whole to the side that is further from its share."""
    sizes, totals, side_of = Counter(groups), [0, 0], {}
    for group in rng.sample(sorted(sizes), len(sizes)):
        side_of[group] = int(totals[0] / first > totals[1] / second)
        totals[side_of[group]] += sizes[group]
    order = rng.sample(range(len(groups)), len(groups))
    return [n for n in order if not side_of[groups[n]]][:first], [n for n in order if side_of[groups[n]]][:second]


def random_split(rows: int, size: int, rng: Random) -> Split:
    drawn = rng.sample(range(rows), 2 * size)
    return drawn[:size], drawn[size:]
