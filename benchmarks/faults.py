"""Breaks each part of a running service in turn, and checks that every accepted job ends once, and rightly."""

import itertools
import json
import random
import signal
import socket
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from uuid import UUID

import httpx
import psutil
from sqlalchemy import select, text

import likewise
from benchmarks.cluster import Cluster, family, kill_tree, running_cluster, signal_tree, wait_until
from benchmarks.made_up import made_up
from benchmarks.table import print_table
from likewise.errors import ConflictError
from likewise.service.store.jobs import MAX_FAILURES
from likewise.service.store.models import Job
from likewise.settings import Settings

SHARD_CHARACTERS = 1_500
PAIR_ROWS = (15, 20, 25, 30, 60, 70)
"""The last two pairs are large enough to be sharded."""

# Postgres itself counts the endings, so that the check does not rest on the code under test.
RECORD_ENDINGS = """
CREATE TABLE endings (evaluation_id uuid);
CREATE FUNCTION record_ending() RETURNS trigger LANGUAGE plpgsql AS
    'BEGIN INSERT INTO endings VALUES (NEW.id); RETURN NEW; END';
CREATE TRIGGER record_ending AFTER UPDATE OF finished_at ON evaluations FOR EACH ROW EXECUTE FUNCTION record_ending();
"""


@dataclass
class Trial:
    cluster: Cluster
    lease_seconds: float
    rng: random.Random
    workers: list[psutil.Popen] = field(default_factory=list)
    pairs: dict[UUID, tuple[int, int]] = field(default_factory=dict)
    """The size and the seed of each accepted job's rows."""
    may_end: dict[UUID, str] = field(default_factory=dict)
    """Jobs that may be cancelled or must fail, with words from the reason."""
    problems: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.token = self.cluster.token("faults")
        self.client = likewise.Client(self.cluster.url, self.token)
        self.client.team()
        self.numbers = itertools.count()

    def submit(self, rows: int, seed: int = 0) -> UUID:
        # Any of these sizes takes every row. They differ so that no job is answered with an earlier one's result.
        size = 2_000 + next(self.numbers)
        evaluation = self.client.submit(*pair(rows, seed), project="faults", run=f"{rows}-{seed}", sample_size=size).id
        self.pairs[evaluation] = rows, seed
        return evaluation

    def start_worker(self, **env: str) -> None:
        self.workers.append(self.cluster.launch("worker", OMP_NUM_THREADS="1", **env))

    def events(self, name: str) -> list[dict[str, str]]:
        lines = self.cluster.log("worker").rpartition("\n")[0].splitlines()
        return [json.loads(line) for line in lines if f'"event": "{name}"' in line]

    def catch_running(self, evaluation: UUID | None = None, attempt: int = 1) -> tuple[UUID, psutil.Process]:
        """Submits a job that needs fresh embeddings, and gives the process that has just started it."""
        evaluation = evaluation or self.submit(35, self.rng.randrange(1, 10**6))

        def starts() -> list[dict[str, str]]:
            return [event for event in self.events("job_started") if event["evaluation_id"] == str(evaluation)]

        wait_until(lambda: len(starts()) >= attempt)
        return evaluation, psutil.Process(int(starts()[attempt - 1]["pid"]))

    def worker_of(self, child: psutil.Process) -> psutil.Popen:
        return next(worker for worker in self.workers if worker.pid == child.ppid())

    def wait_for_end(self, evaluation: UUID) -> None:
        wait_until(lambda: self.client.get(evaluation, wait=5).has_ended, 900)

    def server(self, name: str) -> list[psutil.Process]:
        tether = self.cluster.servers.parts[name].tether
        assert tether is not None
        return family(psutil.Process(tether.pid))

    @contextmanager
    def killed(self, name: str) -> Iterator[None]:
        part = self.cluster.servers.parts[name]
        signal_tree(self.server(name)[1], signal.SIGKILL)
        part.stop()
        yield
        part.start()
        part.wait_until(part.is_ready)

    def expect(self, condition: object, problem: str) -> None:
        if not condition:
            self.problems.append(problem)


def pair(rows: int, seed: int) -> tuple[list[str], list[str]]:
    return made_up(rows, 2 * seed), made_up(rows, 2 * seed + 1, words=7)


def kill_child(trial: Trial) -> None:
    evaluation, child = trial.catch_running()
    child.kill()
    trial.wait_for_end(evaluation)


def kill_worker(trial: Trial) -> None:
    evaluation, child = trial.catch_running()
    kill_tree(trial.worker_of(child))
    trial.start_worker()
    trial.wait_for_end(evaluation)


