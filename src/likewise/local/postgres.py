"""A private Postgres: on loopback, behind a random password that only the folder's owner can read."""

import dataclasses
import os
import pwd
import secrets
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import psycopg

from likewise.errors import InputError, ServiceError
from likewise.local.files import open_private, try_lock, write_private
from likewise.local.part import LOOPBACK, Part, eventually, free_port
from likewise.local.programs import Server, find_programs
from likewise.service.disks import LOG_BYTES

POSTGRES = Server(
    package="postgresql",
    programs=("postgres", "initdb"),
    majors=range(15, 19),
    homes=(
        "usr/lib/postgresql/*/bin",
        "usr/pgsql-*/bin",
        "opt/homebrew/opt/postgresql*/bin",
        "usr/local/opt/postgresql*/bin",
    ),
)
OPTIONS = (
    f"--listen_addresses={LOOPBACK}",
    "--unix_socket_directories=",
    "--max_connections=200",
    # The log must fit in the room that uploads leave free.
    f"--max_wal_size={LOG_BYTES}B",
    # The details of an error quote the statement and the row, which may be confidential.
    "--log_error_verbosity=terse",
    "--log_min_error_statement=panic",
    "--log_checkpoints=off",
)
INITDB_OPTIONS = ("--username=likewise", "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C")
# Debian reserves this id and gives it to no one. With it, other processes of `nobody` cannot look into ours.
UNUSED_GROUP = 65533
PREDECESSOR_SECONDS = 20


class Postgres(Part):
    stop_signal = signal.SIGINT  # Its "fast shutdown", which does not wait for clients to leave.
    grace_seconds = 30

    def __init__(self, folder: Path, cache_dir: Path) -> None:
        super().__init__("postgres", folder)
        self._home = folder / "postgres"
        self._home.mkdir(mode=0o700, exist_ok=True)
        self._cluster = self._home / "data"
        self._user = _unprivileged_user(self._home)
        self._programs = find_programs(self._fitting_server(), cache_dir, for_another_user=self._user is not None)
        password_file = self._home / "password"
        if not self._cluster.exists():
            write_private(password_file, secrets.token_hex(24))
        self._port = free_port()
        self._address = f"likewise:{password_file.read_text().strip()}@{LOOPBACK}:{self._port}"
        self.url = f"postgresql+psycopg://{self._address}/likewise?sslmode=disable"

    def __enter__(self) -> Self:
        with ExitStack() as on_failure:
            on_failure.callback(self.stop)
            super().__enter__()
            with self._connect() as connection:
                if not connection.execute("SELECT 1 FROM pg_database WHERE datname = 'likewise'").fetchone():
                    connection.execute("CREATE DATABASE likewise")
            on_failure.pop_all()
        return self

    def start(self) -> None:
        if not self._cluster.exists():
            self._create_cluster()
        self._launch("postgres", "-D", "{home}/data", f"--port={self._port}", *OPTIONS)

    def is_ready(self) -> bool:
        try:
            self._connect().close()
        except psycopg.OperationalError as error:
            if "password authentication failed" in str(error):
                raise ServiceError(f"{self._home / 'password'} is not this database's password; restore it.") from None
            return False
        return True

    def _connect(self) -> psycopg.Connection:
        url = f"postgresql://{self._address}/postgres?sslmode=disable"
        return psycopg.connect(url, autocommit=True, connect_timeout=5)

    def _fitting_server(self) -> Server:
        """Only the major version that made a cluster can open it."""
        if not self._cluster.exists():
            return POSTGRES
        major = int((self._cluster / "PG_VERSION").read_text())
        return dataclasses.replace(POSTGRES, majors=range(major, major + 1))

    def _create_cluster(self) -> None:
        # Under another name at first, so that an interrupted attempt is never taken for a database.
        draft = self._home / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        if self._launch("initdb", "-D", "{home}/draft", "--pwfile={home}/password", *INITDB_OPTIONS).wait():
            raise self.start_failure()
        draft.rename(self._cluster)

    def _launch(self, program: str, *arguments: str) -> subprocess.Popen[bytes]:
        with ExitStack() as opened:
            # Every Postgres process inherits this lock, so it is free only once the last one has gone.
            lock = opened.enter_context(open_private(self._home / "lock", "a"))
            if not eventually(lambda: try_lock(lock), PREDECESSOR_SECONDS):
                raise ServiceError(f"Another Postgres is still running in {self._home}; stop it first.")
            # Left by a crash, it names a process id that may since have been given to another program.
            (self._cluster / "postmaster.pid").unlink(missing_ok=True)

            home, inherited, account = str(self._home), [lock.fileno()], {}
            if self._user is not None:
                _hand_over(self._home, self._user)
                # An open folder can be reached through /proc without passing the closed ones above it.
                inherited.append(os.open(self._home, os.O_RDONLY))
                opened.callback(os.close, inherited[-1])
                home = f"/proc/self/fd/{inherited[-1]}"
                account = {"user": self._user, "group": UNUSED_GROUP, "extra_groups": []}
            command = [str(self._programs / program), *(argument.format(home=home) for argument in arguments)]
            return self.launch(command, {"LC_ALL": "C", "TZ": "UTC"}, inherited, cwd="/", **account)


def _unprivileged_user(home: Path) -> int | None:
    """Whom root runs Postgres as, since it refuses to be root: the folder's owner, or else `nobody`."""
    if os.geteuid() != 0:
        return None
    if sys.platform != "linux":
        raise InputError("Postgres cannot run as root on this system; run the command without sudo.")
    return home.stat().st_uid or pwd.getpwnam("nobody").pw_uid


def _hand_over(folder: Path, user: int) -> None:
    for path in (folder, *folder.rglob("*")):
        if path.lstat().st_uid != user:
            os.chown(path, user, UNUSED_GROUP, follow_symlinks=False)
