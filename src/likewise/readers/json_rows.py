"""JSON Lines, a JSON array, and an array inside one wrapping object, each read a row at a time."""

import json
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Any

from likewise.errors import InputError
from likewise.readers.json_count import count_list_items, count_values
from likewise.readers.table import FEWEST_ROWS, FileTable, longest_record, past_limit
from likewise.readers.text import NOT_A_ROW, Piece, TextFile, TextTable
from likewise.readers.weights import longest_light_row, too_heavy, weigh_text

LINES_SUFFIXES = (".jsonl", ".ndjson", ".jsonlines")
JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"(?>(?:[^"\\\n]|\\.)*)"\s*:|\s*\[\s*"(?>(?:[^"\\\n]|\\.)*)"\s*,\s*"')
ENCODED_START = '"{\\"'
# Files joined end to end have byte-order marks between their rows.
SPACE = re.compile(r"[\s\ufeff]*")
# int refuses very long numbers, and Decimal does not.
DECODER = json.JSONDecoder(parse_int=Decimal, strict=False)


def holds_json(file: TextFile) -> bool:
    is_named = file.suffix in (".json", *LINES_SUFFIXES)
    return is_named or JSON_START.match(file.head) is not None or file.head.startswith(ENCODED_START)


class Scanner:
    """Reads JSON values and punctuation from a window that slides over the file."""

    def __init__(self, file: TextFile) -> None:
        self.file = file
        self.chunks = file.chunks()
        self.text = ""
        self.taken = self.position = self.lines_before = 0
        self.longest_light_row = longest_light_row(file.settings)

    def place(self) -> str:
        line = self.lines_before + self.text.count("\n", 0, self.position) + 1
        return f"Line {line:,} of {self.file.name}"

    def read_more(self) -> bool:
        if len(self.text) - self.taken > longest_record(self.file.settings):
            raise past_limit(self.place(), "max_row_characters", self.file.settings)
        self.check_weight(len(self.text))
        chunk = next(self.chunks, None)
        if chunk is not None:
            self.lines_before += self.text.count("\n", 0, self.taken)
            self.text, self.position, self.taken = self.text[self.taken :] + chunk, self.position - self.taken, 0
        return chunk is not None

    def peek(self) -> str:
        """The next character that is not white space, or nothing at the end of the file."""
        while True:
            if space := SPACE.match(self.text, self.position):
                self.position = space.end()
            if self.position < len(self.text) or not self.read_more():
                return self.text[self.position : self.position + 1]

    def skip(self, mark: str) -> bool:
        found = self.peek() == mark
        self.position += found
        return found

    def expect(self, mark: str) -> None:
        if not self.skip(mark):
            raise self.malformed(f"Expecting '{mark}'")

    def value(self) -> object:
        """The value that starts where `peek` stopped."""
        while True:
            try:
                value, end = DECODER.raw_decode(self.text, self.position)
            except RecursionError:
                raise past_limit(self.place(), "max_json_depth", self.file.settings) from None
            except json.JSONDecodeError as error:
                may_go_on = error.msg.startswith("Unterminated") or error.pos > len(self.text) - 16
                if not (may_go_on and self.read_more()):
                    # The original error holds the text, which is confidential.
                    raise self.malformed(error.msg.removesuffix(" starting at")) from None
            else:
                # A number at the window's edge may have more digits.
                if end < len(self.text) - 2 or not self.read_more():
                    self.check_weight(end)
                    self.check_depth(value, end)
                    self.position = end
                    return value

    def check_weight(self, end: int) -> None:
        if end - self.position > self.longest_light_row and (
            weigh_text(self.text[self.position : end]) > longest_record(self.file.settings)
        ):
            raise too_heavy(self.place(), self.file.settings)

    def check_depth(self, value: object, end: int) -> None:
        limit = self.file.settings.max_json_depth
        if end - self.position > 2 * limit and (
            self.text.count("[", self.position, end) + self.text.count("{", self.position, end) > limit
        ):
            level: list[Any] = [value] if isinstance(value, dict | list) else []
            for _ in range(limit):
                containers = (item.values() if isinstance(item, dict) else item for item in level)
                level = [inner for items in containers for inner in items if isinstance(inner, dict | list)]
            if level:
                raise past_limit(self.place(), "max_json_depth", self.file.settings)

    def take(self, row: object = NOT_A_ROW) -> Piece:
        start, self.taken = self.taken, self.position
        return self.text[start : self.position], row

    def malformed(self, cause: str) -> InputError:
        return InputError(f"{self.place()} is not valid JSON ({cause}); mend or remove the row that starts there.")


class JsonTable(TextTable):
    def __init__(self, file: TextFile, like: FileTable | None) -> None:
        super().__init__(file)
        # Spark's `part-0.json` is JSON Lines, even with one row.
        self.is_document: bool = not (isinstance(like, JsonTable) and not like.is_document) and is_one_document(file)
        self.suffixes = (".json",) if self.is_document else LINES_SUFFIXES
        self.row_separators = b"," if self.is_document else b"\n\r{"

    def plainly_rows(self) -> Iterator[int]:
        if self.is_document:
            return count_list_items(self.file.chunks(), is_wrapped=self.file.head.lstrip().startswith("{"))
        return count_values(self.file.chunks())

    def rows(self) -> Iterator[object]:
        rows = super().rows()
        return map(decoded, rows) if self.is_encoded_twice else rows

    @cached_property
    def is_encoded_twice(self) -> bool:
        """Whether most rows are objects inside strings, as from calling `json.dumps` on rows that were JSON already."""
        first = [decoded(row) for row in islice(super().rows(), FEWEST_ROWS) if row]
        return sum(isinstance(row, dict) for row in first) > len(first) / 2

    def pieces(self) -> Iterator[Piece]:
        scanner = Scanner(self.file)
        if not self.is_document:
            while scanner.peek():
                yield scanner.take(scanner.value())
        elif scanner.peek() == "[":
            yield from array(scanner)
        else:
            yield from self.wrapped_array(scanner)
        if scanner.peek():
            raise scanner.malformed("Extra data")
        yield scanner.take()

    def wrapped_array(self, scanner: Scanner) -> Iterator[Piece]:
        """The rows are the object's one long list. Short lists, such as tags, describe the file."""
        scanner.expect("{")
        long_lists = 0
        while scanner.peek() == '"':
            scanner.value()
            scanner.expect(":")
            if scanner.peek() != "[":
                scanner.value()
            else:
                pieces = array(scanner)
                first = list(islice(pieces, FEWEST_ROWS + 1))
                is_long = len(first) > FEWEST_ROWS
                long_lists += is_long
                if long_lists > 1:
                    break
                yield from ((saved, row if is_long else NOT_A_ROW) for saved, row in first)
                yield from pieces
            scanner.skip(",")
        if long_lists != 1:
            raise InputError(
                f"{self.name} is one JSON object without a single list of at least {FEWEST_ROWS} rows; "
                "save it as JSON Lines or as an array of rows (in pandas, orient='records')."
            )
        scanner.expect("}")

    def pieces_without(self, row_numbers: Container[int]) -> Iterator[Piece]:
        is_first = True
        for saved, row in super().pieces_without(row_numbers):
            if is_first and row is not NOT_A_ROW:
                is_first = False
                saved = saved.replace(",", "", 1) if saved.lstrip().startswith(",") else saved
                saved = saved if self.is_document else saved.lstrip()
            yield saved, row


def decoded(row: object) -> object:
    if isinstance(row, str) and row.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return DECODER.decode(row)
    return row


def array(scanner: Scanner) -> Iterator[Piece]:
    scanner.expect("[")
    yield scanner.take()
    while scanner.peek() != "]":
        yield scanner.take(scanner.value())
        if scanner.peek() != "]":
            scanner.expect(",")
    scanner.expect("]")


def is_one_document(file: TextFile) -> bool:
    """Whether the rows are inside the first value, rather than one value after another."""
    head = file.head.lstrip()
    if not head.startswith(("[", "{")):
        return False
    is_named_lines = file.suffix in LINES_SUFFIXES
    try:
        _, end = DECODER.raw_decode(head)
    except ValueError, RecursionError:
        # The first value is very long, or broken. Reading on will tell which.
        return head.startswith("[") or not (is_named_lines or re.search(r"\}\s*\n\{", head))
    return not head[end:].strip() and (head.startswith("[") or not is_named_lines)
