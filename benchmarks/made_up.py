"""Short rows of shuffled words from the bundled example, for when only the load matters."""

import random

from likewise.example import REFERENCE, example_file

WORDS = sorted({word for word in example_file(REFERENCE).read_text(encoding="utf-8").split() if word.isalpha()})


def made_up(count: int, seed: int, words: int = 6) -> list[str]:
    rng = random.Random(seed)
    return [" ".join(rng.sample(WORDS, rng.randint(words - 2, words + 2))) + "." for _ in range(count)]


def as_uploaded(*sides: list[str]) -> list[list[dict[str, str]]]:
    """The service stores a list of strings as rows with one field, which its results name."""
    return [[{"text": text} for text in texts] for texts in sides]
