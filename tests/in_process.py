import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import uvicorn


@contextmanager
def serving(app):
    """Serves the app from a thread of this process, which is quicker than starting another, and gives its URL."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as thread:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.submit(server.run, [listener])
        try:
            yield url
        finally:
            server.should_exit = True
