"""Whole-process and service timings, as medians of paired runs. Run it on an idle machine."""

import argparse
import math
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from benchmarks.cluster import Cluster, running_cluster
from benchmarks.table import print_table
from benchmarks.timing import LIKEWISE, Rows, run, seconds, write_halves, write_large
from likewise.client.client import Client

CHINESE = "pairs/hotel-reviews-zh/real"


def time_peer(command: Sequence[object], corpus: str) -> float:
    """NaN for the text without spaces, which it cannot score. Any other failure stops the benchmark."""
    try:
        return run(command)[0]
    except subprocess.CalledProcessError:
        if corpus != CHINESE:
            raise
        return math.nan


def ratio_row(name: str, ours: Sequence[float], theirs: Sequence[float]) -> list[object]:
    ratio = statistics.median(their / our for our, their in zip(ours, theirs, strict=True))
    return [name, f"{statistics.median(ours):.1f} s", f"{statistics.median(theirs):.1f} s", f"{ratio:.1f}x"]


def score_on(client: Client, *files: Path, **options: object) -> object:
    return client.wait(client.submit(*files, project="p", run="r", **options)).summary


def warm_up(cluster: Cluster, folder: Path) -> None:
    files = write_halves(folder, "corpora/math-questions", 60)
    with cluster.client() as client:
        for evaluation in [client.submit(*files, project="p", run="r") for _ in range(6)]:
            client.wait(evaluation)


def against_peer(
    folder: Path, peer: list[str], pairs: int, corpus: str = "corpora/banking77", rows: int = 2_000
) -> Rows:
    times = []
    with running_cluster(folder / "service") as cluster:
        warm_up(cluster, folder)
        for pair in range(pairs):
            reference, synthetic = write_halves(folder, corpus, rows, 2 * rows * pair)
            with cluster.client() as client:
                score_on(client, reference, reference)
                new_run, again = (seconds(partial(score_on, client, reference, synthetic)) for _ in range(2))
            cold = run([*LIKEWISE, "score", reference, synthetic, "--report", folder / "report.html"])[0]
            times.append((cold, new_run, again, time_peer([*peer, reference, synthetic], corpus)))
    *ours, theirs = zip(*times, strict=True)
    for name, our in zip(("`likewise score`", "A new run, known reference", "The same pair again"), ours, strict=True):
        yield ratio_row(f"{corpus.split('/')[1]}, {rows:,} rows: {name}", our, theirs)


def other_lengths(folder: Path, peer: list[str]) -> Rows:
    for corpus, rows in (
        ("corpora/math-questions", 500),
        ("corpora/medical-abstracts", 300),
        (CHINESE, 450),
    ):
        with tempfile.TemporaryDirectory(dir=folder) as own:
            yield from against_peer(Path(own), peer, 1, corpus, rows)


def scale(folder: Path) -> Rows:
    for rows in (100_000, 1_000_000):
        elapsed, memory = run([*LIKEWISE, "score", *write_large(folder, rows), "--report", folder / "report.html"])
        yield [
            f"{rows:,}",
            f"{elapsed:.0f} s",
            f"{memory:.2f} GB",
            f"{(folder / 'report.html').stat().st_size / 1e3:.0f} KB",
        ]


def sharding(folder: Path) -> Rows:
    """Each timing is for a new team, so nothing is cached."""
    times, summaries = {}, []
    with running_cluster(folder / "shards", workers=0, shard_characters=40_000) as cluster:
        for workers in (1, 2):
            cluster.launch("worker", prefix=("taskset", "-c", str(workers - 1)))
            warm_up(cluster, folder)
            files = write_halves(folder, "corpora/banking77", 4_000)
            with cluster.client() as client:
                started = time.perf_counter()
                summaries.append(score_on(client, *files, sample_size="all"))
                times["sharded", workers] = time.perf_counter() - started
            with cluster.client() as first, cluster.client() as second:
                started = time.perf_counter()
                jobs = [
                    (client, client.submit(*files, project="p", run="r", sample_size=600)) for client in (first, second)
                ]
                for client, evaluation in jobs:
                    client.wait(evaluation)
                times["separate", workers] = time.perf_counter() - started
    for kind, name in (("sharded", "One sharded job"), ("separate", "Two separate jobs")):
        yield ratio_row(name, [times[kind, 2]], [times[kind, 1]])
    yield ["Same result", "", "", summaries[0] == summaries[1]]


def features(folder: Path) -> Rows:
    with running_cluster(folder / "features") as cluster:
        warm_up(cluster, folder)
        inputs = [write_large(folder, rows) for rows in (80, 100_000)]
        tokens = [cluster.token(name) for name in ("small", "large")]
        columns = [time_features(cluster, token, folder, files) for token, files in zip(tokens, inputs, strict=True)]
    for name in columns[0]:
        yield [name, *(f"{column[name]:.3f} s" if column[name] < 1 else f"{column[name]:.1f} s" for column in columns)]


def time_features(cluster: Cluster, token: str, folder: Path, files: list[Path]) -> dict[str, float]:
    import likewise

    env = os.environ | {"LIKEWISE_URL": cluster.url, "LIKEWISE_TOKEN": token}
    likewise.evaluate(*write_large(folder, 10))

    def command(*words: object, repeats: int = 1) -> float:
        return statistics.median(run([*LIKEWISE, *words], env)[0] for _ in range(repeats))

    with Client(cluster.url, token) as client:
        times = {
            "Library: `evaluate`, model loaded": seconds(partial(likewise.evaluate, *files)),
            "CLI: `score`": command("score", *files),
            "CLI: `clean`": command("clean", *files, "--output", folder / "clean.jsonl"),
            "HTTP: upload to result": seconds(partial(score_on, client, *files)),
            "CLI: `submit --wait`, same pair": command("submit", *files, "--project", "p", "--run", "r", "--wait"),
        }
        first, second = client.history()
        starts = [client.wait(client.submit(*write_large(folder, 10), project="q", run="r")) for _ in range(9)]
        times["Submission to start, idle worker"] = statistics.median(
            (each.started_at - each.created_at).total_seconds() for each in starts
        )
        for name, call in {
            "get": client.get,
            "report": client.report,
            "evidence": client.evidence,
            "compare": partial(client.compare, second),
        }.items():
            times[f"HTTP: {name}"] = statistics.median(seconds(partial(call, first)) for _ in range(5))
    for words in (["--help"], ["status", first.id], ["history"], ["compare", first.id, second.id]):
        times[f"CLI: `{words[0]}`"] = command(*words, repeats=5)
    return times


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["peer", "lengths", "scale", "sharding", "features"])
    parser.add_argument("--peer", type=shlex.split, help="a command that scores the two JSON Lines files after it")
    parser.add_argument("--pairs", type=int, default=3)
    arguments = parser.parse_args()
    if not arguments.peer and {"peer", "lengths"} & set(arguments.parts):
        parser.error("the parts 'peer' and 'lengths' need --peer")
    with tempfile.TemporaryDirectory() as scratch:
        work, versus = Path(scratch), ["Work", "Likewise", "The peer", "Ratio"]
        tables = {
            "peer": (versus, against_peer(work, arguments.peer, arguments.pairs)),
            "lengths": (versus, other_lengths(work, arguments.peer)),
            "scale": (["Rows a side", "Time", "Peak memory", "Report"], scale(work)),
            "sharding": (["Work", "Two workers", "One worker", "Speed-up"], sharding(work)),
            "features": (["Feature", "80 rows a side", "100,000 rows a side"], features(work)),
        }
        for part in arguments.parts:
            print_table(*tables[part])
