"""What `select` did."""

from likewise.schema.cleaned import Cleaned
from likewise.schema.record import Record


class Gain(Record):
    """Text SQS against real rows that the choice did not use."""

    selected_score: float
    random_score: float
    """Of as many fit rows, drawn at random."""
    real_rows: int


class Selected(Record):
    rows_asked: int
    rows: list[int]
    """Their numbers in the synthetic file. Fewer than were asked for, if no more are fit."""
    cleaned: Cleaned
    """What was left out first. The rows that it keeps are the fit ones."""
    gain: Gain | None
    """None if there are too few rows to score."""

    def rows_left_out(self) -> set[int]:
        return set(range(1, self.cleaned.rows_read + 1)).difference(self.rows)

    @property
    def is_short(self) -> bool:
        return len(self.rows) < self.rows_asked

    def describe(self) -> list[str]:
        if self.is_short:
            return [f"Only {len(self.rows):,} rows are fit, and {self.rows_asked:,} were asked for; generate more."]
        if self.gain is None:
            is_all = len(self.rows) == self.cleaned.rows_kept
            return ["Those are all the fit rows." if is_all else "There are too few rows to measure the gain."]
        selected, random = self.gain.selected_score, self.gain.random_score
        return [
            f"Text SQS is {selected:.1f}, against {random:.1f} for as many fit rows at random "
            f"({selected - random:+.1f}), on {self.gain.real_rows:,} reference rows that the choice did not use."
        ]
