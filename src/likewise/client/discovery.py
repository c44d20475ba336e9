"""How other commands find the `likewise serve` that is running on their data folder."""

import fcntl
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import IO

from likewise.client.files import open_private, try_lock, write_private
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
            return None if try_lock(file, fcntl.LOCK_SH) else LocalService(**json.load(file))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except PermissionError as error:
        raise InputError(
            f"The data folder {settings.data_dir} belongs to another user; set LIKEWISE_URL and LIKEWISE_TOKEN."
        ) from error


def announce(service: LocalService, data_dir: Path) -> IO[str]:
    """The service can be found for as long as some process keeps the returned file open."""
    write_private(data_dir / ANNOUNCEMENT, json.dumps(asdict(service)))
    file = open_private(data_dir / ANNOUNCEMENT, "r+")
    fcntl.flock(file, fcntl.LOCK_EX)
    return file
