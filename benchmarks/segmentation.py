"""Sentence and word counts against those of the Universal Dependencies treebanks, beside plain ICU's."""

import json
from collections.abc import Callable
from statistics import fmean

from icu4py.breakers import SentenceBreaker

from benchmarks.public_data import DATA_DIR
from likewise.engine.text.segmentation import count_sentences, split_words


def count_icu_sentences(text: str) -> int:
    return max(1, sum(any(map(str.isalnum, piece)) for piece in SentenceBreaker(text, "")))


def error(rows: list[dict], count: Callable[[str], int], truth: str) -> float:
    """The sum of each paragraph's miscount over the true total, in percent."""
    return 100 * sum(abs(count(row["text"]) - row[truth]) for row in rows) / sum(row[truth] for row in rows)


def measure() -> dict[str, tuple[float, float, float]]:
    """For each treebank, the sentence error of plain ICU and of Likewise, and the word error."""
    errors = {}
    for path in sorted((DATA_DIR / "segmentation").glob("*.jsonl")):
        with path.open(encoding="utf-8") as lines:
            rows = [json.loads(line) for line in lines]
        errors[path.stem] = (
            error(rows, count_icu_sentences, "sentences"),
            error(rows, count_sentences, "sentences"),
            error(rows, lambda text: len(split_words(text)), "words"),
        )
    return errors


def main() -> None:
    errors = measure()
    means = tuple(map(fmean, zip(*errors.values(), strict=True)))
    print("| Treebank | Sentences, plain ICU | Sentences | Words |\n|---|---:|---:|---:|")
    for name, figures in [*errors.items(), ("Mean", means)]:
        print(f"| {name} | " + " | ".join(f"{figure:.1f}%" for figure in figures) + " |")


if __name__ == "__main__":
    main()
