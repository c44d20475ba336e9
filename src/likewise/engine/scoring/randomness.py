"""Randomness that comes from the rows themselves, so that their order and the other rows change nothing."""

import numpy as np
from xxhash import xxh3_64_intdigest

from likewise.arrays import Floats, Hashes

REPLICATES = 1024
ROWS_PER_BLOCK = 4096


def row_keys(text_hashes: Hashes, salt: str) -> Hashes:
    """A random key for each row, from the salt, the text and which repeat of that text the row is.

    With one salt for both sides, copied rows would be drawn on both at once; without the repeat, all or none of a
    repeated text's rows would be.
    """
    by_text = np.argsort(text_hashes, kind="stable")
    ordered = text_hashes[by_text]
    repeats = np.empty(len(ordered), dtype=np.uint64)
    repeats[by_text] = np.arange(len(ordered)) - np.searchsorted(ordered, ordered)
    return scramble(scramble(text_hashes ^ np.uint64(xxh3_64_intdigest(salt.encode()))) + repeats)


def sampling_noise(values: Floats, keys: Hashes) -> Floats:
    """How far the mean of `values` might lie in other samples, one replicate a row of the answer.

    Each row's deviation gets a random sign. Unlike a bootstrap this repeats no row, and as the signs come from the
    keys, two runs that share rows share their noise, which then cancels when they are compared.
    """
    mean = values.mean(axis=0)
    counters = np.arange(REPLICATES // 64, dtype=np.uint64)
    noise = np.zeros((REPLICATES, values.shape[1]))
    for start in range(0, len(values), ROWS_PER_BLOCK):
        block = slice(start, start + ROWS_PER_BLOCK)
        bits = np.unpackbits(scramble(keys[block, None] + counters).view(np.uint8), axis=1)
        noise += (2 * bits.astype(np.float32) - 1).T @ (values[block] - mean).astype(np.float32)
    return noise / len(values)


def scramble(values: Hashes) -> Hashes:
    """SplitMix64's finaliser: each input bit flips half of the output bits."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))
