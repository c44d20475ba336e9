"""What a CUDA GPU gains over the same machine's CPU. `benchmarks.embedding` sets it against stock on that GPU."""

import os
import statistics
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.table import print_table
from benchmarks.timing import LIKEWISE, Rows, run, seconds, write_large
from likewise.engine.embedding import embed, load_encoder
from likewise.readers import read_datasets
from likewise.settings import load_settings

ROUNDS = 3
NO_GPU = os.environ | {"CUDA_VISIBLE_DEVICES": ""}


def whole_process(folder: Path) -> Rows:
    run([*LIKEWISE, "score", *write_large(folder, 10)], NO_GPU)  # converts the model
    for rows, rounds in ((2_000, ROUNDS), (50_000, 1)):
        command = [*LIKEWISE, "score", *write_large(folder, rows), "--sample-size", "all"]
        pairs = [(run(command)[0], run(command, NO_GPU)[0]) for _ in range(rounds)]
        yield [f"`likewise score`, {rows:,} short rows a side", *(f"{time:.1f} s" for time in np.median(pairs, axis=0))]


def model_loaded(folder: Path) -> Rows:
    settings = load_settings()
    encoders = [load_encoder(settings)]
    os.environ.update(NO_GPU)
    encoders.append(load_encoder(settings))
    yield ["Precision", *(encoder.identity.precision for encoder in encoders)]
    for rows in (2_000, 20_000):
        (dataset,) = read_datasets(write_large(folder, rows)[0], settings=settings)
        times = [[seconds(partial(embed, dataset.texts, encoder)) for _ in range(ROUNDS)] for encoder in encoders]
        yield [f"Embedding {rows:,} short rows, model loaded", *(f"{statistics.median(each):.2f} s" for each in times)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in (whole_process, model_loaded):
            print_table(["Work", "With the GPU", "Without it"], part(Path(scratch)))
