"""Tags and parameters as they are typed: `key=value`."""

import re
from collections.abc import Iterable

from likewise.errors import InputError


def parse_pairs(typed: Iterable[str], noun: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for pair in typed:
        key, equals, value = map(str.strip, pair.partition("="))
        if not (key and equals):
            raise InputError(f"Write each {noun} as key=value, such as branch=main.")
        if pairs.setdefault(key, value) != value:
            raise InputError(f"The {noun} {key!r} is given twice, with different values; keep one.")
    return pairs


def parse_parameters(typed: Iterable[str]) -> dict[str, bool | int | float | str]:
    return {key: parse_parameter(text) for key, text in parse_pairs(typed, "parameter").items()}


def parse_parameter(text: str) -> bool | int | float | str:
    """A parameter as typed on a command line or in a form. What would not print back the same, like 1.10, is text."""
    if text in ("true", "false"):
        return text == "true"
    if re.fullmatch(r"-?\d{1,15}(\.\d+)?", text, re.ASCII):
        number = float(text) if "." in text else int(text)
        return number if str(number) == text else text
    return text
