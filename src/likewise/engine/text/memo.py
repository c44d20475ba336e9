"""Arrays that follow from a dataset's texts alone, and so can be kept from one run to the next."""

from collections.abc import Callable, Sequence
from typing import Any

from numpy.typing import NDArray

Arrays = Sequence[NDArray[Any]]

Memo = Callable[[str, Callable[[], Arrays]], Arrays]
"""Gives the arrays that it has under a name, or else makes them and may keep them."""


def keep_nothing(_name: str, make: Callable[[], Arrays]) -> Arrays:
    return make()


def scoped(memo: Memo, content: str) -> Memo:
    """For arrays that follow from one `content`, named by its digest."""
    return lambda name, make: memo(f"{content} {name}", make)


def remembering() -> Memo:
    """Keeps all that it makes, in memory."""
    kept: dict[str, Arrays] = {}
    return lambda name, make: kept[name] if name in kept else kept.setdefault(name, make())
