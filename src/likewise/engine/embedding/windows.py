"""Which of a row's tokens the model reads."""

from collections.abc import Iterator, Sequence

import numpy as np

from likewise.engine.embedding.encoder import Encoder, Tokens

MAX_WINDOWS = 4
# A tokenizer holds some hundreds of bytes for each token until its call returns.
CHARACTERS_PER_CALL = 500_000


def split_into_windows(tokens: Tokens, capacity: int) -> list[Tokens]:
    if len(tokens) <= MAX_WINDOWS * capacity:
        starts = list(range(0, len(tokens), capacity)) or [0]
    else:
        starts = [place * (len(tokens) - capacity) // (MAX_WINDOWS - 1) for place in range(MAX_WINDOWS)]
    return [tokens[start : start + capacity] for start in starts]


def windows_by_row(texts: Sequence[str], encoder: Encoder) -> Iterator[list[Tokens]]:
    for group in _groups(texts):
        for encoding in encoder.tokenizer.encode_batch_fast(group, add_special_tokens=False):
            yield split_into_windows(np.array(encoding.ids, np.int32), encoder.frame.capacity)


def _groups(texts: Sequence[str]) -> Iterator[list[str]]:
    group: list[str] = []
    characters = 0
    for text in texts:
        group.append(text)
        characters += len(text)
        if characters >= CHARACTERS_PER_CALL:
            yield group
            group, characters = [], 0
    yield group
