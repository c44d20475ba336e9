"""Topics as k-means clusters of the reference's embeddings."""

from dataclasses import dataclass

import numpy as np

from likewise.arrays import Floats, Integers
from likewise.engine.embedding.encoder import unit_length
from likewise.engine.scoring.blas import one_blas_thread

ROWS_PER_TOPIC, MAX_TOPICS = 30, 60
MIN_TOPICS = 2
ROUNDS = 20


@dataclass(frozen=True)
class Clusters:
    centre: Floats
    directions: Floats
    """One for each topic, the largest first."""
    real_topics: Integers
    """Of the rows that were clustered, each placed as a new row would be: without its own pull on its cluster."""

    def __len__(self) -> int:
        return len(self.directions)

    def topics_of(self, embeddings: Floats) -> Integers:
        topics: Integers = (embeddings @ self.directions.T - self.centre @ self.directions.T).argmax(axis=1)
        return topics


def cluster(embeddings: Floats, seed: int) -> Clusters | None:
    """None if there are too few different rows."""
    from likewise.engine.scoring.libraries import KMeans

    count = min(len(np.unique(embeddings[:, 0])) // ROWS_PER_TOPIC, MAX_TOPICS)
    if count < MIN_TOPICS:
        return None
    centre = embeddings.mean(axis=0)
    rows = unit_length(embeddings - centre)
    with one_blas_thread():
        members = KMeans(count, max_iter=ROUNDS, random_state=seed).fit_predict(rows)
    sums = (members == np.arange(count)[:, None]).astype(np.float32) @ rows
    directions = unit_length(sums)
    cosines = rows @ directions.T
    cosines[np.arange(len(rows)), members] = np.vecdot(rows, unit_length(sums[members] - rows))
    topics = cosines.argmax(axis=1)
    sizes = np.bincount(topics, minlength=count)
    order = np.argsort(-sizes, kind="stable")
    return Clusters(centre, directions[order[: np.count_nonzero(sizes)]], np.argsort(order)[topics])
