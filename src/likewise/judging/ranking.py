"""Runs in order, with ties where they are too close to tell apart."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import NamedTuple

import numpy as np

from likewise.judging.differences import Sampled, judge
from likewise.schema.analysis import Analysis
from likewise.schema.figures import FIGURE_NAMES, RankedBy, best_predictor
from likewise.schema.ranking import RankedRun, Ranking


class Contender[Run](NamedTuple):
    run: Run
    fails: bool
    lacks_figure: bool
    """It then follows those that have the figure, and `measured` is its Text SQS."""
    measured: Sampled


class Place[Run](NamedTuple):
    contender: Contender[Run]
    rank: int
    tied: bool


def place[Run](contenders: Iterable[Contender[Run]]) -> list[Place[Run]]:
    """Best first, and failing runs last. A run ties with the first of the group above it, so ties do not chain."""
    ordered = sorted(contenders, key=lambda each: (each.fails, each.lacks_figure, -each.measured.score))
    groups: list[list[Contender[Run]]] = []
    for _, (first, *rest) in groupby(ordered, key=lambda each: (each.fails, each.lacks_figure)):
        groups.append([first])
        for contender in rest:
            if judge(groups[-1][0].measured, contender.measured).outcome == "too_close":
                groups[-1].append(contender)
            else:
                groups.append([contender])
    places: list[Place[Run]] = []
    for group in groups:
        places += [Place(contender, len(places) + 1, len(group) > 1) for contender in group]
    return places


def rank_results(results: Mapping[str, Analysis], by: RankedBy | None = None) -> Ranking:
    """The results must share their reference and their options."""
    by = by or best_predictor(next(iter(results.values())))
    contenders = (
        Contender(name, result.verdict == "fail", False, _sampled(result, by)) for name, result in results.items()
    )
    runs = [
        RankedRun.of(contender.run, rank, tied, results[contender.run]) for contender, rank, tied in place(contenders)
    ]
    return Ranking(ranked_by=by, runs=runs)


def _sampled(result: Analysis, by: RankedBy) -> Sampled:
    if by in FIGURE_NAMES:
        figure = getattr(result, by)
        return Sampled.from_noise(figure.score, figure.noise)
    return Sampled(result.synthetic_data_quality_score.score, np.array(result.replicates)[:, 0])
