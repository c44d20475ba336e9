"""The service as separate real processes, each of which can be killed, frozen and started again."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from uuid import uuid4

import httpx
import psutil

from likewise.client.client import Client
from likewise.local.part import free_port
from likewise.local.servers import Servers, private_servers
from likewise.schema.requests import Role, TokenRequest
from likewise.service.store.database import Database
from likewise.service.store.schema import migrate
from likewise.service.store.teams import ensure_team
from likewise.service.store.tokens import create_token_as_operator
from likewise.settings import Settings


class Cluster:
    def __init__(self, folder: Path, servers: Servers, database: Database, settings: dict[str, object]) -> None:
        self.folder, self.servers, self.database = folder, servers, database
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        settings = {"database_url": servers.database_url, "broker_url": servers.broker_url} | settings
        self.env = os.environ | {f"LIKEWISE_{name.upper()}": str(value) for name, value in settings.items()}
        self.processes: list[psutil.Popen] = []

    def start_api(self) -> psutil.Popen:
        self.api = self.launch("api", "--port", str(self.port))
        wait_until(lambda: self.readiness() is not None)
        return self.api

    def launch(self, *command: str, prefix: tuple[str, ...] = (), **env: str) -> psutil.Popen:
        with (self.folder / f"{command[0]}.log").open("ab") as log:
            arguments = [*prefix, sys.executable, "-m", "likewise", *command]
            self.processes.append(psutil.Popen(arguments, env=self.env | env, stdout=log, stderr=subprocess.STDOUT))
        return self.processes[-1]

    def readiness(self) -> dict[str, object] | None:
        try:
            return dict(httpx.get(f"{self.url}/readyz", timeout=30, trust_env=False).json())
        except httpx.TransportError:
            return None

    def token(self, team: str, role: Role = "admin") -> str:
        with self.database.transaction() as session:
            ensure_team(session, team)
        return create_token_as_operator(self.database, team, TokenRequest(name=role, role=role)).secret

    def client(self, team: str | None = None, role: Role = "admin") -> Client:
        """For a new team, unless one is named."""
        return Client(self.url, self.token(team or uuid4().hex, role))

    def log(self, part: str) -> str:
        return (self.folder / f"{part}.log").read_text(encoding="utf-8")

    def close(self) -> None:
        for process in self.processes:
            kill_tree(process)


@contextmanager
def running_cluster(folder: Path, workers: int = 1, **settings: object) -> Iterator[Cluster]:
    # Never the servers that the environment names: these get killed, and filled with test rows.
    with private_servers(folder, Settings(database_url=None, broker_url=None)) as servers:
        migrate(servers.database_url)
        with (
            closing(Database(servers.database_url)) as database,
            closing(Cluster(folder, servers, database, settings)) as cluster,
        ):
            for _ in range(workers):
                cluster.launch("worker")
            cluster.start_api()
            yield cluster


def family(process: psutil.Process) -> list[psutil.Process]:
    try:
        return [process, *process.children(recursive=True)]
    except psutil.NoSuchProcess:
        return []


def signal_tree(process: psutil.Process, number: int) -> None:
    for member in family(process):
        with suppress(psutil.NoSuchProcess):
            member.send_signal(number)


def kill_tree(process: psutil.Popen) -> None:
    signal_tree(process, 9)
    process.wait()


def wait_until(condition: Callable[[], object], seconds: float = 300) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"not so after {seconds} s")
        time.sleep(0.05)
