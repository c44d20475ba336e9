"""Runs one command, and ends it and its children when told to, or when the process that asked for it is gone.

Standard input is a pipe from that process: a byte asks for an orderly stop, and the pipe's end means that it died. This
works however it died, on any POSIX system. The file is run as a script, on the standard library alone.
"""

import contextlib
import ctypes
import json
import os
import signal
import subprocess
import sys
import threading
import time
from typing import Any

ORPHAN_GRACE_SECONDS = 1
PR_SET_PDEATHSIG = 1


def run(stop_signal: int, grace_seconds: float, **command: Any) -> int:
    child = subprocess.Popen(**command, stdin=subprocess.DEVNULL, process_group=0, preexec_fn=_die_with_tether)
    # A service manager may signal every process at once; the child gets its own signal, and time to act on it.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=_stop_when_released, args=(child, stop_signal, grace_seconds), daemon=True).start()
    status = child.wait()
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    if status < 0:
        print(f"ended by signal {-status}", file=sys.stderr)
    return abs(status)


def _die_with_tether() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def _stop_when_released(child: subprocess.Popen[bytes], stop_signal: int, grace_seconds: float) -> None:
    asked = os.read(sys.stdin.fileno(), 1)
    child.send_signal(stop_signal)
    time.sleep(grace_seconds if asked else ORPHAN_GRACE_SECONDS)
    child.kill()


if __name__ == "__main__":
    sys.exit(run(**json.loads(sys.argv[1])))
