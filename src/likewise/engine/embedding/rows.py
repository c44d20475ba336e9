"""Embeds rows of any length, and no window twice."""

import hashlib
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from likewise.arrays import Floats
from likewise.engine.embedding.encoder import Encoder, Tokens, unit_length
from likewise.engine.embedding.windows import windows_by_row
from likewise.errors import ModelError
from likewise.schema.progress import OnProgress, ignore_progress

WINDOWS_PER_PUT = 2_000
SECONDS_BETWEEN_REPORTS = 0.5


class VectorCache(Protocol):
    """Maps 16-byte digests of windows to float32 bytes, for one `ModelIdentity.cache_key`."""

    def get(self, keys: Sequence[bytes]) -> Mapping[bytes, bytes]: ...

    def put(self, vectors: Mapping[bytes, bytes]) -> None: ...


class MemoryCache:
    def __init__(self) -> None:
        self._vectors: dict[bytes, bytes] = {}

    def get(self, keys: Sequence[bytes]) -> Mapping[bytes, bytes]:
        return {key: self._vectors[key] for key in keys if key in self._vectors}

    def put(self, vectors: Mapping[bytes, bytes]) -> None:
        self._vectors.update(vectors)


@dataclass(frozen=True)
class RowEmbeddings:
    """Unit-length float32 vectors, one for each row. `first_window` is what sentence-transformers would give."""

    whole: Floats
    first_window: Floats


def embed(
    texts: Sequence[str],
    encoder: Encoder,
    cache: VectorCache | None = None,
    on_progress: OnProgress = ignore_progress,
) -> RowEmbeddings:
    report = _throttled(on_progress)
    windows: dict[bytes, Tokens] = {}
    rows: list[list[tuple[bytes, int]]] = []
    for row in windows_by_row(texts, encoder):
        keys = [hashlib.blake2b(window.tobytes(), digest_size=16).digest() for window in row]
        windows.update(zip(keys, map(encoder.frame.around, row), strict=True))
        rows.append(list(zip(keys, map(len, row), strict=True)))
        report(0.0)

    vectors = dict(cache.get(list(windows))) if cache is not None else {}
    missing = {key: window for key, window in windows.items() if key not in vectors}
    vectors |= _encode(missing, encoder, cache, report)

    whole = np.empty((len(rows), encoder.dimensions), np.float32)
    first_window = np.empty_like(whole)
    for number, parts in enumerate(rows):
        whole[number] = first_window[number] = np.frombuffer(vectors[parts[0][0]], np.float32)
        if len(parts) > 1:
            stacked = np.stack([np.frombuffer(vectors[key], np.float32) for key, _ in parts])
            whole[number] = unit_length(np.average(stacked, axis=0, weights=[tokens for _, tokens in parts]))
    on_progress(1.0)
    return RowEmbeddings(whole, first_window)


def _encode(
    windows: Mapping[bytes, Tokens], encoder: Encoder, cache: VectorCache | None, report: OnProgress
) -> dict[bytes, bytes]:
    keys = sorted(windows, key=lambda key: -len(windows[key]))
    ordered = [windows[key] for key in keys]
    work = np.cumsum([len(window) + 1 for window in ordered])
    vectors: list[bytes] = []
    saved = 0
    with closing(encoder.encode(ordered)) as batches:
        for batch in batches:
            if not np.isfinite(batch).all():
                raise ModelError(
                    f"The embedding model {encoder.identity.name!r} overflowed in {encoder.identity.precision}; set"
                    " CUDA_VISIBLE_DEVICES to nothing to use the CPU, or choose another model."
                )
            vectors += [vector.tobytes() for vector in unit_length(batch)]
            done = len(vectors)
            if cache is not None and (done - saved >= WINDOWS_PER_PUT or done == len(keys)):
                cache.put(dict(zip(keys[saved:done], vectors[saved:], strict=True)))
                saved = done
            report(float(work[done - 1] / work[-1]))
    return dict(zip(keys, vectors, strict=True))


def _throttled(on_progress: OnProgress) -> OnProgress:
    due = 0.0

    def report(share: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            on_progress(share)
            due = time.monotonic() + SECONDS_BETWEEN_REPORTS

    return report
