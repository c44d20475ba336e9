"""How long work says where it stands. A callback may raise to stop that work."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Stage = Literal["queued", "reading", "counting", "embedding", "scoring", "checking", "done"]

OnProgress = Callable[[float], None]
"""Takes the share of one step that is done."""

OnStage = Callable[[Stage, float], None]
"""Takes the present stage and the share of the whole evaluation that is done."""


def ignore_progress(*_: object) -> None:
    pass


# Where each stage starts and ends within one column's work. Embedding takes most of the time.
SPANS: dict[Stage, tuple[float, float]] = {
    "counting": (0.0, 0.1),
    "embedding": (0.1, 0.88),
    "scoring": (0.88, 0.9),
    "checking": (0.9, 1.0),
}


@dataclass(frozen=True)
class Tracker:
    """Turns the progress of one step, in one of several columns, into that of the whole evaluation."""

    on_stage: OnStage
    column: int = 0
    column_count: int = 1

    def step(self, stage: Stage, index: int = 0, count: int = 1) -> OnProgress:
        start, end = SPANS[stage]

        def report(share: float) -> None:
            within_column = start + (end - start) * (index + share) / count
            self.on_stage(stage, (self.column + within_column) / self.column_count)

        report(0)
        return report
