"""Likewise tells how well synthetic text matches real text, what is wrong with it, and whether it leaks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from likewise.errors import EvaluationError, InputError, LikewiseError, ModelError, ServiceError
from likewise.installation import require_full_package

if TYPE_CHECKING:
    from likewise.client.client import Client
    from likewise.engine.evaluate import evaluate
    from likewise.engine.gaps import gaps
    from likewise.engine.rank import rank
    from likewise.engine.sifting import clean, select
    from likewise.judging.gate import gate
    from likewise.schema.analysis import Analysis
    from likewise.schema.result import Result

__version__ = "0.1.0"

__all__ = [
    "Analysis",
    "Client",
    "EvaluationError",
    "InputError",
    "LikewiseError",
    "ModelError",
    "Result",
    "ServiceError",
    "clean",
    "evaluate",
    "gaps",
    "gate",
    "rank",
    "select",
]

# Loaded on first use, so that the API and quick commands do not pay for the scoring libraries.
_HOMES = {
    "Analysis": "schema.analysis",
    "Client": "client.client",
    "Result": "schema.result",
    "clean": "engine.sifting",
    "evaluate": "engine.evaluate",
    "gaps": "engine.gaps",
    "gate": "judging.gate",
    "rank": "engine.rank",
    "select": "engine.sifting",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'likewise' has no attribute {name!r}")
    if _HOMES[name].startswith(("engine.", "judging.")):
        require_full_package(f"likewise.{name}")
    return getattr(import_module(f"likewise.{_HOMES[name]}"), name)
