"""Celery's part in the queue: a message only says that there may be work in Postgres, so losing one is harmless."""

import ssl
import time
from urllib.parse import urlsplit

import structlog
from celery import Celery
from kombu.exceptions import OperationalError
from redis import RedisError

WAKE_TASK = "likewise.wake"
KEY_PREFIX = "likewise:"
SOCKET_SECONDS = 1
PAUSE_SECONDS = 2

log = structlog.get_logger(__name__)


def broker_settings(url: str, **transport_options: float) -> dict[str, object]:
    return {
        # Celery's plain `broker_url` gives way to a CELERY_BROKER_URL that was meant for some other app.
        "broker_read_url": url,
        "broker_write_url": url,
        # A queue of our own is not enough: Celery apps on one database also share the keys of unacknowledged tasks.
        "broker_transport_options": {"global_keyprefix": KEY_PREFIX, **transport_options},
        # Left alone, kombu accepts any certificate. A URL's `ssl_*` options replace this, and redis-py then verifies.
        "broker_use_ssl": urlsplit(url).scheme == "rediss" and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
    }


class Waker:
    def __init__(self, broker_url: str) -> None:
        self._paused_until = 0.0
        self._app = Celery("likewise", set_as_current=False)
        self._app.conf.update(
            **broker_settings(
                broker_url, socket_timeout=SOCKET_SECONDS, socket_connect_timeout=SOCKET_SECONDS, max_retries=0
            ),
            task_publish_retry=False,
        )

    def wake(self, count: int = 1) -> None:
        if time.monotonic() < self._paused_until:
            return
        try:
            for _ in range(count):
                self._app.send_task(WAKE_TASK, ignore_result=True)
        except (OperationalError, RedisError) as error:
            # Otherwise a frozen Redis would tie up a thread for every submission.
            self._paused_until = time.monotonic() + PAUSE_SECONDS
            log.warning("wake_up_not_sent", reason=str(error))

    def is_reachable(self) -> bool:
        try:
            with self._app.connection_for_write() as connection:
                return bool(connection.default_channel.client.ping())
        except (OperationalError, RedisError) as error:
            log.warning("redis_away", reason=str(error))
            return False

    def close(self) -> None:
        self._app.close()