def terminate_worker(trial: Trial) -> None:
    evaluation, child = trial.catch_running()
    worker = trial.worker_of(child)
    worker.terminate()
    trial.expect(worker.wait(60) == 0, "a worker did not stop cleanly on SIGTERM")
    trial.start_worker()
    trial.wait_for_end(evaluation)
    expired = {event["evaluation_id"] for event in trial.events("lease_expired")}
    trial.expect(str(evaluation) not in expired, "a worker neither finished its job nor handed it back on SIGTERM")


def freeze_worker(trial: Trial) -> None:
    evaluation, child = trial.catch_running()
    worker = trial.worker_of(child)
    signal_tree(worker, signal.SIGSTOP)
    trial.wait_for_end(evaluation)
    signal_tree(worker, signal.SIGCONT)


def submit_without_redis(trial: Trial) -> UUID:
    started = time.monotonic()
    evaluation = trial.submit(PAIR_ROWS[0])
    print(f"  accepted without Redis in {time.monotonic() - started:.2f} s", flush=True)
    trial.expect((trial.cluster.readiness() or {}).get("redis") == "down", "/readyz did not name Redis")
    return evaluation


def kill_redis(trial: Trial) -> None:
    """It keeps nothing on disk, so it comes back empty."""
    with trial.killed("redis"):
        evaluation = submit_without_redis(trial)
        time.sleep(trial.lease_seconds / 3)
    trial.wait_for_end(evaluation)


def freeze_redis(trial: Trial) -> None:
    redis = trial.server("redis")[1]
    redis.suspend()
    evaluation = submit_without_redis(trial)
    time.sleep(trial.lease_seconds / 3)
    redis.resume()
    trial.wait_for_end(evaluation)


def kill_postgres(trial: Trial) -> None:
    evaluation, _ = trial.catch_running()
    with trial.killed("postgres"):
        reply = httpx.get(
            f"{trial.cluster.url}/v1/team", headers={"Authorization": f"Bearer {trial.token}"}, trust_env=False
        )
        trial.expect(reply.status_code == 503 and "Retry-After" in reply.headers, "no 503 while Postgres was away")
        trial.expect((trial.cluster.readiness() or {}).get("postgres") == "down", "/readyz did not name Postgres")
        time.sleep(trial.lease_seconds / 3)
    trial.wait_for_end(evaluation)


def kill_api_during_upload(trial: Trial) -> None:
    head = (
        f"POST /v1/datasets HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {trial.token}\r\n"
        "Content-Type: multipart/form-data; boundary=b\r\nContent-Length: 20000000\r\n\r\n"
        '--b\r\nContent-Disposition: form-data; name="file"; filename="half.txt"\r\n\r\n'
    )
    with socket.create_connection(("127.0.0.1", trial.cluster.port)) as upload:
        upload.sendall(head.encode() + b"a row\n" * 1_500_000)
        kill_tree(trial.cluster.api)
    trial.cluster.start_api()
    trial.expect(all(each.filename != "half.txt" for each in trial.client.datasets()), "half an upload was stored")


def race_cancellation(trial: Trial) -> None:
    for _ in range(6):
        evaluation = trial.submit(trial.rng.choice(PAIR_ROWS))
        trial.may_end[evaluation] = "cancelled"
        trial.catch_running(evaluation)
        time.sleep(trial.rng.uniform(0, 0.4))
        with suppress(ConflictError):
            trial.client.cancel(evaluation)


def poison_job(trial: Trial) -> None:
    evaluation = trial.submit(35, trial.rng.randrange(1, 10**6))
    trial.may_end[evaluation] = "died or froze"
    for attempt in range(1, MAX_FAILURES + 1):
        trial.catch_running(evaluation, attempt)[1].kill()
    trial.wait_for_end(evaluation)


def with_only_worker(trial: Trial, reason: str, submit: Callable[[], UUID], **env: str) -> None:
    for worker in trial.workers:
        kill_tree(worker)
    with trial.cluster.database.transaction() as session:
        session.execute(text("DELETE FROM workers"))
    trial.start_worker(**env)
    evaluation = submit()
    trial.may_end[evaluation] = reason
    trial.wait_for_end(evaluation)


def pass_time_limit(trial: Trial) -> None:
    limits = {"LIKEWISE_JOB_SECONDS": "1", "LIKEWISE_SHARD_CHARACTERS": "10000000"}
    with_only_worker(trial, "past its limit", lambda: trial.submit(2_000, 1), **limits)


