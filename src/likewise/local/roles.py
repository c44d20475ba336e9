"""The API and the workers, as child processes."""

import errno
import fcntl
import json
import os
import socket
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

import httpx

from likewise.client.discovery import ANNOUNCEMENT, LocalService
from likewise.errors import InputError, ServiceError
from likewise.local.files import open_private, write_private
from likewise.local.part import LOOPBACK, Part, eventually
from likewise.settings import Settings

# The API of a service that was killed takes up to a second to let its port go.
PORT_SECONDS = 2
SERVERS = ("postgres", "redis")
SERVING = ("up", "full")
SERVERS_SECONDS = 10


class Role(Part):
    def __init__(self, name: str, settings: Settings) -> None:
        super().__init__(name, settings.data_dir)
        self.settings = settings

    def run_likewise(self, *arguments: str, pass_fds: Sequence[int] = ()) -> None:
        values = self.settings.model_dump() | {"url": None, "token": None}
        env = {f"LIKEWISE_{name.upper()}": "" if value is None else str(value) for name, value in values.items()}
        self.launch([sys.executable, "-P", "-m", "likewise", *arguments], os.environ | env, pass_fds)


class Worker(Role):
    def start(self) -> None:
        self.run_likewise("worker")


class Api(Role):
    def __init__(self, settings: Settings, port: int, service: LocalService) -> None:
        super().__init__("api", settings)
        self._port, self._service = port, service

    def start(self) -> None:
        require_free(self._port)
        # The API alone holds both the port and its announcement, so no token is sent to another program on that port.
        with (
            socket.create_server((LOOPBACK, self._port)) as listener,
            announce(self._service, self.settings.data_dir) as announcement,
        ):
            self.run_likewise(
                "api", "--fd", str(listener.fileno()), pass_fds=[listener.fileno(), announcement.fileno()]
            )

    def wait_until_serving(self, workers: Sequence[Worker]) -> None:
        with httpx.Client(base_url=self._service.url, trust_env=False) as client:

            def readiness() -> dict[str, Any]:
                try:
                    return dict(client.get("/readyz").json())
                except httpx.TransportError:
                    return {}

            def trouble() -> str:
                state = readiness()
                return ", ".join(f"{name}: {state.get(name)}" for name in SERVERS if state.get(name) not in SERVING)

            self.wait_until(lambda: bool(readiness()))
            if not eventually(lambda: not trouble(), SERVERS_SECONDS):
                raise ServiceError(
                    f"The API is not ready ({trouble()}); check LIKEWISE_DATABASE_URL and LIKEWISE_BROKER_URL, "
                    "or unset them to use private servers."
                )
            for worker in workers:
                worker.wait_until(
                    lambda: readiness().get("workers", 0) >= len(workers) or not all(map(Part.is_running, workers))
                )


def require_free(port: int) -> None:
    def is_free() -> bool:
        try:
            socket.create_server((LOOPBACK, port)).close()
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                return False
            raise InputError(
                f"Port {port} cannot be used ({os.strerror(error.errno or 0)}); choose another."
            ) from error
        return True

    if not eventually(is_free, PORT_SECONDS):
        raise InputError(f"Port {port} is in use; stop what is listening there, or choose another with --port.")


def announce(service: LocalService, data_dir: Path) -> IO[str]:
    """The service can be found for as long as some process keeps the returned file open."""
    write_private(data_dir / ANNOUNCEMENT, json.dumps(asdict(service)))
    file = open_private(data_dir / ANNOUNCEMENT, "r+")
    fcntl.flock(file, fcntl.LOCK_EX)
    return file
