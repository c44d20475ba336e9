"""Text SQS with its two parts, and their intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from likewise.arrays import Floats
from likewise.engine.scoring.randomness import row_keys
from likewise.engine.scoring.sample import Sample
from likewise.engine.scoring.semantic import corrected_cosine, semantic_score, simulate_cosine
from likewise.engine.scoring.simulation import AS_ESTIMATED, Simulation, invert
from likewise.engine.scoring.structure import corrected_distance, simulate_distance, structure_score
from likewise.schema.result import Score, Scores, grade_of

# From NVIDIA NeMo Safe Synthesizer, the open successor of Gretel's report.
SEMANTIC_WEIGHT, STRUCTURE_WEIGHT = 0.7, 0.3


@dataclass(frozen=True)
class Estimate:
    """The last axis of `points` and of `simulation` holds Text SQS, the semantic score and the structure score."""

    points: Floats
    simulation: Simulation
    cosine: float
    distances: Floats
    """One for each of `charts.FEATURES`."""
    rows: int
    """Of the smaller side."""

    @property
    def replicates(self) -> Floats:
        return np.asarray(self.simulation.replicates[AS_ESTIMATED])

    @property
    def intervals(self) -> Floats:
        """The low ends, then the high ends."""
        truths, replicates = (np.moveaxis(values, -1, 0) for values in self.simulation)
        return np.transpose(
            list(map(partial(invert, rows=self.rows), self.points, truths[..., 0], replicates, strict=True))
        )

    def to_scores(self) -> Scores:
        lows, highs = self.intervals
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
    text_sqs, semantic, structure = combine(cosine, float(_distances(reference_structure, synthetic_structure).mean()))
    return float(text_sqs), float(semantic), float(structure)


def estimate(reference: Sample, synthetic: Sample) -> Estimate:
    keys = (
        row_keys(reference.corpus.text_hashes[reference.indices], "reference"),
        row_keys(synthetic.corpus.text_hashes[synthetic.indices], "synthetic"),
    )
    cosine = corrected_cosine(reference.embeddings, synthetic.embeddings)
    distances = _distances(reference.structure, synthetic.structure)
    features = zip(reference.structure.T, synthetic.structure.T, strict=True)
    cosines = simulate_cosine(reference.embeddings, synthetic.embeddings, *keys)
    mean_distances = _mean_simulation([simulate_distance(first, second, *keys) for first, second in features])
    simulation = Simulation(*map(combine, cosines, mean_distances, strict=True))
    return Estimate(
        combine(cosine, float(distances.mean())), simulation, cosine, distances, min(len(reference), len(synthetic))
    )


def mean_estimate(columns: Sequence[Estimate]) -> Estimate:
    return Estimate(
        points=np.mean([column.points for column in columns], axis=0),
        simulation=_mean_simulation([column.simulation for column in columns]),
        cosine=float(np.mean([column.cosine for column in columns])),
        distances=np.mean([column.distances for column in columns], axis=0),
        rows=min(column.rows for column in columns),
    )


def _mean_simulation(simulations: Sequence[Simulation]) -> Simulation:
    return Simulation(*(np.mean(values, axis=0) for values in zip(*simulations, strict=True)))


def _distances(reference: Floats, synthetic: Floats) -> Floats:
    return np.array(list(map(corrected_distance, reference.T, synthetic.T, strict=True)))
