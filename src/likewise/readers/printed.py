"""Nested values that were saved in a cell as Python, NumPy or DuckDB prints them."""

import ast
import re
import warnings

TOKEN = re.compile(
    r"""\s*+(?:
        (?P<quoted>'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+")
      | (?P<opening>[\[{]|[\w.]*+\()
      | (?P<closing>[\]})])
      | (?P<bare>[^,:'"\[\]{}()]++)
      | [,:]
    )""",
    re.VERBOSE | re.DOTALL,
)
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
            stack[-1][1].append(_unquoted(token["quoted"]))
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


def _unquoted(literal: str) -> object:
    if "\\" not in literal:
        return literal[1:-1]
    try:
        with warnings.catch_warnings(action="ignore"):
            # DuckDB escapes only quotation marks and backslashes.
            return ast.literal_eval(literal.replace("\n", r"\n").replace("\r", r"\r").replace("\0", r"\x00"))
    except SyntaxError:
        raise ValueError("a bad escape") from None
