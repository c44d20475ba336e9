"""The sentence-transformers engine on a CUDA GPU."""

import gc
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import torch

from likewise.arrays import Floats
from likewise.engine.embedding.encoder import Tokens
from likewise.engine.embedding.probes import agrees, encode_all, probe_windows
from likewise.engine.embedding.stock import StockEncoder, first_line
from likewise.errors import GpuError

DEVICE = "cuda"
BATCH_TOKENS = 32_768
# The right answers come from the CPU, which is slow for a large model.
PROBE_STEP = 15


class GpuEncoder(StockEncoder):
    def move(self, precision: str) -> bool:
        """Moves the model to the GPU, and says whether it is accurate there."""
        probes = probe_windows(self)[::PROBE_STEP]
        expected = encode_all(self, probes)
        # Buffers stay as they are: rotary positions drift far in half precision, and only in long rows.
        for weights in self.model.parameters():
            weights.data = weights.data.to(getattr(torch, precision))
        self.model.to(DEVICE)
        self.identity = replace(self.identity, precision=precision)
        self.batch_tokens = BATCH_TOKENS
        # A full batch shows now whether there is room, and torch keeps the memory for later ones.
        full = self.frame.around(np.zeros(self.frame.capacity, np.int32))
        encode_all(self, [full] * (1 + BATCH_TOKENS // len(full)))
        return agrees(self, probes, expected)

    def encode(self, windows: Sequence[Tokens]) -> Generator[Floats]:
        try:
            yield from super().encode(windows)
        except RuntimeError as error:
            raise GpuError(
                f"The GPU failed while embedding ({first_line(error).partition('. ')[0]}); try again, or set"
                " CUDA_VISIBLE_DEVICES to nothing to use the CPU."
            ) from error


def load_on_gpu(name: str) -> GpuEncoder | None:
    """None where the GPU cannot run the model, as when a text generator has filled its memory."""
    if torch.cuda.is_initialized():  # type: ignore[no-untyped-call]
        free_memory()  # of an engine that failed
    # Some models overflow in half precision.
    for precision in ("float16", "float32"):
        encoder = GpuEncoder(name)
        with suppress(RuntimeError, GpuError):
            if encoder.move(precision):
                return encoder
        del encoder
        free_memory()
    return None


def free_memory() -> None:
    gc.collect()  # a model refers to itself
    with suppress(RuntimeError):  # after some faults, every CUDA call fails
        torch.cuda.empty_cache()
