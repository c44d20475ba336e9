"""Looks at a file in a process of its own, since no reader can bound what a library allocates for a crafted file."""

import io
import os
import resource
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any

from likewise.errors import InputError
from likewise.readers.sources import File

MAX_BYTES = 256 * 2**20
MAX_CPU_SECONDS = 20
# Arrow's own allocator and each thread of OpenBLAS reserve far more than they use.
FRUGAL = {"ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1"}
READ_BYTES = 2**16


def run_apart[Answer](function: Callable[..., Answer], file: File, *arguments: object) -> Answer | None:
    """None if it needs more memory or time than it is allowed. Only the bytes that it reads are fetched."""
    ours, theirs = Pipe()
    command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({theirs.fileno()})"]
    with ours, subprocess.Popen(command, pass_fds=[theirs.fileno()], env=os.environ | FRUGAL) as child:
        theirs.close()
        try:
            ours.send((function, file.name, file.stream.seek(0, os.SEEK_END), arguments))
            while isinstance(message := ours.recv(), slice):
                file.stream.seek(message.start)
                ours.send_bytes(file.stream.read(message.stop - message.start))
        except EOFError, ConnectionError:
            return None
        finally:
            child.kill()
    if isinstance(message, InputError):
        raise message
    answer: Answer | None = message
    return answer


class ParentsFile(io.RawIOBase):
    def __init__(self, parent: Connection, size: int) -> None:
        self.parent, self.size, self.position = parent, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.position = max(0, offset + (0, self.position, self.size)[whence])
        return self.position

    def readinto(self, buffer: Any) -> int:
        if self.position >= self.size:
            return 0
        self.parent.send(slice(self.position, self.position + min(len(buffer), 16 * READ_BYTES)))
        count = self.parent.recv_bytes_into(buffer)
        self.position += count
        return count


def serve(handle: int) -> None:
    parent = Connection(handle)
    function, name, size, arguments = parent.recv()
    for limit, most in (resource.RLIMIT_DATA, MAX_BYTES), (resource.RLIMIT_CPU, MAX_CPU_SECONDS):
        # macOS refuses a limit below what it has already mapped.
        with suppress(ValueError):
            resource.setrlimit(limit, (most, most))
    try:
        parent.send(function(File(name, io.BufferedReader(ParentsFile(parent, size), READ_BYTES)), *arguments))
    except InputError as error:
        parent.send(None if isinstance(error.__cause__, MemoryError) else error)
