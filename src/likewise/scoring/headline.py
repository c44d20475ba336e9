"""Text SQS with its two parts, and their intervals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from likewise.arrays import Floats
from likewise.result import Score, Scores, grade_of
from likewise.scoring.randomness import row_keys
from likewise.scoring.sample import Sample
from likewise.scoring.semantic import corrected_cosine, replicate_cosine, semantic_score
from likewise.scoring.structure import corrected_distance, replicate_distance, structure_score

SEMANTIC_WEIGHT, STRUCTURE_WEIGHT = 0.7, 0.3


@dataclass(frozen=True)
class Estimate:
    """`points` and each row of `replicates` hold Text SQS, the semantic score and the structure score."""

    points: Floats
    replicates: Floats
    cosine: float
    distances: Floats
    """One for each of `charts.FEATURES`."""

    def to_scores(self) -> Scores:
        lows, highs = interval_around(self.points, self.replicates)
        raw_scores = (self.points[0], self.cosine, self.distances.mean())
        scores = (
            Score(score=point, grade=grade_of(point), interval=(low, high), raw_score=round(raw, 6))
            for point, low, high, raw in zip(*np.round([self.points, lows, highs], 2), raw_scores, strict=True)
        )
        return Scores(**dict(zip(Scores.model_fields, scores, strict=True)))


def combine(cosine: Floats | float, distance: Floats | float) -> Floats:
    """Text SQS, the semantic score and the structure score, along a new last axis."""
    semantic, structure = semantic_score(cosine), structure_score(distance)
    return np.stack([SEMANTIC_WEIGHT * semantic + STRUCTURE_WEIGHT * structure, semantic, structure], axis=-1)


def point_scores(
    reference_embeddings: Floats, reference_structure: Floats, synthetic_embeddings: Floats, synthetic_structure: Floats
) -> tuple[float, float, float]:
    cosine = corrected_cosine(reference_embeddings, synthetic_embeddings)
    text_sqs, semantic, structure = combine(cosine, _distances(reference_structure, synthetic_structure).mean())
    return float(text_sqs), float(semantic), float(structure)


def estimate(reference: Sample, synthetic: Sample) -> Estimate:
    keys = (
        row_keys(reference.corpus.text_hashes[reference.indices], "reference"),
        row_keys(synthetic.corpus.text_hashes[synthetic.indices], "synthetic"),
    )
    cosine = corrected_cosine(reference.embeddings, synthetic.embeddings)
    distances = _distances(reference.structure, synthetic.structure)
    features = zip(reference.structure.T, synthetic.structure.T, strict=True)
    replicates = combine(
        replicate_cosine(reference.embeddings, synthetic.embeddings, *keys),
        np.mean([replicate_distance(first, second, *keys) for first, second in features], axis=0),
    )
    return Estimate(combine(cosine, distances.mean()), replicates, cosine, distances)


def mean_estimate(columns: Sequence[Estimate]) -> Estimate:
    return Estimate(
        points=np.mean([column.points for column in columns], axis=0),
        replicates=np.mean([column.replicates for column in columns], axis=0),
        cosine=float(np.mean([column.cosine for column in columns])),
        distances=np.mean([column.distances for column in columns], axis=0),
    )


def interval_around(points: Floats, replicates: Floats) -> tuple[Floats, Floats]:
    """The middle 95% of the replicates, stretched to hold the points."""
    lows, highs = np.quantile(replicates, [0.025, 0.975], axis=0)
    return np.minimum(lows, points), np.maximum(highs, points)


def _distances(reference: Floats, synthetic: Floats) -> Floats:
    return np.array(list(map(corrected_distance, reference.T, synthetic.T)))
