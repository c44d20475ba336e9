"""Starts again any part that dies."""

import logging
import os
import shutil
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from likewise.errors import LikewiseError
from likewise.local.part import Part

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.2
LONGEST_PAUSE_SECONDS = 30
LOG_BYTES = 20 * 1024**2


@contextmanager
def supervised(parts: Sequence[Part]) -> Iterator[None]:
    stopping = threading.Event()
    threads = [threading.Thread(target=_keep_running, args=(part, stopping), daemon=True) for part in parts]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        for thread in threads:
            thread.join()


def _keep_running(part: Part, stopping: threading.Event) -> None:
    """A part that keeps dying is given longer and longer pauses, but is never given up."""
    pause, started = POLL_SECONDS, time.monotonic()
    while not stopping.wait(POLL_SECONDS):
        try:
            if part.is_running():
                _rotate_log(part)
                continue
            logger.warning(
                "%s stopped, and is being started again: %s (see %s).", part.name, part.last_words(), part.log
            )
            was_steady = time.monotonic() - started > LONGEST_PAUSE_SECONDS
            pause = POLL_SECONDS if was_steady else min(2 * pause, LONGEST_PAUSE_SECONDS)
            if not stopping.wait(pause):
                started = time.monotonic()
                part.start()
        except (LikewiseError, OSError) as error:
            logger.warning("%s is still down: %s", part.name, error)
            stopping.wait(LONGEST_PAUSE_SECONDS)


def _rotate_log(part: Part) -> None:
    if part.log.exists() and part.log.stat().st_size > LOG_BYTES:
        # Copied and emptied rather than renamed, because the part keeps it open.
        shutil.copy(part.log, part.log.with_suffix(".log.1"))
        os.truncate(part.log, 0)
