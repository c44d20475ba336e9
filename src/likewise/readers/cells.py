"""From whatever a cell holds to a text or a label."""

import ast
import json
import re
import unicodedata
import warnings
from contextlib import suppress
from typing import Any

TURN_BREAK = "\n\n"

SURROGATE = re.compile("[\ud800-\udfff]")
WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")
# NFC sorts a run of combining marks in quadratic time. No script stacks this many, so longer runs are done in parts.
LONG_RUN_OF_SYMBOLS = re.compile(r"([^\w\s]{256})")
SAVED_CHAT = re.compile(r"""\[\s*\{\s*(["'])(?:role|content|from|value|speaker|text)\1\s*:""")
SPEAKER_KEYS = ("role", "from", "speaker")
ROLE_ALIASES = {"human": "user", "gpt": "assistant", "model": "assistant", "bot": "assistant", "developer": "system"}


class Chat(str):
    """The turns as one text, which knows where they were joined."""

    turn_lengths: tuple[int, ...]


def normalise(text: str) -> str:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        text = SURROGATE.sub("\ufffd", text)
        if not unicodedata.is_normalized("NFC", text):
            text = "".join(unicodedata.normalize("NFC", part) for part in LONG_RUN_OF_SYMBOLS.split(text))
    return text.strip()


def to_text(value: Any, role: str | None = None) -> str:
    """The empty string stands for a missing value."""
    if isinstance(value, str):
        if value.startswith("[") and is_chat(turns := parse_saved_chat(value)):
            return chat_text(turns, role)
        return normalise(value)
    if is_missing(value):
        return ""
    if hasattr(value, "tolist"):
        return to_text(value.tolist(), role)
    if isinstance(value, list | tuple):
        return chat_text(value, role) if is_chat(value) else "\n".join(filter(None, map(to_text, value)))
    if isinstance(value, dict):
        return to_text(list(value.values()))
    return normalise(spell(value))


def is_missing(value: object) -> bool:
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def parse_saved_chat(cell: str) -> object:
    """A table holds a chat as JSON or, from pandas, as Python prints it. What merely starts like one gives None."""
    if start := SAVED_CHAT.match(cell):
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            if start[1] == '"':
                return json.loads(cell)
            with warnings.catch_warnings(action="ignore"):
                # NumPy prints an array with line breaks in place of commas.
                return ast.literal_eval(re.sub(r"\}\r?\n \{", "}, {", cell))
    return None


def spell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return "" if value != value else str(value).removesuffix(".0")
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def to_label(value: object) -> str | None:
    label = to_text(value)
    if whole := WHOLE_NUMBER.fullmatch(label):
        return whole[1]
    return label.lower() if label.lower() in ("true", "false") else label or None


def is_chat(value: object) -> bool:
    return (
        isinstance(value, list | tuple)
        and len(value) > 0
        and all(isinstance(turn, dict) and any(key in turn for key in SPEAKER_KEYS) for turn in value)
    )


def chat_text(turns: Any, role: str | None) -> Chat:
    wanted = role and role_name(role)
    texts = []
    for turn in turns:
        speaker = role_name(next(filter(None, map(turn.get, SPEAKER_KEYS)), None))
        if speaker == wanted if wanted else speaker != "system":
            content = next(
                (turn[key] for key in ("content", "value", "text", "parts") if turn.get(key) is not None), ""
            )
            if not isinstance(content, str) and hasattr(content, "__len__") and not isinstance(content, dict):
                content = [part.get("text") if isinstance(part, dict) else part for part in content]
            texts.append(to_text(content))
    chat = Chat(TURN_BREAK.join(filter(None, texts)))
    chat.turn_lengths = tuple(map(len, filter(None, texts)))
    return chat


def role_name(role: object) -> str:
    name = str(role).strip().casefold()
    return ROLE_ALIASES.get(name, name)
