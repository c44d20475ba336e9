"""The API and two workers, each in a network namespace, finish a sharded job while one worker is cut off.

Needs root and iproute2. The API's namespace holds the bridge, Postgres and Redis; none has a route to anywhere else.
"""

import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from sqlalchemy import make_url

import likewise
from benchmarks.cluster import running_cluster, wait_until
from benchmarks.made_up import as_uploaded, made_up
from benchmarks.table import print_table

HUB_ADDRESS = "10.77.0.1"


def ip(command: str) -> None:
    subprocess.run(["ip", *command.split()], check=True)


def build_network(stack: ExitStack, prefix: str) -> None:
    for host in ("hub", "1", "2"):
        ip(f"netns add {prefix}{host}")
        stack.callback(ip, f"netns delete {prefix}{host}")
        ip(f"-n {prefix}{host} link set lo up")
    hub = f"-n {prefix}hub"
    ip(f"{hub} link add hub up type bridge")
    ip(f"{hub} address add {HUB_ADDRESS}/24 dev hub")
    for number in (1, 2):
        ip(f"{hub} link add to{number} up master hub type veth peer name uplink netns {prefix}{number}")
        ip(f"-n {prefix}{number} address add 10.77.0.{10 + number}/24 dev uplink")
        ip(f"-n {prefix}{number} link set uplink up")


def relay(url: str) -> str:
    """The private servers listen on loopback alone, so a relay offers each one on the bridge."""
    port = make_url(url).port or 0
    listener = socket.create_server((HUB_ADDRESS, port))

    def pump(source: socket.socket, sink: socket.socket) -> None:
        with suppress(OSError):
            while data := source.recv(1 << 16):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def accept() -> None:
        while True:
            ends = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
            for direction in (ends, ends[::-1]):
                threading.Thread(target=pump, args=direction, daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    return url.replace("127.0.0.1", HUB_ADDRESS)


def run_in_hub(prefix: str, folder: Path) -> None:
    sides = made_up(1_000, 0), made_up(1_000, 1, words=7)
    with running_cluster(folder, workers=0, shard_characters=12_000) as cluster, cluster.client() as client:
        urls = {
            "LIKEWISE_DATABASE_URL": relay(cluster.servers.database_url),
            "LIKEWISE_BROKER_URL": relay(cluster.servers.broker_url),
        }
        for number in (1, 2):
            own = {"LIKEWISE_DATA_DIR": str(folder / f"worker-{number}"), "OMP_NUM_THREADS": "1"}
            cluster.launch("worker", prefix=("ip", "netns", "exec", f"{prefix}{number}"), **urls, **own)
        evaluation = client.submit(*sides, project="p", run="r", sample_size="all")

        def is_embedding_a_shard() -> bool:
            return any(
                f'"shard": true, "pid": {child.pid}' in cluster.log("worker")
                for child in cluster.processes[-1].children()
            )

        wait_until(is_embedding_a_shard)
        ip("link set to2 down")
        cut_at = time.monotonic()
        result = client.wait(evaluation, timeout=600).result
        seconds = time.monotonic() - cut_at
        expected = likewise.evaluate(*as_uploaded(*sides), sample_size="all")
        same = result.model_dump(exclude={"method"}) == expected.model_dump(exclude={"method"})
        log = cluster.log("worker")
        counts = [log.count('"shard": true'), log.count("lease_expired"), f"{seconds:.0f} s", same]
        print_table(["Shards started", "Redone", "From the cut to the result", "Equal to the library's"], [counts])


if __name__ == "__main__":
    if len(sys.argv) > 1:
        with tempfile.TemporaryDirectory() as scratch:
            run_in_hub(sys.argv[1], Path(scratch))
    else:
        with ExitStack() as cleanup:
            name = f"likewise{os.getpid()}-"
            build_network(cleanup, name)
            subprocess.run(
                ["ip", "netns", "exec", f"{name}hub", sys.executable, "-m", "benchmarks.partition", name], check=True
            )
