"""Running `likewise serve` as a user does, and looking at its processes."""

import os
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil

from likewise.local.part import eventually

PATIENCE = 120


def likewise(*arguments):
    return [sys.executable, "-m", "likewise", *map(str, arguments)]


@contextmanager
def serve_command(folder, *arguments):
    """Yields the process once it says that it is running."""
    command = likewise("serve", "--data-dir", folder, *arguments)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        try:
            said = ""
            while "is running at" not in said:
                line = process.stderr.readline()
                assert line, said
                said += line
            yield process
        finally:
            process.terminate()


def descendants(pid=None):
    return psutil.Process(pid or os.getpid()).children(recursive=True)


def program_of(part):
    (program,) = psutil.Process(part.tether.pid).children()
    return program


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def all_end(processes):
    return eventually(lambda: not any(map(is_alive, processes)), PATIENCE)
