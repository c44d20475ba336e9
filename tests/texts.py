"""The bundled example's rows."""

import csv
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"


def example_rows(name):
    with (EXAMPLES / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def example_texts(name):
    return [row["text"] for row in example_rows(name)]
