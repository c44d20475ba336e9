"""From whatever a cell holds to a text or a label."""

import re
import unicodedata
from typing import Any

from likewise.readers.chats import is_chat, parse_saved_chat, role_name, turns_of

TURN_BREAK = "\n\n"

SURROGATE = re.compile("[\ud800-\udfff]")
WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")
# NFC sorts a run of combining marks in quadratic time. No script stacks this many, so longer runs are done in parts.
LONG_RUN_OF_SYMBOLS = re.compile(r"([^\w\s]{256})")
# What Postgres and MySQL export for a null, and spreadsheets for a formula that failed.
NULL_MARKS = frozenset(
    (r"\N", "#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!")
)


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
        if value.startswith("[") and (turns := parse_saved_chat(value)):
            return chat_text(turns, role)
        text = normalise(value)
        return "" if len(text) < 8 and text in NULL_MARKS else text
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


def spell(value: object) -> str:
    if value is None:
        return ""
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


def chat_text(turns: Any, role: str | None) -> Chat:
    wanted = role and role_name(role)
    said = (content for speaker, content in turns_of(turns) if (speaker == wanted if wanted else speaker != "system"))
    texts = list(filter(None, map(to_text, said)))
    chat = Chat(TURN_BREAK.join(texts))
    chat.turn_lengths = tuple(map(len, texts))
    return chat
