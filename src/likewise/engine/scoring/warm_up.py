"""Imports the statistics libraries before they are needed."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module


def import_libraries() -> None:
    import_module("likewise.engine.scoring.libraries")


@contextmanager
def importing_libraries() -> Iterator[None]:
    """Runs the import beside embedding, which releases the GIL. If it fails, the first use tries again and raises.

    Enter this once the files are read and the model is loaded. Both may import the same packages, and two threads that
    enter one package by different modules can see it half initialised.
    """
    with ThreadPoolExecutor(1) as pool:
        pool.submit(import_libraries)
        yield
