"""Saves a small database and its answers, for the upgrade test. Run it once for each new schema revision."""

import gzip
import json
import subprocess
import tempfile
from pathlib import Path

from benchmarks.cluster import running_cluster
from likewise.service.store.schema import latest_revision
from tests.texts import example_rows

SAVED = Path(__file__).parent / "saved_databases"
TEAM = "saved"
UNSAVED = ("vectors", "memo_chunks", "workers")


def save(folder):
    real, generated = example_rows("reference")[:40], example_rows("run-1")[:30]
    with running_cluster(folder) as cluster, cluster.client(TEAM) as client:
        details = {"project": "p", "run": "r", "tags": {"k": "v"}, "parameters": {"t": 0.7}, "label_column": "label"}
        runs = [client.wait(client.submit(real, rows, **details)) for rows in (generated, generated + real[:5])]
        answers = [
            {
                "evaluation": run.model_dump(mode="json"),
                "report": client.report(run),
                "evidence": [each.model_dump(mode="json") for each in client.evidence(run)],
                "difference": client.compare(runs[0], run).model_dump(mode="json", include={"difference", "interval"}),
            }
            for run in runs
        ]
        url = cluster.servers.database_url.replace("+psycopg", "")
        options = ["--inserts", "--no-owner", *(f"--exclude-table-data={table}" for table in UNSAVED)]
        dump = subprocess.run(["pg_dump", *options, url], capture_output=True, text=True, check=True).stdout
    statements = "\n".join(line for line in dump.split("\n") if not line.startswith(("\\", "--")))
    SAVED.mkdir(exist_ok=True)
    (SAVED / f"{latest_revision()}.json.gz").write_bytes(gzip.compress(json.dumps([statements, answers]).encode()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        save(Path(scratch))
