"""How long work says where it stands. A callback may raise to stop that work."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

Stage = Literal["queued", "reading", "counting", "embedding", "scoring", "checking", "done"]

OnProgress = Callable[[float], None]
"""Takes the share of one step that is done."""

OnStage = Callable[[Stage, float], None]
"""Takes the present stage and the share of the whole evaluation that is done."""


def ignore_progress(*_: object) -> None:
    pass


# Where each stage starts and ends within an evaluation. Embedding takes most of the time.
SPANS: dict[Stage, tuple[float, float]] = {
    "counting": (0.0, 0.1),
    "embedding": (0.1, 0.88),
    "scoring": (0.88, 0.9),
    "checking": (0.9, 1.0),
}


def portion(on_progress: OnProgress, start: float, end: float) -> OnProgress:
    """For a part of the work that runs from `start` to `end` of it."""
    return lambda share: on_progress(float(start + (end - start) * share))


@dataclass(frozen=True)
class Tracker:
    """Turns the progress of one step into that of the whole evaluation."""

    on_stage: OnStage

    def step(self, stage: Stage, index: int = 0, count: int = 1) -> OnProgress:
        whole_stage = portion(partial(self.on_stage, stage), *SPANS[stage])
        report = portion(whole_stage, index / count, (index + 1) / count)
        report(0)
        return report
