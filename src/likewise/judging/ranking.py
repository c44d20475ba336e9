"""Runs in order, with ties where they are too close to tell apart."""

from collections.abc import Sequence

from likewise.arrays import Floats
from likewise.judging.differences import judge
from likewise.schema.responses import Evaluation, Standing


def rank(runs: Sequence[tuple[Evaluation, float, Floats]], first_place: int) -> list[Standing]:
    """Takes runs with their Text SQS and its replicates, best first. A run ties with the first of its group."""
    groups: list[list[tuple[Evaluation, float, Floats]]] = []
    for run in runs:
        _, score, replicates = run
        if groups and judge(score - groups[-1][0][1], replicates - groups[-1][0][2]).outcome == "too_close":
            groups[-1].append(run)
        else:
            groups.append([run])
    standings: list[Standing] = []
    for group in groups:
        place = first_place + len(standings)
        standings += [Standing(rank=place, tied=len(group) > 1, evaluation=evaluation) for evaluation, _, _ in group]
    return standings
