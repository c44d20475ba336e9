"""How other commands find the `likewise serve` that is running on their data folder."""

import json
from dataclasses import dataclass, field
from typing import IO

from likewise.errors import InputError
from likewise.settings import Settings

ANNOUNCEMENT = "service.json"


@dataclass(frozen=True)
class LocalService:
    url: str
    token: str = field(repr=False)
    database_url: str = field(repr=False)
    broker_url: str = field(repr=False)


def find_local(settings: Settings) -> LocalService | None:
    try:
        with (settings.data_dir / ANNOUNCEMENT).open(encoding="utf-8") as file:
            # Without its lock the file is left over from an API that has gone, whose port anyone may have taken since.
            return LocalService(**json.load(file)) if _is_locked(file) else None
    except FileNotFoundError, NotADirectoryError:
        return None
    except PermissionError as error:
        raise InputError(
            f"The data folder {settings.data_dir} belongs to another user; set LIKEWISE_URL and LIKEWISE_TOKEN."
        ) from error


def _is_locked(file: IO[str]) -> bool:
    try:
        import fcntl
    except ModuleNotFoundError:  # Windows, where the client runs but `likewise serve` does not
        return False
    try:
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    return False
