import os
import socket

from likewise_worker.app import app

if __name__ == "__main__":
    name = f"likewise-{os.getpid()}@{socket.gethostname()}"
    app.worker_main(
        ["--quiet", "worker", "--hostname", name, "--without-gossip", "--without-mingle", "--without-heartbeat"]
    )
