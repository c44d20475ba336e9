"""Long polls. One query at a time serves all that a process has open."""

import asyncio
import contextvars
from uuid import UUID

from fastapi import Request
from fastapi.concurrency import run_in_threadpool

from likewise.service.store import jobs
from likewise.service.store.database import Database

POLL_SECONDS = 0.05


class Watcher:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: dict[asyncio.Future[None], UUID] = {}
        self._polling: asyncio.Task[None] | None = None

    async def wait(self, request: Request, owner_id: UUID, seconds: float) -> None:
        """Until the evaluation or subset ends, or the client leaves. The caller checks that it is its team's."""
        ended = asyncio.get_running_loop().create_future()
        self._waiting[ended] = owner_id
        if self._polling is None or self._polling.done():
            self._polling = asyncio.create_task(self._poll(), context=contextvars.Context())
        left = asyncio.create_task(_departure(request))
        try:
            done, _ = await asyncio.wait([ended, left], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            for outcome in done:
                outcome.result()
        finally:
            self._waiting.pop(ended, None)
            left.cancel()

    async def _poll(self) -> None:
        while asked := dict(self._waiting):
            try:
                unfinished = await run_in_threadpool(self._unfinished, set(asked.values()))
            except Exception:  # noqa: BLE001 - each request then asks for itself, and meets the error there
                unfinished = set()
            for ended, owner_id in asked.items():
                if owner_id not in unfinished:
                    self._waiting.pop(ended, None)
                    ended.set_result(None)
            await asyncio.sleep(POLL_SECONDS)

    def _unfinished(self, owner_ids: set[UUID]) -> set[UUID]:
        with self._database.transaction() as session:
            return jobs.unfinished_among(session, owner_ids)


async def _departure(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
