"""What makes a value a chat, and who says what in it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from likewise.readers.printed import parse_printed

SPEAKER_KEYS = ("role", "from", "speaker", "sender", "author")
CONTENT_KEYS = ("content", "value", "text", "parts", "message")
NOT_CONTENT = re.compile(r"(?i).*(?:id|name|type|time|timestamp|date|_at|status|arguments|reasoning|to)|function_call")
ROLE_ALIASES = {"human": "user", "developer": "system"} | dict.fromkeys(("gpt", "model", "bot", "ai"), "assistant")
# LangChain's messages and the Responses API's items have a type in place of a role.
TYPE_ROLES = {"human": "user", "ai": "assistant", "function_call": "assistant", "function_call_output": "tool"}
UNSPOKEN_TYPES = ("reasoning", "reasoning_text", "thinking")
SAVED_START = re.compile(r"""\[\s*(?:(?:["']?\{|(?:list\()?\[[(\[{])\s*\\?["']|\{\w+=)""")
SAVED_SPEAKER = re.compile(rf"""["'{{ ](?:{"|".join(SPEAKER_KEYS)}|type)(?:\\?["']\s*[:,}}]|=)""")


def is_chat(value: object) -> bool:
    """Tool calls and the like may stand between the turns without a role."""
    if not isinstance(value, list | tuple) or not value or isinstance(value[0], int | float):
        return False
    if isinstance(value[0], str) and not value[0].startswith("{"):
        return False
    turns = [_as_turn(item) for item in value if item is not None]
    return None not in turns and any(_has_speaker(turn) for turn in turns if turn)


def parse_saved_chat(cell: str) -> object:
    """A table holds a chat as JSON, or as its writer prints nested values. What merely starts like one gives None."""
    if SAVED_START.match(cell) and SAVED_SPEAKER.search(cell):
        for parse in (json.loads, parse_printed):
            with suppress(ValueError, RecursionError):
                return chat if is_chat(chat := parse(cell)) else None
    return None


def turns_of(chat: Any) -> Iterator[tuple[str, object]]:
    """Each turn's role and content."""
    for turn in filter(None, map(_as_turn, chat)):
        if _type_of(turn) not in UNSPOKEN_TYPES:
            speaker = next((turn[key] for key in SPEAKER_KEYS if turn.get(key) is not None), _type_of(turn))
            speaker = speaker.get("role", speaker.get("name")) if isinstance(speaker, dict) else speaker
            yield role_name(TYPE_ROLES.get(str(speaker), speaker)), _content(turn)


def role_name(role: object) -> str:
    name = str(role).strip().casefold()
    return ROLE_ALIASES.get(name, name)


def _as_turn(item: Any) -> dict[Any, Any] | None:
    """A map, as Spark saves a turn, comes from Arrow as pairs and from Polars as entries with a key and a value."""
    if isinstance(item, str):
        item = _decoded_turn(item)
    if isinstance(item, dict):
        if isinstance(data := item.get("data"), dict) and "content" in data:
            return data | item  # LangChain's `messages_to_dict`
        inner = item.get("message")
        return inner if isinstance(inner, dict) and "role" in inner else item
    item = item.tolist() if hasattr(item, "tolist") else item
    if not isinstance(item, list | tuple):
        return None
    pairs = [
        (entry["key"], entry["value"]) if isinstance(entry, dict) and entry.keys() == {"key", "value"} else entry
        for entry in item
    ]
    is_map = all(isinstance(pair, list | tuple) and len(pair) == 2 and isinstance(pair[0], str) for pair in pairs)
    return dict(pairs) if is_map else None


def _decoded_turn(item: str) -> object:
    """Hugging Face's `Json` feature saves each turn as JSON. Any other string is a turn without a role."""
    if item.startswith("{"):
        with suppress(ValueError, RecursionError):
            return json.loads(item)
    return {"content": item}


def _type_of(turn: dict[Any, Any]) -> str:
    return kind if isinstance(kind := turn.get("type"), str) else ""


def _has_speaker(turn: dict[Any, Any]) -> bool:
    return _type_of(turn) in TYPE_ROLES or not turn.keys().isdisjoint(SPEAKER_KEYS)


def _content(turn: dict[Any, Any]) -> object:
    keys = ("output",) if _type_of(turn) == "function_call_output" else CONTENT_KEYS
    if turn.keys().isdisjoint(keys):
        others = (
            value for key, value in turn.items() if key not in SPEAKER_KEYS and not NOT_CONTENT.fullmatch(str(key))
        )
        return max((value for value in others if isinstance(value, str)), key=len, default=None)
    content = next((turn[key] for key in keys if turn.get(key) is not None), "")
    if isinstance(content, str | bytes | dict) or not hasattr(content, "__len__"):
        return content
    parts = (part if isinstance(part, str) else _as_turn(part) or {} for part in content)
    return [part if isinstance(part, str) else None if part.get("thought") else part.get("text") for part in parts]
