"""Gretel's procedure: 80 rows a side, with no correction for the sample's size."""

from collections.abc import Sequence

import numpy as np

from likewise.arrays import Floats
from likewise.engine.scoring.headline import combine
from likewise.engine.scoring.semantic import plain_cosine
from likewise.engine.scoring.structure import plain_distance
from likewise.schema.result import ClassicScores

# Gretel's default sample size.
CLASSIC_ROWS = 80


def classic_scores(
    reference_embeddings: Floats, reference_structure: Floats, synthetic_embeddings: Floats, synthetic_structure: Floats
) -> ClassicScores:
    """Takes each side's rows in sample order, embedded from their first window."""
    rows = min(CLASSIC_ROWS, len(reference_structure), len(synthetic_structure))
    cosine = plain_cosine(reference_embeddings[:rows], synthetic_embeddings[:rows])
    distances = list(map(plain_distance, reference_structure[:rows].T, synthetic_structure[:rows].T, strict=True))
    return _rounded_down(combine(cosine, float(np.mean(distances))), rows)


def mean_classic_scores(columns: Sequence[ClassicScores]) -> ClassicScores:
    scores = [[c.synthetic_data_quality_score, c.semantic_similarity, c.structure_similarity] for c in columns]
    return _rounded_down(np.mean(scores, axis=0), min(column.rows for column in columns))


def _rounded_down(scores: Floats, rows: int) -> ClassicScores:
    # Rounding error must not turn 100 into 99.
    text_sqs, semantic, structure = map(int, np.round(scores, 4))
    return ClassicScores(
        synthetic_data_quality_score=text_sqs, semantic_similarity=semantic, structure_similarity=structure, rows=rows
    )
