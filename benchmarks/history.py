"""Does the history answer as fast with 100,000 evaluations as with 100? Two services run side by side."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
from sqlalchemy import Table, text
from sqlalchemy.orm import Session

from benchmarks.cluster import kill_tree, running_cluster
from benchmarks.made_up import made_up
from benchmarks.table import print_table
from likewise.client.client import Client
from likewise.service.store.models import Evaluation, Outcome, Statistic

REPEATS = 25
VARIED = {
    "id": "new_id",
    "evaluation_id": "new_id",
    "run": "'run-' || n",
    "model": "'model-' || n % 20",
    "tags": "jsonb_build_object('branch', 'branch-' || n % 10)",
    "series": "'copies'",
    "idempotency_key": "NULL",
    "created_at": "now() - n * interval '1 minute'",
    "score": "40 + 60 * random()",
    "coverage": "40 + 60 * random()",
    "verdict": "(ARRAY['pass', 'review', 'fail'])[1 + n % 3]",
    # No timed request reads a report, and the copies are only ranked, so these are cut short to save disk.
    "report": "''",
    "replicates": "substring(replicates for 768)",
    "noise": "json_build_object('coverage', array_fill(0, ARRAY[64]))",
}


def copy_rows(session: Session, table: Table, key: str, original: object) -> None:
    values = ", ".join(VARIED.get(column.name, column.name) for column in table.columns)
    names = ", ".join(column.name for column in table.columns)
    statement = f"INSERT INTO {table.name} ({names}) SELECT {values} FROM {table.name}, copies WHERE {key} = :original"
    session.execute(text(statement), {"original": original})


@contextmanager
def service_with(count: int) -> Iterator[tuple[httpx.Client, dict[str, str]]]:
    with tempfile.TemporaryDirectory() as folder, running_cluster(Path(folder)) as cluster:
        token = cluster.token("team")
        with Client(cluster.url, token) as client:
            runs = [client.submit(made_up(30, 0), made_up(30, seed), project="p", run="r") for seed in (1, 2)]
            first, second = (client.wait(run).id for run in runs)
            kill_tree(cluster.processes[0])
            with cluster.database.transaction() as session:
                copies = f"SELECT n, gen_random_uuid() AS new_id FROM generate_series(3, {count}) n"
                session.execute(text(f"CREATE TEMPORARY TABLE copies AS {copies}"))
                for model, key in ((Evaluation, "id"), (Statistic, "evaluation_id"), (Outcome, "evaluation_id")):
                    copy_rows(session, model.__table__, key, first)
                session.execute(text("ANALYZE"))
            cursor = client.history_page("p", limit=40).next_cursor
        requests = {
            "History": "evaluations?project=p",
            "History, a later page": f"evaluations?project=p&cursor={cursor}",
            "History, by score": "evaluations?project=p&sort=score",
            "History, one tag": "evaluations?project=p&tag=branch=branch-3",
            "History, an unused tag": "evaluations?project=p&tag=branch=none",
            "History, one model and verdict": "evaluations?project=p&model=model-3&verdict=fail",
            "History, one run": "evaluations?project=p&run=run-77",
            "Trend": "trend?project=p",
            "Comparison": f"comparisons?baseline={first}&candidate={second}",
            "Leaderboard": "leaderboard?project=p&series=copies",
        }
        with httpx.Client(
            base_url=f"{cluster.url}/v1/", headers={"Authorization": f"Bearer {token}"}, trust_env=False
        ) as http:
            yield http, requests


def milliseconds(http: httpx.Client, path: str) -> float:
    started = time.perf_counter()
    http.get(path).raise_for_status()
    return 1000 * (time.perf_counter() - started)


def measure() -> Iterator[list[str]]:
    with service_with(100) as small, service_with(100_000) as large:
        for name in small[1]:
            pairs = [[milliseconds(http, requests[name]) for http, requests in (small, large)] for _ in range(REPEATS)]
            few, many = map(statistics.median, zip(*pairs, strict=True))
            yield [name, f"{few:.0f} ms", f"{many:.0f} ms", f"{many / few:.1f}"]


if __name__ == "__main__":
    print_table(["Request", "100 stored", "100,000 stored", "Ratio"], measure())
