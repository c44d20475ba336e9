"""Finds a server's programs on this machine, or else installs them from conda-forge."""

import fcntl
import logging
import re
import shutil
import stat
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from likewise.errors import ServiceError
from likewise.local.files import open_private

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Server:
    package: str
    programs: tuple[str, ...]
    majors: range
    # Patterns for the folders where package managers keep it off the PATH.
    homes: tuple[str, ...] = ()


def find_programs(server: Server, cache_dir: Path, *, for_another_user: bool = False) -> Path:
    """The folder that holds the server's programs, in one of its major versions."""
    for folder in _machine_folders(server):
        if _suits(folder, server) and (not for_another_user or _open_to_all(folder)):
            return folder
    downloads = cache_dir.resolve() / "servers"
    downloads.mkdir(parents=True, exist_ok=True)
    # Root's cache is closed to other users, and must stay so; the system's cache is not.
    home = platformdirs.site_cache_path("likewise") if for_another_user and not _open_to_all(downloads) else downloads
    return _install(server.package, server.majors[-1], home, downloads) / "bin"


def _machine_folders(server: Server) -> Iterator[Path]:
    if on_path := shutil.which(server.programs[0]):
        yield Path(on_path).resolve().parent
    for pattern in server.homes:
        yield from sorted(Path("/").glob(pattern), reverse=True)


def _suits(folder: Path, server: Server) -> bool:
    if not all(shutil.which(folder / program) for program in server.programs):
        return False
    answer = subprocess.run([folder / server.programs[0], "--version"], capture_output=True, text=True, check=False)
    version = re.search(r"(\d+)\.\d+", answer.stdout)
    return version is not None and int(version[1]) in server.majors


def _open_to_all(folder: Path) -> bool:
    return all(step.stat().st_mode & stat.S_IXOTH for step in (folder, *folder.parents))


def _install(package: str, major: int, home: Path, downloads: Path) -> Path:
    prefix = home / f"{package}-{major}"
    with open_private(downloads / "install.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "complete").exists():
            logger.warning("Installing %s %d from conda-forge into %s, once.", package, major, prefix)
            # A process of its own keeps the installer's threads, memory and umask out of a long-lived one.
            command = [sys.executable, "-P", "-m", "likewise.local.conda", f"{package} {major}.*", prefix, downloads]
            installer = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, umask=0o22)
            if installer.returncode:
                reason = installer.stderr.strip().rpartition("\n")[2].removeprefix("Caused by:").strip()
                raise ServiceError(
                    f"{package} {major} could not be installed from conda-forge ({reason}); install it yourself, "
                    "or set LIKEWISE_DATABASE_URL and LIKEWISE_BROKER_URL to servers of your own."
                )
            (prefix / "complete").touch()
    return prefix
