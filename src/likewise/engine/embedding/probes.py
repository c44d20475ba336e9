"""A few texts in many scripts, on which a fast engine must agree with sentence-transformers before it is used."""

from collections.abc import Sequence
from importlib.resources import files

import numpy as np

from likewise.arrays import Floats
from likewise.engine.embedding.encoder import Encoder, Tokens, unit_length
from likewise.engine.embedding.windows import windows_by_row

# Stricter than the 0.995 promised for every row, because the probes are few.
MIN_PROBE_COSINE = 0.998


def probe_windows(encoder: Encoder) -> list[Tokens]:
    sentences = files("likewise.engine.embedding").joinpath("probes.txt").read_text(encoding="utf-8").splitlines()
    paragraphs = [" ".join(sentences[start : start + 4]) for start in range(0, len(sentences), 8)]
    return [encoder.frame.around(row[0]) for row in windows_by_row([*sentences, *paragraphs], encoder)]


def encode_all(encoder: Encoder, windows: Sequence[Tokens]) -> Floats:
    return np.concatenate(list(encoder.encode(windows)))


def cosines(encoder: Encoder, windows: Sequence[Tokens], expected: Floats) -> Floats:
    vectors = np.nan_to_num(encode_all(encoder, windows), posinf=0, neginf=0)
    return np.asarray(np.vecdot(unit_length(vectors), unit_length(expected)))


def agrees(encoder: Encoder, windows: Sequence[Tokens], expected: Floats) -> bool:
    return bool(cosines(encoder, windows, expected).min() >= MIN_PROBE_COSINE)
