import sys

import uvicorn

from likewise.logs import configure_logging
from likewise.settings import load_settings
from likewise_api.app import create_app

if __name__ == "__main__":
    host, port = sys.argv[1:]
    configure_logging()
    uvicorn.run(
        create_app(load_settings()),
        host=host,
        port=int(port),
        log_config=None,
        access_log=False,
        server_header=False,
        # Clients that are waiting on a result ask again, so they need not hold up a restart.
        timeout_graceful_shutdown=3,
    )