def lose_model(trial: Trial) -> None:
    with_only_worker(
        trial,
        "no-such-model",
        lambda: trial.submit(PAIR_ROWS[0]),
        LIKEWISE_MODEL=str(trial.cluster.folder / "no-such-model"),
    )


def add_worker_without_model(trial: Trial) -> None:
    trial.start_worker(LIKEWISE_MODEL=str(trial.cluster.folder / "no-such-model"))
    wait_until(lambda: trial.events("model_not_loaded"))
    trial.wait_for_end(trial.submit(PAIR_ROWS[0]))
    time.sleep(trial.lease_seconds / 3)
    kill_tree(trial.workers.pop())


FAULTS = [
    *(kill_child, kill_worker, terminate_worker, freeze_worker, poison_job, add_worker_without_model),
    *(kill_redis, freeze_redis, kill_postgres, kill_api_during_upload, race_cancellation),
]
# These leave no worker that could score, so they come once the stream has ended.
LAST_FAULTS = [pass_time_limit, lose_model]


def run_trial(folder: Path, jobs_per_fault: int, lease_seconds: float, seed: int = 0) -> dict[str, object]:
    with running_cluster(folder, 0, lease_seconds=lease_seconds, shard_characters=SHARD_CHARACTERS) as cluster:
        with cluster.database.transaction() as session:
            session.execute(text(RECORD_ENDINGS))
        trial = Trial(cluster, lease_seconds, random.Random(seed))
        with trial.client, ThreadPoolExecutor(1) as pool:
            trial.start_worker()
            trial.start_worker()
            trial.wait_for_end(trial.submit(PAIR_ROWS[0]))
            for fault in trial.rng.sample(FAULTS, len(FAULTS)):
                print(fault.__name__, flush=True)
                over = threading.Event()
                stream = pool.submit(submit_stream, trial, trial.rng.choices(PAIR_ROWS, k=jobs_per_fault), over)
                fault(trial)
                over.set()
                stream.result()
                wait_until(lambda: queue_is_empty(cluster), 900)
            for fault in LAST_FAULTS:
                print(fault.__name__, flush=True)
                fault(trial)
            return tally(trial)


def submit_stream(trial: Trial, sizes: list[int], over: threading.Event) -> None:
    for rows in sizes:
        trial.submit(rows)
        over.wait(trial.lease_seconds / len(sizes))


def queue_is_empty(cluster: Cluster) -> bool:
    with cluster.database.transaction() as session:
        return session.scalar(select(Job.id).limit(1)) is None


def tally(trial: Trial) -> dict[str, object]:
    with trial.cluster.database.transaction() as session:
        endings = Counter(session.scalars(text("SELECT evaluation_id FROM endings")))
    expected: dict[tuple[int, int], object] = {}
    counts: Counter[str] = Counter()
    for evaluation_id, rows in trial.pairs.items():
        evaluation = trial.client.get(evaluation_id)
        counts[evaluation.status] += 1
        reason = trial.may_end.get(evaluation_id)
        if evaluation.result and reason in (None, "cancelled"):
            if rows not in expected:
                expected[rows] = likewise.evaluate(*pair(*rows)).model_dump(exclude={"method"})
            counts["scored differently"] += evaluation.result.model_dump(exclude={"method"}) != expected[rows]
        else:
            ending = evaluation.error or evaluation.status
            trial.expect(reason and reason in ending, f"{evaluation.run} ended as: {ending}")
    return {
        "accepted": len(trial.pairs),
        **counts,
        "lost": sum(evaluation not in endings for evaluation in trial.pairs),
        "finished twice": sum(count > 1 for count in endings.values()),
        "stored twice": len(trial.client.history()) - len(trial.pairs),
        "leases expired": len(trial.events("lease_expired")),
        "longest wait to resume, s": round(longest_resumption(trial), 1),
        "problems": trial.problems,
    }


def longest_resumption(trial: Trial) -> float:
    """From the start of an interrupted attempt to the start of the next."""
    starts = trial.events("job_started")
    waits = [
        (datetime.fromisoformat(after["timestamp"]) - datetime.fromisoformat(before["timestamp"])).total_seconds()
        for job in {event["job_id"] for event in trial.events("lease_expired")}
        for before, after in itertools.pairwise(event for event in starts if event["job_id"] == job)
    ]
    return max(waits, default=0)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        lease = float(next(iter(sys.argv[1:]), Settings().lease_seconds))
        print_table(["Jobs", "Count"], run_trial(Path(scratch), 45, lease).items())
