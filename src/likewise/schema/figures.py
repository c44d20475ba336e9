"""Utility and coverage, which stand beside Text SQS, and the figures that runs are listed and ranked by."""

from typing import Literal, NamedTuple, Protocol, get_args

from pydantic import Field

from likewise.schema.record import Record

FigureName = Literal["utility", "coverage"]
FIGURE_NAMES: tuple[FigureName, ...] = get_args(FigureName)
RankedBy = Literal["utility", "coverage", "score"]
RANKED_BY: tuple[RankedBy, ...] = get_args(RankedBy)
"""The best predictor of a trained model's quality first."""


class Figure(Record):
    score: float
    """From 0 to 100."""
    interval: tuple[float, float]
    """The 95% interval."""
    real_score: float
    """What as many real rows get."""
    series: str
    """Two runs against one reference can be compared on this figure when this is equal."""
    noise: list[float] = Field(default=[], exclude=True, repr=False)
    """Replicates of its sampling error, for paired comparisons. They are stored apart from the result."""


class Reading(NamedTuple):
    """Any of the figures that a run can be ranked by."""

    score: float
    interval: tuple[float, float]


class Measured(Protocol):
    @property
    def readings(self) -> dict[RankedBy, Reading]:
        """Those that the run has, in the order of `RANKED_BY`."""


def readings_of(utility: Figure | None, coverage: Figure | None, text_sqs: Reading) -> dict[RankedBy, Reading]:
    figures = zip(RANKED_BY, (utility, coverage, text_sqs), strict=True)
    return {by: Reading(figure.score, figure.interval) for by, figure in figures if figure}


def best_predictor(run: Measured) -> RankedBy:
    return next(iter(run.readings))
