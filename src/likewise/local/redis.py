"""A private Redis: on loopback, behind a random password. It saves nothing, since the jobs are rows in Postgres."""

import os
import secrets
from pathlib import Path

import redis

from likewise.local.files import write_private
from likewise.local.part import LOOPBACK, Part, free_port
from likewise.local.programs import Server, find_programs

REDIS = Server(package="redis-server", programs=("redis-server",), majors=range(6, 9))


class Redis(Part):
    def __init__(self, folder: Path, cache_dir: Path) -> None:
        super().__init__("redis", folder)
        self._program = find_programs(REDIS, cache_dir) / "redis-server"
        self._home = folder / "redis"
        self._home.mkdir(mode=0o700, exist_ok=True)
        port, password = free_port(), secrets.token_hex(24)
        write_private(self._home / "redis.conf", f'bind {LOOPBACK}\nport {port}\nrequirepass {password}\nsave ""\n')
        self.url = f"redis://:{password}@{LOOPBACK}:{port}/0"

    def start(self) -> None:
        self.launch([self._program, "./redis.conf"], {**os.environ, "LC_ALL": "C"}, cwd=self._home)

    def is_ready(self) -> bool:
        try:
            with redis.Redis.from_url(self.url, socket_timeout=5) as client:
                return bool(client.ping())
        except redis.ConnectionError, redis.TimeoutError:
            return False
