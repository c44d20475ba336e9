"""Why Postgres refused, and the remedy, for the operator."""

from collections.abc import Iterator
from contextlib import contextmanager

from psycopg import errors
from sqlalchemy import exc

from likewise.errors import ServiceError
from likewise.service.store.database import OUTAGES

# libpq gives a failure to connect no code, so it is known by its words: Postgres's, or PgBouncer's.
CONNECTION_REMEDIES = {
    "authentication failed": "mend the user or the password in LIKEWISE_DATABASE_URL",
    "no password supplied": "add the password to LIKEWISE_DATABASE_URL",
    "pg_hba.conf": "allow this host, user and database in the server's pg_hba.conf",
    "permission denied for database": "grant the user CONNECT on the database",
    "not permitted to log in": "give the role LOGIN",
    "does not exist": "create it, or mend its name in LIKEWISE_DATABASE_URL",
    "no such database": "add it to PgBouncer, or mend its name in LIKEWISE_DATABASE_URL",
    "unsupported startup parameter": "take `options` out of LIKEWISE_DATABASE_URL, and use ALTER ROLE ... SET",
    "too many": "raise the server's or the role's limit on connections, or put PgBouncer in front",
    "connection slots": "raise the server's max_connections, or put PgBouncer in front",
}
# Only these errors' messages are quoted, since they name objects and never a row.
REMEDIES: dict[type[errors.Error], str] = {
    errors.InsufficientPrivilege: "grant the user USAGE and CREATE on Likewise's schema, and all rights on its tables",
    errors.InvalidSchemaName: "create the schema that the search_path names, and grant the user USAGE and CREATE on it",
    errors.DuplicateTable: "another app has that name, so give Likewise a schema or a database of its own",
    errors.UndefinedTable: "run `likewise migrate`, or if that was done, grant the user USAGE on Likewise's schema",
    errors.UndefinedColumn: "run `likewise migrate`",
    errors.ReadOnlySqlTransaction: "point LIKEWISE_DATABASE_URL at the primary server, with a user who may write",
    errors.DiskFull: "its disk is full, so free some space or enlarge it",
}


def diagnose(error: BaseException) -> str | None:
    """None for an error that does not come from the server's state or setup."""
    cause = error.orig if isinstance(error, exc.DBAPIError) else None
    if isinstance(cause, errors.Error) and (remedy := REMEDIES.get(type(cause))):
        return f"Postgres refused ({cause.diag.message_primary}); {remedy}."
    if isinstance(error, exc.TimeoutError):
        return "Every connection to Postgres is busy; check its load."
    if not isinstance(error, OUTAGES):
        return None
    if isinstance(cause, errors.Error) and cause.sqlstate:
        return f"Postgres broke off ({type(cause).__name__}); try again, or see its log."
    # Each address that was tried has a line, and the first holds the last attempt.
    reason = " ".join(str(cause).partition("\n")[0].rpartition(" failed: ")[2].split()).removeprefix("FATAL: ")
    for words, remedy in CONNECTION_REMEDIES.items():
        if words in reason:
            return f"Postgres refused the connection ({reason}); {remedy}."
    return f"Postgres cannot be reached ({reason}); check LIKEWISE_DATABASE_URL, and that it is running."


@contextmanager
def diagnosed() -> Iterator[None]:
    try:
        yield
    except exc.SQLAlchemyError as error:
        if reason := diagnose(error):
            raise ServiceError(reason) from error
        raise
