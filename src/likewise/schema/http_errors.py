"""Which HTTP status stands for which error. The API reads the table one way and the client the other."""

from likewise import errors

ERRORS: dict[int, type[errors.InputError]] = {
    401: errors.AuthenticationError,
    403: errors.RoleError,
    404: errors.NotFoundError,
    409: errors.ConflictError,
    413: errors.LimitError,
    429: errors.QuotaError,
}


def status_of(error: errors.InputError) -> int:
    return next((status for status, kind in ERRORS.items() if isinstance(error, kind)), 422)


def error_for(status: int, detail: str) -> errors.LikewiseError:
    return ERRORS.get(status, errors.InputError if 400 <= status < 500 else errors.ServiceError)(detail)
