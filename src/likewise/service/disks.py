"""Keeping room on the database's disk, and saying which disk is full."""

import errno
import shutil
from pathlib import Path

from psycopg.errors import DiskFull

from likewise.errors import DiskFullError

LOG_BYTES = 256 * 1024**2
"""The limit of the private Postgres's write-ahead log. Postgres panics when it cannot write to it."""
RESERVED_BYTES = 2 * LOG_BYTES
"""A burst of writes can take the log past its limit."""

DATABASE_FULL = (
    "The database's disk is full; delete datasets that are no longer needed, or have its operator free space."
)
TEMPORARY_FULL = "The disk of the service's temporary folder is full; its operator must free space, or set TMPDIR."


def has_room(database_disk: Path | None, incoming_bytes: int = 0) -> bool:
    return database_disk is None or shutil.disk_usage(database_disk).free - incoming_bytes >= RESERVED_BYTES


def require_room(database_disk: Path | None, incoming_bytes: int = 0) -> None:
    if not has_room(database_disk, incoming_bytes):
        raise DiskFullError(
            f"The database's disk is too full for this, since {RESERVED_BYTES // 1024**2} MB must stay free; free some"
            " space on it. Reading and deleting still work."
        )


def require_room_to_delete(database_disk: Path | None, size: int) -> None:
    """Deleting logs each page that it touches. Room for that is lacking only if something else has filled the disk."""
    if database_disk and shutil.disk_usage(database_disk).free < min(size, LOG_BYTES):
        raise DiskFullError("The database's disk is too full to log this deletion; free some space on it first.")


def describe_full_disk(error: BaseException | None) -> str | None:
    """Follows the causes, since SQLAlchemy and FastAPI's parser wrap what they catch."""
    while error is not None:
        if isinstance(error, DiskFullError):
            return str(error)
        if isinstance(error, DiskFull):
            return DATABASE_FULL
        if isinstance(error, OSError) and (
            error.errno in (errno.ENOSPC, errno.EDQUOT) or "No usable temporary directory" in str(error)
        ):
            return TEMPORARY_FULL
        error = error.__cause__
    return None
