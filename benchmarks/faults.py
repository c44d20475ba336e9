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
from functools import cache, partial
from pathlib import Path
from uuid import UUID

import httpx
import psutil
from sqlalchemy import select, text

import likewise
from benchmarks.cluster import Cluster, family, kill_tree, running_cluster, signal_tree, wait_until
from benchmarks.made_up import as_uploaded, made_up
from benchmarks.table import print_table
from benchmarks.timing import write_rows
from likewise.errors import ConflictError
from likewise.schema.responses import Evaluation
from likewise.schema.row_table import COLUMNS
from likewise.schema.subsets import Subset
from likewise.service.store.jobs import MAX_FAILURES
from likewise.service.store.models import Job
from likewise.settings import Settings

SHARD_CHARACTERS = 1_500
PAIR_ROWS = (15, 20, 25, 30, 60, 70)
"""The last two pairs are large enough to be sharded."""
SOURCE_ROWS = (30, 60)
KINDS = ("score", "clean", "select")
SOURCE_SAMPLE = 20
"""Of a run that is cleaned or selected from. The rest of its rows are left for that job to embed."""
VICTIM_ROWS, SELECTED_ROWS, DROP = 35, 12, "off_topic"

# Postgres itself counts the endings, so that the check does not rest on the code under test.
RECORD_ENDINGS = """
CREATE TABLE endings (id uuid);
CREATE FUNCTION record_ending() RETURNS trigger LANGUAGE plpgsql AS
    'BEGIN INSERT INTO endings VALUES (NEW.id); RETURN NEW; END';
CREATE TRIGGER record_ending AFTER UPDATE OF finished_at ON evaluations FOR EACH ROW EXECUTE FUNCTION record_ending();
CREATE TRIGGER record_ending AFTER UPDATE OF finished_at ON subsets FOR EACH ROW EXECUTE FUNCTION record_ending();
"""


@dataclass
class Trial:
    cluster: Cluster
    lease_seconds: float
    rng: random.Random
    workers: list[psutil.Popen] = field(default_factory=list)
    pairs: dict[UUID, tuple[int, int]] = field(default_factory=dict)
    """The size and the seed of each accepted job's rows."""
    kinds: dict[UUID, str] = field(default_factory=dict)
    sources: dict[tuple[int, int], UUID] = field(default_factory=dict)
    victim: tuple[str, int] = ("score", 0)
    """The kind of job that the present fault is aimed at, and the seed of its rows."""
    may_end: dict[UUID, str] = field(default_factory=dict)
    """Jobs that may be cancelled or must fail, with words from the reason."""
    problems: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.token = self.cluster.token("faults")
        self.client = likewise.Client(self.cluster.url, self.token)
        self.client.team()
        self.numbers = itertools.count()

    def submit(self, rows: int, seed: int = 0, kind: str = "score") -> UUID:
        if kind == "score":
            # Any of these sizes takes every row. They differ so that no job is answered with an earlier one's result.
            size = 2_000 + next(self.numbers)
            job = self.client.submit(*pair(rows, seed), project="faults", run=f"{rows}-{seed}", sample_size=size).id
        elif kind == "clean":
            job = self.client.clean(self.sources[rows, seed], drop=DROP).id
        else:
            job = self.client.select(self.sources[rows, seed], count=SELECTED_ROWS, drop=DROP).id
        self.pairs[job], self.kinds[job] = (rows, seed), kind
        return job

    def score_source(self, rows: int, seed: int = 0) -> None:
        run = self.client.submit(*self.files(rows, seed), project="sources", run="r", sample_size=SOURCE_SAMPLE)
        self.sources[rows, seed] = self.client.wait(run).id

    def files(self, rows: int, seed: int) -> list[Path]:
        paths = (self.cluster.folder / f"{side}-{rows}-{seed}.jsonl" for side in ("real", "generated"))
        return list(map(write_rows, paths, pair(rows, seed), strict=True))

    def aim_at(self, kind: str) -> None:
        self.victim = kind, self.rng.randrange(1, 10**6)
        if kind != "score":
            self.score_source(VICTIM_ROWS, self.victim[1])

    def submit_victim(self) -> UUID:
        """A job that needs fresh embeddings, and so lasts long enough to be caught."""
        kind, seed = self.victim
        return self.submit(VICTIM_ROWS, seed, kind)

    def get(self, job: UUID, wait: float = 0) -> Evaluation | Subset:
        return (self.client.get if self.kinds[job] == "score" else self.client.subset)(job, wait=wait)

    def start_worker(self, **env: str) -> None:
        self.workers.append(self.cluster.launch("worker", OMP_NUM_THREADS="1", **env))

    def events(self, name: str) -> list[dict[str, str]]:
        lines = self.cluster.log("worker").rpartition("\n")[0].splitlines()
        return [json.loads(line) for line in lines if f'"event": "{name}"' in line]

    def catch_running(self, job: UUID | None = None, attempt: int = 1) -> tuple[UUID, psutil.Process]:
        """Gives the job, by default a new victim, and the process that has just started it."""
        job = job or self.submit_victim()

        def starts() -> list[dict[str, str]]:
            return [event for event in self.events("job_started") if owner_of(event) == job]

        wait_until(lambda: len(starts()) >= attempt)
        return job, psutil.Process(int(starts()[attempt - 1]["pid"]))

    def worker_of(self, child: psutil.Process) -> psutil.Popen:
        return next(worker for worker in self.workers if worker.pid == child.ppid())

    def wait_for_end(self, job: UUID) -> None:
        wait_until(lambda: self.get(job, wait=5).has_ended, 900)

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


