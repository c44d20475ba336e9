"""The fast engine: a converted model on ONNX Runtime. It needs neither torch nor the network."""

import hashlib
import json
import os
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

import numpy as np
import onnxruntime
import xxhash
from tokenizers import Tokenizer

from likewise.arrays import Floats
from likewise.engine.embedding.encoder import Frame, ModelIdentity, Tokens
from likewise.engine.embedding.memory import raising_memory_errors
from likewise.engine.embedding.probes import agrees

# Enough to hide the cost of reading the weights, and few enough to stay in a core's cache.
BATCH_TOKENS = 320
# A conversion without a checksum may come from a broken download, unless it has this digest and setup.
WHOLE_DEFAULT = ("5883150841fb02f5dd3b2dc7c30d912c7677d9a0716f215948dc35452e481431", "eeb3726f")


class Int8Encoder:
    def __init__(self, name: str, folder: Path) -> None:
        description = json.loads((folder / "model.json").read_bytes())
        frame = description["frame"]
        self.identity = ModelIdentity(name, description["digest"], "int8", description["setup"])
        self.dimensions: int = description["dimensions"]
        self.frame = Frame(tuple(frame["opening"]), tuple(frame["closing"]), frame["capacity"])
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._checksum: str | None = description.get("checksum")
        self._folder = folder
        self._words = np.load(folder / "words.npy", mmap_mode="r")
        self._session = _open_session(folder / "model.onnx")

    def encode(self, windows: Sequence[Tokens]) -> Generator[Floats]:
        # A batch to each core is faster than all cores on each batch, and no thread ever waits for another.
        with ThreadPoolExecutor(_thread_count()) as threads:
            yield from threads.map(self._run, _batches(windows))

    def is_whole(self) -> bool:
        """The probes read few of the words, so they would miss damage to the rest."""
        if self._checksum is None:
            return (self.identity.digest, self.identity.setup) == WHOLE_DEFAULT
        return self._checksum == checksum(self._folder)

    def is_accurate(self) -> bool:
        probes = json.loads((self._folder / "probes.json").read_bytes())
        windows = [np.array(window, np.int32) for window in probes["windows"]]
        return agrees(self, windows, np.array(probes["expected"]))

    @raising_memory_errors()
    def _run(self, batch: Sequence[Tokens]) -> Floats:
        return np.asarray(self._session.run(None, {"words": self._words[np.stack(batch)]})[0])


def checksum(folder: Path) -> str:
    digest = xxhash.xxh3_64()
    for name in ("model.onnx", "tokenizer.json", "words.npy"):
        with (folder / name).open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()


def _batches(windows: Sequence[Tokens]) -> Iterator[Sequence[Tokens]]:
    """Even batches of windows of one length, so that nothing is padded."""
    for length, group in groupby(windows, len):
        same = list(group)
        count = min(len(same), -(-len(same) * length // BATCH_TOKENS))
        for number in range(count):
            yield same[len(same) * number // count : len(same) * (number + 1) // count]


def _open_session(path: Path) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()  # in case the host program imported the runtime first
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def _thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores, int(limit) or cores) if limit.isdecimal() else cores
