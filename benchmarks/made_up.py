"""Short rows of shuffled words from the bundled example, for when only the load matters."""

import random

from likewise.example import REFERENCE, example_file

WORDS = sorted({word for word in example_file(REFERENCE).read_text(encoding="utf-8").split() if word.isalpha()})


def made_up(count: int, seed: int, words: int = 6) -> list[str]:
    rng = random.Random(seed)
    return [" ".join(rng.sample(WORDS, rng.randint(words - 2, words + 2))) + "." for _ in range(count)]
