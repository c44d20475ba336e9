"""Text for tests: the bundled example, and short made-up rows that are quick to embed."""

import csv
import random
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"


def example_rows(name):
    with (EXAMPLES / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def example_texts(name):
    return [row["text"] for row in example_rows(name)]


WORDS = sorted({word for text in example_texts("reference") for word in text.split() if word.isalpha()})


def made_up(count, seed, words=6):
    rng = random.Random(seed)
    return [" ".join(rng.sample(WORDS, rng.randint(words - 2, words + 2))) + "." for _ in range(count)]
