"""Users' text and numbers, made fit to show."""

import re
from collections.abc import Iterator
from itertools import cycle, pairwise

from markupsafe import Markup

from likewise.schema.findings import Excerpt

CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
DIRECTION_CONTROLS = re.compile("[\u202a-\u202e\u2066-\u2069]")
QUOTATION_OR_CODE = re.compile(r"(?<=“)([^“”]+)(?=”)|`([^`]+)`")


def printable(value: object) -> object:
    """Show control characters as symbols, and drop those that would reverse the page's own words."""
    if not isinstance(value, str):
        return value
    shown = CONTROLS.sub(lambda match: chr(0x2400 + ord(match[0])) if match[0] < " " else "\ufffd", value)
    shown = DIRECTION_CONTROLS.sub("", shown)
    return Markup(shown) if isinstance(value, Markup) else shown


def truncate(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def clip(name: str, length: int = 80) -> str:
    """Keeps both ends, since long names mostly differ in a suffix."""
    head = length // 2
    return name if len(name) <= length else f"{name[:head]}…{name[len(name) - (length - head - 1) :]}"


def isolate(text: str, length: int = 80) -> Markup:
    """A name or a phrase inside a sentence, in its own direction of writing."""
    return Markup("<bdi>{}</bdi>").format(clip(text, length))


def prose(text: str) -> Markup:
    """An English sentence with commands in backticks, and quotations that may run from right to left."""
    parts = QUOTATION_OR_CODE.split(truncate(text, 800))
    wrappers = cycle(map(Markup, ("{}", "<bdi>{}</bdi>", "<code>{}</code>")))
    return Markup().join(wrapper.format(part) for part, wrapper in zip(parts, wrappers, strict=False) if part)


def number(value: float) -> str:
    return f"{value:,}" if isinstance(value, int) else f"{value:,.{2 if abs(value) < 10 else 1}f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def stretches(excerpt: Excerpt) -> Iterator[tuple[str, bool]]:
    """The text in pieces, and whether each is marked."""
    text = truncate(excerpt.text, 2_000)
    edges = [0, *(offset for mark in excerpt.marks for offset in mark), len(text)]
    for n, (start, end) in enumerate(pairwise(edges)):
        if piece := text[start:end]:
            yield piece, n % 2 == 1
