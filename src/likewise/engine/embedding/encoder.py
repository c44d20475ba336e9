"""What an embedding engine offers."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

from likewise.arrays import Floats

if TYPE_CHECKING:
    from tokenizers import Tokenizer

Tokens = NDArray[np.int32]

ENGINE_VERSION = 3
"""Raise this whenever the converted files or an engine's arithmetic change, so that no older vector is reused."""


@dataclass(frozen=True)
class ModelIdentity:
    name: str
    digest: str
    precision: str
    setup: str
    """A digest of the tokenizer and the modules' settings. It may change with a library, so only caches go by it."""

    @property
    def cache_key(self) -> str:
        return f"{self.digest}:{self.setup}:{self.precision}:{ENGINE_VERSION}"


@dataclass(frozen=True)
class Frame:
    """What the model reads at once: up to `capacity` of a row's tokens, between its own markers and prompt."""

    opening: tuple[int, ...]
    closing: tuple[int, ...]
    capacity: int

    def around(self, window: Tokens) -> Tokens:
        return np.concatenate([np.array(self.opening, np.int32), window, np.array(self.closing, np.int32)])


class Encoder(Protocol):
    identity: ModelIdentity
    dimensions: int
    tokenizer: Tokenizer
    frame: Frame

    def encode(self, windows: Sequence[Tokens]) -> Generator[Floats]:
        """Yields the vectors of framed windows in order, a batch at a time. Fastest when they are sorted by length."""


def unit_length(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)
