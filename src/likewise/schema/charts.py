"""The numbers behind a report's charts. They hold no text."""

from typing import Literal, get_args

from likewise.schema.record import Record

Feature = Literal["sentence_count", "words_per_sentence", "characters_per_word"]
FEATURES: tuple[Feature, ...] = get_args(Feature)
MAX_CHARTED_ROWS = 2_000


class Distribution(Record):
    feature: Feature
    distance: float
    """The corrected Jensen-Shannon distance that went into the structure score."""
    reference: list[float]
    synthetic: list[float]


class Projection(Record):
    variance_shares: list[float]
    reference: list[list[float]]
    """One point a row, with a coordinate for each component."""
    synthetic: list[list[float]]


class Charts(Record):
    """For one column. Rows come in random order, so the first few are a fair sample."""

    distributions: list[Distribution]
    projection: Projection
