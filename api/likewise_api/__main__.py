"""Serves on the listening socket whose descriptor `likewise api` passes."""

import socket
import sys
from contextlib import suppress

import uvicorn

from likewise.service.logs import configure_logging
from likewise.settings import load_settings
from likewise_api.app import create_app

if __name__ == "__main__":
    configure_logging()
    config = uvicorn.Config(
        create_app(load_settings()),
        log_config=None,
        access_log=False,
        server_header=False,
        # Clients that are waiting on a result ask again, so they need not hold up a restart.
        timeout_graceful_shutdown=3,
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[1]))])
