"""Large embedded pools of real rows, from which samples with a known true score are drawn."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from benchmarks.embedding_cache import cached_embed
from benchmarks.public_data import read_texts
from likewise.arrays import Floats, Integers
from likewise.engine.scoring.headline import Estimate, estimate, point_scores
from likewise.engine.scoring.sample import Sample
from likewise.engine.text.corpus import Corpus, build_corpus
from likewise.readers import read_datasets
from likewise.settings import Settings


@dataclass(frozen=True)
class Pool:
    corpus: Corpus
    embeddings: Floats

    def __len__(self) -> int:
        return len(self.corpus)

    def take(self, rows: Integers) -> Sample:
        return Sample(self.corpus, rows, self.embeddings[rows])

    def draw(self, size: int, rng: np.random.Generator) -> Sample:
        return self.take(rng.choice(len(self), size, replace=False))


def pool_of(texts: list[str]) -> Pool:
    (dataset,) = read_datasets(texts, settings=Settings())
    return Pool(build_corpus(dataset), cached_embed(dataset.texts).whole)


@cache
def shuffled(name: str) -> list[str]:
    texts = read_texts(name)
    return [texts[row] for row in np.random.default_rng(0).permutation(len(texts))]


def mixture(main: list[str], other: list[str], share: float) -> list[str]:
    count = round(share * len(main))
    return main[count:] + other[:count]


def true_scores(reference: Pool, synthetic: Pool) -> Floats:
    first, second = (pool.take(np.arange(len(pool))) for pool in (reference, synthetic))
    return np.array(point_scores(first.embeddings, first.structure, second.embeddings, second.structure))


def score_draw(reference: Pool, synthetic: Pool, size: int, rng: np.random.Generator) -> Estimate:
    if reference is synthetic:
        rows = rng.choice(len(reference), 2 * size, replace=False)
        return estimate(reference.take(rows[:size]), reference.take(rows[size:]))
    return estimate(reference.draw(size, rng), synthetic.draw(size, rng))
