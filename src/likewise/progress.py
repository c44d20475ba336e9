"""How long work says where it stands. A callback may raise to stop that work."""

from collections.abc import Callable
from typing import Literal

Stage = Literal["queued", "reading", "counting", "embedding", "scoring", "checking", "done"]

OnProgress = Callable[[float], None]
"""Takes the share of one step that is done."""

OnStage = Callable[[Stage, float], None]
"""Takes the present stage and the share of the whole evaluation that is done."""


def ignore_progress(*_: object) -> None:
    pass
