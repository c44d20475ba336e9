"""What every worker's parent does in the background, so that no single process is needed for recovery."""

import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import structlog
from celery import bootsteps
from celery.worker import state

from likewise.service.backend import Backend
from likewise.service.store import jobs
from likewise.service.store.database import Caller
from likewise.service.store.diagnosis import diagnose
from likewise.service.store.eviction import evict
from likewise.service.store.retention import delete_unused
from likewise.service.store.teams import all_teams
from likewise.service.store.workers import check_in, forget_dead_workers
from likewise.settings import load_settings
from likewise_worker.deliveries import deliver_webhooks

HAND_BACK_SIGNAL = signal.SIGUSR2
SWEEP_SECONDS = 2
TIDY_SECONDS = 600

log = structlog.get_logger(__name__)


class Sweeper(bootsteps.StartStopStep):  # type: ignore[misc]
    requires = ("celery.worker.components:Pool",)

    def __init__(self, worker: Any, **_: object) -> None:
        self._stopped = threading.Event()

    def start(self, worker: Any) -> None:
        backend = Backend.connect(load_settings())
        # A thread each, so that a slow webhook or a large deletion never delays recovery.
        self._repeat(SWEEP_SECONDS, lambda: sweep(backend, worker.hostname, is_idle=not state.reserved_requests))
        self._repeat(SWEEP_SECONDS, lambda: deliver_webhooks(backend))
        self._repeat(TIDY_SECONDS, lambda: tidy(backend))

    def close(self, worker: Any) -> None:
        """Celery's warm shutdown waits for the running job, so the child is asked to hand it back."""
        self._stopped.set()
        for child in worker.pool.info["processes"]:
            with suppress(ProcessLookupError):
                os.kill(child, HAND_BACK_SIGNAL)

    def _repeat(self, seconds: float, chore: Callable[[], None]) -> None:
        def keep_doing() -> None:
            while not self._stopped.is_set():
                try:
                    chore()
                except Exception as error:
                    if reason := diagnose(error):
                        log.warning("postgres_away", reason=reason)
                    else:
                        log.exception("sweep_error")
                self._stopped.wait(seconds)

        threading.Thread(target=keep_doing, daemon=True).start()


def sweep(backend: Backend, worker_name: str, *, is_idle: bool) -> None:
    with backend.database.transaction() as session:
        check_in(session, worker_name)
        expired = jobs.expired_claims(session, backend.lease)
    for claim in expired:
        with suppress(jobs.ClaimLostError), backend.database.transaction() as session:
            jobs.recover(session, claim)
            log.warning("lease_expired", **claim.ids)
    with backend.database.transaction() as session:
        # Wake-ups sent while busy would only pile up.
        needs_waking = is_idle and jobs.has_ready_jobs(session)
    backend.waker.wake(int(needs_waking))


def tidy(backend: Backend) -> None:
    with backend.database.transaction() as session:
        forget_dead_workers(session)
        teams = all_teams(session)
    for team in teams:
        with backend.database.transaction_for(Caller(team.id, "retention")) as session:
            if team.retention_days:
                delete_unused(session, team.retention_days)
            evict(session, backend.settings.max_cache_bytes)
