"""A child process of the service: started, waited for and stopped, with its output in a log file."""

import contextlib
import json
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from likewise.errors import ServiceError
from likewise.local import tether
from likewise.local.files import open_private

LOOPBACK = "127.0.0.1"
START_SECONDS = 300


class Part:
    """A subclass says what to launch, and how to tell that it is ready."""

    stop_signal = signal.SIGTERM
    grace_seconds = 10

    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.log = folder / "logs" / f"{name}.log"
        self.log.parent.mkdir(mode=0o700, exist_ok=True)
        self.tether: subprocess.Popen[bytes] | None = None
        self._log_start = 0

    def __enter__(self) -> Self:
        try:
            self.start()
            self.wait_until(self.is_ready)
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        raise NotImplementedError

    def is_ready(self) -> bool:
        return True

    def is_running(self) -> bool:
        return self.tether is not None and self.tether.poll() is None

    def launch(
        self, command: Sequence[str | Path], env: Mapping[str, str], pass_fds: Sequence[int] = (), **options: Any
    ) -> subprocess.Popen[bytes]:
        """Run the command under a tether, with `options` for its `Popen`. Secrets belong in `env`, which is private."""
        self.stop()
        order = {"args": command, "stop_signal": self.stop_signal, "grace_seconds": self.grace_seconds}
        order |= {"pass_fds": pass_fds, **options}
        with open_private(self.log, "a") as log:
            self._log_start = log.tell()
            self.tether = subprocess.Popen(
                [sys.executable, "-I", "-S", tether.__file__, json.dumps(order, default=str)],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env=env,
                pass_fds=pass_fds,
                # Ctrl-C must reach the parent alone, which stops the parts in order.
                start_new_session=True,
            )
        return self.tether

    def wait_until(self, is_ready: Callable[[], bool]) -> None:
        if not eventually(lambda: not self.is_running() or is_ready(), START_SECONDS):
            raise ServiceError(f"{self.name} was not ready after {START_SECONDS} seconds (see {self.log}).")
        if not self.is_running():
            raise self.start_failure()

    def ask_to_stop(self) -> None:
        if self.tether and self.tether.stdin and not self.tether.stdin.closed:
            with self.tether.stdin as pipe, contextlib.suppress(BrokenPipeError):
                pipe.write(b"\n")

    def stop(self) -> None:
        self.ask_to_stop()
        if self.tether:
            self.tether.wait()

    def start_failure(self) -> ServiceError:
        return ServiceError(f"{self.name} could not start: {self.last_words()} (see {self.log}).")

    def last_words(self) -> str:
        with self.log.open("rb") as log:
            was_rotated = self.log.stat().st_size < self._log_start
            log.seek(0 if was_rotated else self._log_start)
            lines = log.read().decode(errors="replace").strip().splitlines() or ["it wrote nothing"]
        # Postgres follows the reason with routine lines.
        fatal = [line for line in lines[-4:] if "FATAL:" in line or ": error:" in line]
        return (fatal or lines)[-1].strip(" .")


def eventually(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as probe:
        return int(probe.getsockname()[1])
