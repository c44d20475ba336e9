"""Keeping a claim alive while its job runs."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import Self

from likewise.schema.progress import Stage
from likewise.service.backend import Backend
from likewise.service.store import jobs
from likewise.service.store.database import OUTAGES, Caller, TeamSession

RENEWAL_SECONDS = 0.5
OUTAGE_PATIENCE_SECONDS = 300

shutting_down = threading.Event()


class ShutdownError(Exception):
    """The worker was told to stop."""


class Lease:
    """A thread renews the lease and publishes the progress. `on_stage` stops the job when it should not go on."""

    def __init__(self, backend: Backend, claim: jobs.Claim) -> None:
        self.backend, self.claim = backend, claim
        self.caller = Caller(claim.team_id, "worker")
        self.stage_seconds: defaultdict[str, float] = defaultdict(float)
        self._position: tuple[Stage, float] = ("reading", 0.0)
        self._reported_at = time.monotonic()
        self._lost, self._released = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._keep_renewing, daemon=True)

    def __enter__(self) -> Self:
        self._renew()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._released.set()
        self._thread.join()

    def on_stage(self, stage: Stage, progress: float) -> None:
        now = time.monotonic()
        self.stage_seconds[self._position[0]] += now - self._reported_at
        self._position, self._reported_at = (stage, progress), now
        if self._lost.is_set():
            raise jobs.ClaimLostError
        if shutting_down.is_set() and stage != "done":
            raise ShutdownError

    def transaction(self) -> AbstractContextManager[TeamSession]:
        return self.backend.database.transaction_for(self.caller)

    def write(self, change: Callable[[TeamSession, jobs.Claim], object]) -> None:
        """Outlasts a Postgres restart. Repeating is safe: had the commit gone through, the fence would stop it."""
        deadline = time.monotonic() + OUTAGE_PATIENCE_SECONDS
        while True:
            try:
                with self.transaction() as session:
                    change(session, self.claim)
                return
            except OUTAGES:
                if time.monotonic() > deadline or shutting_down.wait(1):
                    raise

    def _keep_renewing(self) -> None:
        while not (self._lost.is_set() or self._released.wait(RENEWAL_SECONDS)):
            self._renew()

    def _renew(self) -> None:
        try:
            with suppress(*OUTAGES), self.backend.database.transaction() as session:
                jobs.renew(session, self.claim, self.backend.lease, *self._position)
        except jobs.ClaimLostError:
            self._lost.set()
