"""The output files of model providers' batch services, in which a row is one request and its outcome."""

from collections.abc import Sequence
from typing import Any

REPLY = "reply"
"""The name of the column that the replies make."""

REQUEST_KEYS = ("custom_id", "recordId", "key", "request")
BODIES = (("response", "body"), ("result", "message"), ("response",), ("modelOutput",))
CONTENTS = (
    ("choices", 0, "message", "content"),  # OpenAI's chat completions, and Azure, Mistral, Groq and vLLM
    ("choices", 0, "text"),
    ("candidates", 0, "content", "parts"),  # Gemini
    ("output", "message", "content"),  # Bedrock's Converse and Nova
    ("output",),  # OpenAI's Responses
    ("content",),  # Anthropic
    ("generation",),  # Llama, Titan and Mistral on Bedrock
    ("results", 0, "outputText"),
    ("outputs", 0, "text"),
)
# What only a provider's answer holds. A table of one's own may have `custom_id` and `response.content` too.
SIGNS = (
    *(("response", key) for key in ("status_code", "body", "candidates", "stop_reason", "choices")),
    ("result", "message"),
    ("result", "error"),
    ("modelOutput",),
    ("error", "message"),
)
TEXT_PARTS = (None, "text", "output_text", "message")


def could_be_request(row: object) -> bool:
    """A table that was made from batch output has its own text beside the provider's fields."""
    return (
        isinstance(row, dict)
        and not row.keys().isdisjoint(REQUEST_KEYS)
        and not any(isinstance(row.get(key), str) and row[key] for key in ("text", REPLY, "response"))
    )


def has_outcome(row: object) -> bool:
    return any(_at(row, sign) is not None for sign in SIGNS)


def reply_of(row: object) -> str | None:
    """None for a request that failed."""
    if str(_at(row, ("response", "status_code")) or 200)[0] != "2":
        return None
    body = next((found for path in BODIES if (found := _at(row, path)) is not None), None)
    return next((_text(found) for path in CONTENTS if (found := _at(body, path)) is not None), None)


def _text(content: object) -> str:
    """Without reasoning and tool calls."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(_text, content)))
    if isinstance(content, dict) and content.get("type") in TEXT_PARTS and not content.get("thought"):
        return _text(content.get("text") or content.get("content"))
    return content if isinstance(content, str) else ""


def _at(value: Any, path: Sequence[str | int]) -> Any:
    for step in path:
        if isinstance(step, int):
            value = value[step] if isinstance(value, list) and value else None
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value
