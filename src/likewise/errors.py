"""Every error that Likewise raises on purpose. Each message is a sentence that can be shown to the user."""

from collections.abc import Iterable, Mapping
from typing import Any


class LikewiseError(Exception):
    pass


class InputError(LikewiseError):
    """The data or the options are at fault, so trying again unchanged cannot help."""


class LimitError(InputError):
    """The input is past a stated limit."""


class QuotaError(InputError):
    """The team has used up its share of the service."""


class NotFoundError(InputError):
    """The caller's team has nothing with that id or name."""


class ConflictError(InputError):
    """The request does not fit the present state of what it names."""


class AuthenticationError(InputError):
    """The token is missing, unknown, expired or revoked."""


class RoleError(InputError):
    """The token's role is too low."""


class MissingPackageError(InputError, ImportError):
    """The thin client was asked for something that only the full package can do."""


class ModelError(LikewiseError):
    """The embedding model could not be fetched, loaded or run."""


class GpuError(ModelError):
    """The GPU ran out of memory, or broke down, after the model was loaded."""


class ServiceError(LikewiseError):
    """The service, or a server that it needs, failed or could not be reached."""


class DiskFullError(ServiceError):
    """The database's disk has too little room left."""


class EvaluationError(LikewiseError):
    """An evaluation ended without a result."""


class WaitTimeoutError(LikewiseError, TimeoutError):
    """An evaluation has not ended in the time given. It carries on."""


def describe_invalid(problems: Iterable[Mapping[str, Any]]) -> str:
    """One sentence for pydantic's first complaint. It leaves the value out, which may be confidential."""
    problem = next(iter(problems))
    if problem["type"] == "json_invalid":
        return f"The request is not valid JSON at character {problem['loc'][-1]}; mend it there."
    if problem["loc"] == ("body",) and problem["type"] != "value_error":
        return "The request must be a JSON object, sent with the header `Content-Type: application/json`."
    field = ".".join(str(part) for part in problem["loc"] if part not in ("body", "query", "path", "header"))
    reason = str(problem["msg"]).removeprefix("Value error, ")
    return f"{field or 'The request'} is not valid: {reason[:1].lower()}{reason[1:]}."
