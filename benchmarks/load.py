"""Fifty clients submit and read for five minutes. Is there any 5xx, and does memory stay level?"""

import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from benchmarks.cluster import Cluster, family, running_cluster
from benchmarks.made_up import made_up
from benchmarks.table import print_table
from likewise.service.store.projects import TREND_RUNS

CLIENTS, TEAMS = 50, 5


def act_as_client(url: str, token: str, number: int, deadline: float) -> Counter[int]:
    rng = random.Random(number)
    statuses: Counter[int] = Counter()
    hooks = {"response": [lambda response: statuses.update([response.status_code])]}
    headers = {"Authorization": f"Bearer {token}"}
    with httpx.Client(base_url=f"{url}/v1/", headers=headers, timeout=60, trust_env=False, event_hooks=hooks) as http:
        while time.monotonic() < deadline:
            upload = http.post("datasets", files={"file": ("rows.txt", "\n".join(made_up(30, rng.randrange(200))))})
            sides = {"reference": {"texts": made_up(30, 0)}, "synthetic": {"dataset": upload.json()["id"]}}
            run = http.post("evaluations", json={"project": "p", "run": "r", **sides}).json()
            while run["status"] in ("queued", "running") and time.monotonic() < deadline:
                http.get(rng.choice(["evaluations?project=p", "trend?project=p", "leaderboard?project=p", "datasets"]))
                run = http.get(f"evaluations/{run['id']}?wait=3").json()
            if run["status"] == "succeeded":
                http.get(f"evaluations/{run['id']}/report")
    return statuses


def fill_histories(cluster: Cluster) -> None:
    """Replies grow with a project's runs until the trend is full, which would pass for a leak."""
    for team in range(TEAMS):
        with cluster.client(f"team-{team}") as client:
            runs = [client.submit(made_up(30, 0), made_up(30, 1), project="p", run="r") for _ in range(TREND_RUNS)]
            client.wait(runs[-1])


def watch_memory(cluster: Cluster, seconds: float) -> Iterator[list[str]]:
    for tenth in range(1, 11):
        time.sleep(seconds / 10)
        sizes = (sum(member.memory_info().rss for member in family(process)) for process in cluster.processes)
        yield [f"{tenth * seconds / 10:.0f} s", *(f"{size / 1e6:.0f} MB" for size in sizes)]


if __name__ == "__main__":
    duration = float(next(iter(sys.argv[1:]), 300))
    with (
        tempfile.TemporaryDirectory() as folder,
        running_cluster(Path(folder), workers=2) as service,
        ThreadPoolExecutor(CLIENTS) as pool,
    ):
        fill_histories(service)
        tokens = [service.token(f"team-{number % TEAMS}") for number in range(CLIENTS)]
        end = time.monotonic() + duration
        clients = [pool.submit(act_as_client, service.url, token, number, end) for number, token in enumerate(tokens)]
        print_table(["After", "Worker 1", "Worker 2", "API"], watch_memory(service, duration))
        print_table(["Status", "Replies"], sorted(sum((client.result() for client in clients), Counter()).items()))
        print_table(
            ["Outcome", "Jobs"],
            [[name, service.log("worker").count(f'"outcome": "{name}"')] for name in ("done", "error")],
        )
