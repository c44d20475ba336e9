"""The life of `likewise serve`, top to bottom."""

import os
import signal
import stat
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from likewise.client.discovery import ANNOUNCEMENT, LocalService, find_local
from likewise.errors import AuthenticationError, InputError
from likewise.local.files import open_private, try_lock, write_private
from likewise.local.part import LOOPBACK, Part, free_port
from likewise.local.roles import Api, Worker, require_free
from likewise.local.servers import private_servers
from likewise.local.supervisor import supervised
from likewise.schema.requests import TokenRequest
from likewise.service.store.database import Database
from likewise.service.store.schema import migrate
from likewise.service.store.teams import ensure_team
from likewise.service.store.tokens import authenticate, create_token_as_operator
from likewise.settings import Settings


@dataclass(frozen=True)
class RunningService(LocalService):
    parts: dict[str, Part] = field(repr=False)

    def supervise(self) -> None:
        """Wait for SIGINT or SIGTERM. Parts that die are started again whether or not this is called."""
        signalled = threading.Event()
        with ExitStack() as handlers:
            for number in (signal.SIGINT, signal.SIGTERM):
                handlers.callback(signal.signal, number, signal.signal(number, lambda *_: signalled.set()))
            # With a timeout, since the signal may land on another thread, which would not end a plain wait.
            while not signalled.wait(0.2):
                pass


@contextmanager
def running_service(settings: Settings, port: int, workers: int) -> Iterator[RunningService]:
    """Port 0 picks a free one."""
    folder = settings.data_dir.expanduser().resolve()
    settings = settings.model_copy(update={"data_dir": folder})
    with ExitStack() as running:
        running.enter_context(_sole_use_of_folder(settings))
        require_free(port)
        servers = running.enter_context(private_servers(folder, settings))
        urls = {"database_url": servers.database_url, "broker_url": servers.broker_url}
        disk = folder / "postgres" if "postgres" in servers.parts else settings.database_disk
        settings = settings.model_copy(update={**urls, "database_disk": disk})
        migrate(servers.database_url)

        port = port or free_port()
        service = LocalService(f"http://{LOOPBACK}:{port}", _admin_token(folder, servers.database_url), **urls)
        api = Api(settings, port, service)
        pool = [Worker(f"worker-{number + 1}", settings) for number in range(workers)]
        roles = [api, *pool]
        running.callback((folder / ANNOUNCEMENT).unlink, missing_ok=True)
        running.callback(_stop_together, roles)
        for role in roles:
            role.start()
        api.wait_until_serving(pool)

        parts = servers.parts | {role.name: role for role in roles}
        running.enter_context(supervised(list(parts.values())))
        yield RunningService(**vars(service), parts=parts)


@contextmanager
def _sole_use_of_folder(settings: Settings) -> Iterator[None]:
    folder = settings.data_dir
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A folder that holds other things keeps its mode; each thing we put in it is private by itself.
        if folder.stat().st_uid == os.geteuid() and not any(folder.iterdir()):
            folder.chmod(0o700)
        if folder.stat().st_mode & stat.S_IWOTH:
            raise InputError(f"Any user can write to {folder}; choose a new folder inside it with --data-dir.")
        lock = open_private(folder / "serve.lock", "a")
    except OSError as error:
        reason = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"{folder} cannot be the data folder ({reason}); choose another with --data-dir.") from error
    with lock:
        if not try_lock(lock):
            where = f" at {other.url}" if (other := find_local(settings)) else ""
            raise InputError(f"Likewise is already running on {folder}{where}; use it, or choose another --data-dir.")
        yield


def _admin_token(folder: Path, database_url: str) -> str:
    """The saved token, or a new one if that is lost, revoked or from another database."""
    path = folder / "token"
    with closing(Database(database_url)) as database:
        with database.transaction() as session:
            with suppress(FileNotFoundError, AuthenticationError):
                saved = path.read_text(encoding="utf-8", errors="replace").strip()
                authenticate(session, saved)
                return saved
            team = ensure_team(session, "default")
        secret = create_token_as_operator(database, team.name, TokenRequest(name="local admin", role="admin")).secret
    write_private(path, f"{secret}\n")
    return secret


def _stop_together(parts: Sequence[Part]) -> None:
    for part in parts:
        part.ask_to_stop()
    for part in parts:
        part.stop()
