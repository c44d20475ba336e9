"""Postgres and Redis for `likewise serve` and the tests."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from likewise.local.part import Part
from likewise.local.postgres import Postgres
from likewise.local.redis import Redis
from likewise.settings import Settings


@dataclass(frozen=True)
class Servers:
    database_url: str = field(repr=False)
    broker_url: str = field(repr=False)
    # "postgres" and "redis", where they were started here. One that is stopped starts again at the same URL.
    parts: dict[str, Part]


@contextmanager
def private_servers(folder: Path, settings: Settings) -> Iterator[Servers]:
    """Start whichever of the two has no URL in the settings, with its data and its log under `folder`."""
    folder = folder.resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    parts: dict[str, Part] = {}
    with ExitStack() as running:

        def start(server: Postgres | Redis) -> str:
            parts[server.name] = running.enter_context(server)
            return server.url

        database_url = settings.database_url or start(Postgres(folder, settings.cache_dir))
        broker_url = settings.broker_url or start(Redis(folder, settings.cache_dir))
        yield Servers(database_url, broker_url, parts)
