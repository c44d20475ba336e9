"""Processor time to read a million short rows, beside the standard library's bare parse of the same bytes."""

import csv
import io
import json
import time
from collections.abc import Callable
from itertools import cycle, islice

from benchmarks.public_data import read_texts
from likewise.engine.text.segmentation import count_sentences, split_words
from likewise.readers import File, read_datasets
from likewise.settings import Settings

ROWS = 1_000_000


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def compare(name: str, content: str, parse: Callable[[io.StringIO], object]) -> None:
    file = File(name, io.BytesIO(content.encode()))
    ours = seconds(lambda: read_datasets(file, settings=Settings()))
    bare = seconds(lambda: parse(io.StringIO(content, newline="")))
    print(f"{name}: {ours:.1f} s, {ours / bare:.1f} times a bare parse")


def main() -> None:
    texts = list(islice(cycle(read_texts("corpora/banking77")), ROWS))
    table = io.StringIO()
    csv.writer(table).writerows([("id", "text"), *enumerate(texts)])
    compare("rows.csv", table.getvalue(), lambda lines: [row["text"] for row in csv.DictReader(lines)])
    content = "".join(json.dumps({"id": number, "text": text}) + "\n" for number, text in enumerate(texts))
    compare("rows.jsonl", content, lambda lines: [json.loads(line)["text"] for line in lines])
    print(f"words: {seconds(lambda: sum(map(len, map(split_words, texts)))):.1f} s")
    print(f"sentences: {seconds(lambda: sum(map(count_sentences, texts))):.1f} s")


if __name__ == "__main__":
    main()