def owner_of(event: dict[str, str]) -> UUID:
    return UUID(event.get("evaluation_id") or event["subset_id"])


def kill_child(trial: Trial) -> None:
    job, child = trial.catch_running()
    child.kill()
    trial.wait_for_end(job)


def kill_worker(trial: Trial) -> None:
    job, child = trial.catch_running()
    kill_tree(trial.worker_of(child))
    trial.start_worker()
    trial.wait_for_end(job)


def terminate_worker(trial: Trial) -> None:
    job, child = trial.catch_running()
    worker = trial.worker_of(child)
    worker.terminate()
    trial.expect(worker.wait(60) == 0, "a worker did not stop cleanly on SIGTERM")
    trial.start_worker()
    trial.wait_for_end(job)
    expired = map(owner_of, trial.events("lease_expired"))
    trial.expect(job not in expired, "a worker neither finished its job nor handed it back on SIGTERM")


def freeze_worker(trial: Trial) -> None:
    job, child = trial.catch_running()
    worker = trial.worker_of(child)
    signal_tree(worker, signal.SIGSTOP)
    trial.wait_for_end(job)
    signal_tree(worker, signal.SIGCONT)


def submit_without_redis(trial: Trial) -> UUID:
    started = time.monotonic()
    job = trial.submit_victim()
    print(f"  accepted without Redis in {time.monotonic() - started:.2f} s", flush=True)
    trial.expect((trial.cluster.readiness() or {}).get("redis") == "down", "/readyz did not name Redis")
    return job


def kill_redis(trial: Trial) -> None:
    """It keeps nothing on disk, so it comes back empty."""
    with trial.killed("redis"):
        job = submit_without_redis(trial)
        time.sleep(trial.lease_seconds / 3)
    trial.wait_for_end(job)


def freeze_redis(trial: Trial) -> None:
    redis = trial.server("redis")[1]
    redis.suspend()
    job = submit_without_redis(trial)
    time.sleep(trial.lease_seconds / 3)
    redis.resume()
    trial.wait_for_end(job)


def kill_postgres(trial: Trial) -> None:
    job, _ = trial.catch_running()
    with trial.killed("postgres"):
        reply = httpx.get(
            f"{trial.cluster.url}/v1/team", headers={"Authorization": f"Bearer {trial.token}"}, trust_env=False
        )
        trial.expect(reply.status_code == 503 and "Retry-After" in reply.headers, "no 503 while Postgres was away")
        trial.expect((trial.cluster.readiness() or {}).get("postgres") == "down", "/readyz did not name Postgres")
        time.sleep(trial.lease_seconds / 3)
    trial.wait_for_end(job)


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
    for kind in 2 * KINDS:
        job = trial.submit(any_size(trial, kind), kind=kind)
        trial.may_end[job] = "cancelled"
        trial.catch_running(job)
        time.sleep(trial.rng.uniform(0, 0.4))
        with suppress(ConflictError):
            (trial.client.cancel if kind == "score" else trial.client.cancel_subset)(job)


def poison_job(trial: Trial) -> None:
    job = trial.submit_victim()
    trial.may_end[job] = "died or froze"
    for attempt in range(1, MAX_FAILURES + 1):
        trial.catch_running(job, attempt)[1].kill()
    trial.wait_for_end(job)


def with_only_worker(trial: Trial, reason: str, submit: Callable[[], UUID], **env: str) -> None:
    for worker in trial.workers:
        kill_tree(worker)
    with trial.cluster.database.transaction() as session:
        session.execute(text("DELETE FROM workers"))
    trial.start_worker(**env)
    job = submit()
    trial.may_end[job] = reason
    trial.wait_for_end(job)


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
    trial.wait_for_end(trial.submit_victim())
    time.sleep(trial.lease_seconds / 3)
    kill_tree(trial.workers.pop())


FAULTS = [
    *(kill_child, kill_worker, terminate_worker, freeze_worker, poison_job, add_worker_without_model),
    *(kill_redis, freeze_redis, kill_postgres, kill_api_during_upload, race_cancellation),
]
# These leave no worker that could score, so they come once the stream has ended.
LAST_FAULTS = [pass_time_limit, lose_model]


