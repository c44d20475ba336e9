"""chardet's name for a file's encoding."""

from itertools import filterfalse
from typing import Any

import chardet

DETECTED_BYTES = 32 * 2**20
# Ordinary ASCII text can pass for these by chance.
ASCII_LOOKALIKES = ("utf-7", "hz")
# Over 26 languages, real code pages got 0.42 or more. UTF-8 with a broken byte got less, unless it was nearly ASCII.
MIN_CONFIDENCE = 0.4
# Short English rows with a few accents are one of these, and rightly, at a confidence as low as 0.07.
WESTERN = ("cp1252", "iso8859-1")
PARTS, SHORTEST_PART = 32, 256


def encoding_of(start: bytes, named: str | None) -> str:
    """One name is given for all sides, so it leaves those in Unicode alone. Decoding is strict in every case."""
    name, confidence = _guess(start, exclude_encodings=ASCII_LOOKALIKES)
    if name.startswith("utf-"):
        return name
    is_sure = name in WESTERN or (name != "ascii" and confidence >= MIN_CONFIDENCE)
    return named or (name if is_sure and not _names_a_part_utf8(start) else "utf-8")


def _names_a_part_utf8(start: bytes) -> bool:
    """chardet's confidence is in the language, so it is high for English whose few accents it would garble."""
    size = max(len(start) // PARTS, SHORTEST_PART)
    parts = filterfalse(bytes.isascii, (start[place : place + size] for place in range(0, len(start), size)))
    return any(
        _guess(part, include_encodings=["ascii", "utf-8"], no_match_encoding=None)[0] == "utf-8" for part in parts
    )


def _guess(content: bytes, **choices: Any) -> tuple[str, float]:
    guess = chardet.detect(content, max_bytes=DETECTED_BYTES, compat_names=False, **choices)
    return guess["encoding"] or "ascii", guess["confidence"]
