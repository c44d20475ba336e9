import os
import socket
import warnings

from celery.exceptions import SecurityWarning

from likewise_worker.app import app

if __name__ == "__main__":
    # Celery's warning about root is not JSON, and concerns pickled messages, which are never accepted.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    name = f"likewise-{os.getpid()}@{socket.gethostname()}"
    app.worker_main(
        ["--quiet", "worker", "--hostname", name, "--without-gossip", "--without-mingle", "--without-heartbeat"]
    )
