"""Keeps numpy's and scipy's linear algebra from competing for the cores."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

# The limit is the whole process's, so overlapping uses would restore each other's value.
_limiting = Lock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Each has its own BLAS, whose idle threads spin, like OpenMP's.

    A small fit that calls both is quicker with no threads at all.

    Import scipy first: the loaded libraries are looked up once.
    """
    with _limiting, _controller().limit(limits=1):
        yield


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()
