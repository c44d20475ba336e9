"""Does a page of rows come as fast from a run of 100,000 rows as from one of 1,000?"""

import json
import random
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from sqlalchemy import func, select

from benchmarks.cluster import kill_tree, running_cluster
from benchmarks.history import REPEATS, milliseconds
from benchmarks.made_up import made_up
from benchmarks.table import print_table
from likewise.client.client import Client
from likewise.service.store.models import RowBlock
from tests.web.support import sign_in

SAMPLE_SIZE, LABELS = 300, ("billing", "delivery", "returns")
REFERENCE = made_up(SAMPLE_SIZE, 0, words=12)
QUERIES = {
    "The first rows": "",
    "The last rows": "cursor={last}",
    "One label, with text": "label=billing&include_text=true",
    "One topic": "topic=1",
    "A finding, with its leaks marked": "finding=copied_rows&include_text=true",
    "A finding and a label": "finding=copied_rows&label=billing",
}


def write(path: Path, texts: list[str]) -> Path:
    rng = random.Random(0)
    path.write_text("".join(json.dumps({"text": text, "label": rng.choice(LABELS)}) + "\n" for text in texts))
    return path


def generated(count: int) -> list[str]:
    """As many copies whatever the count, so that in a large file each lies in a block of its own."""
    rows = made_up(count - len(REFERENCE), 1, words=12) + REFERENCE
    return random.Random(0).sample(rows, count)


def measure(folder: Path, counts: tuple[int, int]) -> Iterator[list[str]]:
    with running_cluster(folder) as cluster:
        token, reference = cluster.token("team"), write(folder / "reference.jsonl", REFERENCE)
        options = {"project": "p", "run": "r", "label_column": "label", "sample_size": SAMPLE_SIZE}
        with Client(cluster.url, token) as client:
            files = [write(folder / f"{count}.jsonl", generated(count)) for count in counts]
            runs = [client.wait(client.submit(reference, file, **options)).id for file in files]
        kill_tree(cluster.processes[0])
        with cluster.database.transaction() as session:
            size = func.sum(func.length(RowBlock.figures) + func.length(RowBlock.texts))
            stored = session.scalar(select(size).where(RowBlock.evaluation_id == runs[1]))
        print(f"The rows of a file of {files[1].stat().st_size:,} bytes take {stored:,}.")
        http, _ = sign_in(cluster.url, token)
        http.headers["Authorization"] = f"Bearer {token}"
        for where, prefix in (("API", "/v1/evaluations"), ("Web", "/runs")):
            for name, query in QUERIES.items():
                paths = [
                    f"{prefix}/{run}/rows?{query.format(last=n - 50)}" for run, n in zip(runs, counts, strict=True)
                ]
                pairs = [[milliseconds(http, path) for path in paths] for _ in range(REPEATS)]
                few, many = map(statistics.median, zip(*pairs, strict=True))
                yield [where, name, f"{few:.0f} ms", f"{many:.0f} ms", f"{many / few:.2f}"]
        http.close()


if __name__ == "__main__":
    sizes = 1_000, int(sys.argv[1]) if sys.argv[1:] else 100_000
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["From", "Page", *(f"{size:,} rows" for size in sizes), "Ratio"], measure(Path(scratch), sizes))
