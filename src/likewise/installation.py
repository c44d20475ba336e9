"""Likewise comes as the full package and as the thin client, which has the same source but few of its dependencies."""

from importlib.util import find_spec

from likewise.errors import MissingPackageError


def is_full_package() -> bool:
    # Only the full package has the worker. Asking for numpy would mistake a data scientist's environment for it.
    return find_spec("likewise_worker") is not None


def require_full_package(what: str) -> None:
    if not is_full_package():
        raise MissingPackageError(
            f"{what} needs the full package, `likewise`, and only `likewise-client` is installed; run "
            "`pip install .` in a clone of Likewise, whose docs/deployment.md says how to leave out CUDA."
        )
