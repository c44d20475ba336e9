"""chardet's name for a file's encoding."""

import chardet

DETECTED_BYTES = 32 * 2**20
# Ordinary ASCII text can pass for these by chance.
ASCII_LOOKALIKES = ("utf-7", "hz")
# Over 26 languages, real code pages got 0.42 or more. UTF-8 with a broken byte got less, unless it was nearly ASCII.
MIN_CONFIDENCE = 0.4
# Short English rows with a few accents are one of these, and rightly, at a confidence as low as 0.07.
WESTERN = ("cp1252", "iso8859-1")


def encoding_of(start: bytes, named: str | None) -> str:
    """One name is given for all sides, so it leaves those in Unicode alone. Decoding is strict in every case."""
    guess = chardet.detect(start, max_bytes=DETECTED_BYTES, exclude_encodings=ASCII_LOOKALIKES, compat_names=False)
    name = guess["encoding"] or "ascii"
    if name.startswith("utf-"):
        return name
    is_sure = name in WESTERN or (name != "ascii" and guess["confidence"] >= MIN_CONFIDENCE)
    return named or (name if is_sure else "utf-8")
