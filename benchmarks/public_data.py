"""Where the public test data lies. docs/benchmarks.md lists its sources."""

import json
import os
from pathlib import Path

DATA_DIR = Path(os.environ.get("LIKEWISE_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data")


def read_texts(name: str, field: str = "text") -> list[str]:
    with (DATA_DIR / f"{name}.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line)[field] for line in lines]
