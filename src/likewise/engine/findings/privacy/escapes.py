"""Text without the escapes of JSON, HTML and web addresses, which tool calls and scraped pages are full of."""

import html
import re
from urllib.parse import unquote

_ESCAPE = re.compile(r"(?:(?<!\\)\\++u[0-9A-Fa-f]{4})+|(?<!\\)\\++[nrt]|&(?:amp;)?#?\w{2,8};|(?:%[0-9A-Fa-f]{2})+")


def unescaped(text: str) -> str:
    return _ESCAPE.sub(_decoded, text) if "\\" in text or "&" in text or "%" in text else text


def _decoded(match: re.Match[str]) -> str:
    escape = match[0]
    if escape[0] == "&":
        return html.unescape(html.unescape(escape))
    if escape[0] == "%":
        return escape if "\ufffd" in (text := unquote(escape)) else text
    if "u" in escape:
        return bytes.fromhex(re.sub(r"\\+u", "", escape)).decode("utf-16-be", "replace")
    return "\n"
