"""Random numbers hashed from each row's text, so that they depend on neither row order nor the other rows."""

import numpy as np
from xxhash import xxh3_64_intdigest

from likewise.arrays import Floats, Hashes

REPLICATES = 1024
ROWS_PER_BLOCK = 4096


def row_keys(text_hashes: Hashes, salt: str) -> Hashes:
    """A random key for each row, from the salt, the text and which repeat of that text the row is.

    Each side has its own salt, so that a copied row is sampled independently on each. Counting the repeats makes the
    rows of a repeated text independent too.
    """
    by_text = np.argsort(text_hashes, kind="stable")
    ordered = text_hashes[by_text]
    repeats = np.empty(len(ordered), dtype=np.uint64)
    repeats[by_text] = np.arange(len(ordered)) - np.searchsorted(ordered, ordered)
    return scramble(scramble(text_hashes ^ np.uint64(xxh3_64_intdigest(salt.encode()))) + repeats)


def sampling_noise(values: Floats, keys: Hashes) -> Floats:
    """Replicates of the sampling error of the mean of `values`, with the shape (replicates, columns).

    This is a wild bootstrap: each row's deviation from the mean gets a random sign. Resampling would repeat rows, and
    so break the bias corrections. The signs come from the keys, so two runs that share rows share that noise, and it
    cancels when they are compared.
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
