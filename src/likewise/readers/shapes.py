"""Well-known kinds of row, whose columns need not be named."""

from collections.abc import Callable, Sequence

from likewise.errors import InputError
from likewise.readers.dataset import Dataset
from likewise.readers.names import fold, listed

OPTIONAL = ("input", "context")
"""Most rows leave these empty, so they are scored only where every side has enough of them."""
PROMPTS = ("prompt", "instruction", "question")


def known_shape(named: Callable[[str], str | None]) -> list[str]:
    """The columns of Alpaca's and Dolly's instructions, or of preference pairs. `named` finds a column by its name."""
    if named("chosen") and named("rejected"):
        wanted = [next(filter(named, PROMPTS), "prompt"), *OPTIONAL, "chosen", "rejected"]
    elif named("instruction") and (answer := next(filter(named, ("output", "response")), None)):
        wanted = ["instruction", *OPTIONAL, answer]
    else:
        return []
    return list(filter(None, map(named, wanted)))


def is_optional(column: str | None) -> bool:
    return fold(column) in OPTIONAL


def in_common(sides: Sequence[Sequence[Dataset]]) -> Sequence[Sequence[Dataset]]:
    """The columns to pair, of those that each side gave unasked."""
    if all(len(side) == 1 for side in sides):
        return sides
    if len({sum(is_optional(each.column) for each in side) for side in sides}) > 1:
        sides = [[each for each in side if not is_optional(each.column)] for side in sides]
    if len({(len(side), fold(side[-1].column) == "rejected") for side in sides}) > 1:
        held = (f"{side[0].name} has {listed(each.column or 'text' for each in side)}" for side in sides)
        raise InputError(
            f"The sides hold different kinds of row: {'; '.join(held)}. Pair them with --column and --synthetic-column."
        )
    return sides