def run_trial(folder: Path, jobs_per_fault: int, lease_seconds: float, rounds: int = 1) -> dict[str, object]:
    """Each round aims each fault at another kind of job, so three rounds try every pair."""
    with running_cluster(folder, 0, lease_seconds=lease_seconds, shard_characters=SHARD_CHARACTERS) as cluster:
        with cluster.database.transaction() as session:
            session.execute(text(RECORD_ENDINGS))
        trial = Trial(cluster, lease_seconds, random.Random(0))
        with trial.client, ThreadPoolExecutor(1) as pool:
            trial.start_worker()
            trial.start_worker()
            for rows in SOURCE_ROWS:
                trial.score_source(rows)
            for turn, fault in itertools.product(range(rounds), trial.rng.sample(FAULTS, len(FAULTS))):
                kind = KINDS[(turn + FAULTS.index(fault)) % len(KINDS)]
                print(fault.__name__, kind, flush=True)
                trial.aim_at(kind)
                over = threading.Event()
                jobs = [(any_size(trial, each), each) for each in trial.rng.choices(KINDS, (2, 1, 1), k=jobs_per_fault)]
                stream = pool.submit(submit_stream, trial, jobs, over)
                fault(trial)
                over.set()
                stream.result()
                wait_until(lambda: queue_is_empty(cluster), 900)
            for fault in LAST_FAULTS:
                print(fault.__name__, flush=True)
                fault(trial)
            return tally(trial)


def any_size(trial: Trial, kind: str) -> int:
    return trial.rng.choice(PAIR_ROWS if kind == "score" else SOURCE_ROWS)


def submit_stream(trial: Trial, jobs: list[tuple[int, str]], over: threading.Event) -> None:
    for rows, kind in jobs:
        trial.submit(rows, kind=kind)
        over.wait(trial.lease_seconds / len(jobs))


def queue_is_empty(cluster: Cluster) -> bool:
    with cluster.database.transaction() as session:
        return session.scalar(select(Job.id).limit(1)) is None


def tally(trial: Trial) -> dict[str, object]:
    with trial.cluster.database.transaction() as session:
        endings = Counter(session.scalars(text("SELECT id FROM endings")))
    expected = cache(partial(library_answer, trial))
    counts = Counter(f"to {kind}" for kind in trial.kinds.values())
    for job_id, rows in trial.pairs.items():
        job, kind, reason = trial.get(job_id), trial.kinds[job_id], trial.may_end.get(job_id)
        counts[job.status] += 1
        if job.status == "succeeded" and reason in (None, "cancelled"):
            counts["unlike the library's"] += service_answer(trial, job) != expected(kind, *rows)
        else:
            ending = job.error or job.status
            trial.expect(reason and reason in ending, f"{kind} {rows} ended as: {ending}")
    stored = len(trial.client.history("faults")) + sum(len(trial.client.subsets(run)) for run in trial.sources.values())
    return {
        "accepted": len(trial.pairs),
        **counts,
        "lost": sum(job not in endings for job in trial.pairs),
        "finished twice": sum(count > 1 for count in endings.values()),
        "stored twice": stored - len(trial.pairs),
        "leases expired": len(trial.events("lease_expired")),
        "longest wait to resume, s": round(longest_resumption(trial), 1),
        "problems": trial.problems,
    }


def library_answer(trial: Trial, kind: str, rows: int, seed: int) -> object:
    if kind == "score":
        analysis = likewise.evaluate(*as_uploaded(*pair(rows, seed)))
        return analysis.model_dump(exclude={"method"}), list(analysis.row_table)
    paths = *trial.files(rows, seed), trial.cluster.folder / "expected.jsonl"
    if kind == "clean":
        outcome = likewise.clean(*paths, drop=DROP)
    else:
        outcome = likewise.select(*paths, count=SELECTED_ROWS, drop=DROP, sample_size=SOURCE_SAMPLE)
    return outcome, paths[-1].read_bytes()


def service_answer(trial: Trial, job: Evaluation | Subset) -> object:
    if isinstance(job, Evaluation):
        rows = [row.model_dump(include=set(COLUMNS)) for row in trial.client.rows(job)]
        return job.result.model_dump(exclude={"method"}), rows
    trial.client.download(job, path := trial.cluster.folder / "downloaded.jsonl")
    return job.cleaned or job.selected, path.read_bytes()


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
        lease = float(sys.argv[1]) if sys.argv[1:] else Settings().lease_seconds
        jobs_per_fault = int(sys.argv[2]) if sys.argv[2:] else 15
        rounds = int(sys.argv[3]) if sys.argv[3:] else len(KINDS)
        print_table(["Jobs", "Count"], run_trial(Path(scratch), jobs_per_fault, lease, rounds).items())
