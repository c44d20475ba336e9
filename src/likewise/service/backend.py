"""What the API and the workers both stand on."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Self

from likewise.service.broker import Waker
from likewise.service.store.database import Database
from likewise.settings import Settings, require


@dataclass(frozen=True)
class Backend:
    settings: Settings
    database: Database
    waker: Waker

    @classmethod
    def connect(cls, settings: Settings) -> Self:
        database = Database(require(settings.database_url, "DATABASE_URL"), settings.database_disk)
        return cls(settings, database, Waker(require(settings.broker_url, "BROKER_URL")))

    @property
    def lease(self) -> timedelta:
        return timedelta(seconds=self.settings.lease_seconds)

    def close(self) -> None:
        self.database.close()
        self.waker.close()
