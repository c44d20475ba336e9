"""Every error that Likewise raises on purpose. Each message is a sentence that can be shown to the user."""


class LikewiseError(Exception):
    pass


class InputError(LikewiseError):
    """The data or the options are at fault, so trying again unchanged cannot help."""


class LimitError(InputError):
    """The input is past a stated limit."""


class NotFoundError(InputError):
    """The caller's team has nothing with that id or name."""


class ConflictError(InputError):
    """The request does not fit the present state of what it names."""


class AuthenticationError(InputError):
    """The token is missing, unknown, expired or revoked."""


class RoleError(InputError):
    """The token's role is too low."""


class ModelError(LikewiseError):
    """The embedding model could not be fetched or loaded."""


class ServiceError(LikewiseError):
    """The service, or a server that it needs, failed or could not be reached."""


class EvaluationError(LikewiseError):
    """An evaluation ended without a result."""
