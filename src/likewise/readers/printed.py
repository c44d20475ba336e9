"""Nested values that were saved in a cell as Python, NumPy or DuckDB prints them."""

import re

TOKEN = re.compile(
    r"""\s*+(?:
        (?P<quoted>'(?>(?:[^'\\]++|\\.)*)'|"(?>(?:[^"\\]++|\\.)*)")
      | (?P<opening>[\[{]|[\w.]*+\()
      | (?P<closing>[\]})])
      | (?P<bare>[^,:='"\[\]{}()]++)
      | [,:=]
    )""",
    re.VERBOSE | re.DOTALL,
)
ESCAPE = re.compile(r"\\(x[\da-f]{2}|u[\da-f]{4}|U00[\da-f]{6}|.)", re.DOTALL | re.ASCII)
CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
BRACKETS = ("[]", "{}", "()")
WRAPPER = re.compile(r"(array|list|np\.\w+)\(")
NULLS = ("None", "NULL", "nan", "NaT", "<NA>")
MAX_DEPTH = 64


def parse_printed(cell: str) -> object:
    """Every scalar comes back as a string or None. Commas are optional, since NumPy leaves them out of arrays."""
    stack: list[tuple[str, list[object]]] = [("", [])]
    place, end = 0, len(cell.rstrip())
    while place < end:
        token = TOKEN.match(cell, place)
        if not token or len(stack) > MAX_DEPTH:
            raise ValueError("not a printed value")
        place = token.end()
        if token["opening"]:
            stack.append((token["opening"], []))
        elif token["closing"]:
            value = _closed(*stack.pop(), token["closing"])
            stack[-1][1].append(value)
        elif token["quoted"]:
            stack[-1][1].append(ESCAPE.sub(_unescaped, token["quoted"][1:-1]))
        elif token["bare"]:
            stack[-1][1].append(None if token["bare"].strip() in NULLS else token["bare"].strip())
    ((_, (value,)),) = stack
    return value


def _closed(opening: str, items: list[object], closing: str) -> object:
    if opening[-1:] + closing not in BRACKETS:
        raise ValueError("unbalanced brackets")
    if opening == "{":
        return dict(zip(map(str, items[::2]), items[1::2], strict=True))
    return items[0] if items and WRAPPER.fullmatch(opening) else items


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else CONTROLS.get(code, code)
