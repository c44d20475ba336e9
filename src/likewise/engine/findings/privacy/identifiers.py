"""E-mail addresses and phone, card and account numbers, however they are spaced.

The reference is read strictly, so that dates, prices and sums are not taken for identifiers. Other rows are read
loosely, since all that matters there is whether they hold the same characters.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import log2, log10

from likewise.engine.findings.privacy.folding import fold

MIN_DIGITS, MIN_UNLABELLED_DIGITS, MAX_DIGITS = 7, 9, 19
PHONE_DIGITS_WITH_COUNTRY = (11, 12, 13)
MAX_GROUPS = 7
LABEL_CHARACTERS = 25

_WORTH_READING = re.compile(r"@|\d(?:\W{0,3}\d){5}")
# Letters of the scripts that put spaces round an address.
_LETTER = r"0-9A-Za-z\u00c0-\u024f\u0370-\u052f"
_EMAIL = re.compile(rf"[{_LETTER}_][{_LETTER}_.%+-]{{0,63}}@(?:[{_LETTER}-]{{1,63}}\.){{1,8}}[{_LETTER}]{{2,24}}")
# Markdown's emphasis, an ellipsis or a dash.
_BEFORE_ADDRESS = re.compile(r"^[^@]*(?:\.\.|--)|^_+")
_IBAN = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]{2}\d{2}(?:[ -]?[A-Za-z0-9]){11,30}")
_CARD = re.compile(r"(?<!\d)(?<!\d\.)(?:\d{13,19}|\d{4}([ -])\d{4}\1\d{4}\1\d{4}|\d{4}([ -])\d{6}\2\d{4,5})(?!\d)")
_LETTERED = re.compile(r"(?<![A-Za-z0-9/])[A-Z]{2,6}-?(\d{6,19})(?![A-Za-z0-9])")
_DATE = re.compile(
    r"(?<![\d+])(?<!\d[./-])(?:(?:1[89]|20)\d\d([./-])[01]?\d\1[0-3]?\d|[0-3]?\d([./-])[0-3]?\d\2(?:1[89]|20)?\d\d)"
    r"(?![./-]?\d)"
)
_NUMBER = re.compile(r"(?:\+ ?)?\(?\d+(?:(?:[ .-]|\) ?-?| ?\(| - |(?<=\d{3})/(?=\d{3}))\d+)*")
_HYPHENATED = re.compile(r"(?<!\d)(?:\+\d{1,3} )?(?:\(\d+\) ?)?\d+(?:-\d+)+")
_GROUP = re.compile(r"\d+")
_CURRENCY = r"[$¢-¥\u20a0-\u20bf]|(?<![A-Za-z])(?:USD|EUR|GBP|JPY|CNY|INR|Rs|Rp)(?![A-Za-z])"
_AMOUNT_BEFORE = re.compile(rf"(?:{_CURRENCY}|ISBN(?:-1[03])?:?|\d ?[=*×x^+÷]|<<|>>)\.? ?$")
_AMOUNT_AFTER = re.compile(rf" ?(?:{_CURRENCY}|[%=円元원]|[*×^+÷] ?\d|dollars|euros?\b)|>>")
# The digits of a decimal, a fraction or a web address.
_PART_BEFORE, _PART_AFTER = re.compile(r"(?:\d[,:]|\w/)$"), re.compile(r",\d\d?(?!\d)")
_LABEL = re.compile(
    fold(
        r"(?:\b(?:acc(?:oun)?t|a/c|tel|t[eé]l[eé](?:ph|f)on|phone|call|mobile|cell|fax|konto|cuenta|compte|cont[ao]|тел|счет"
        r"|pass(?:port|word|code)|mrn|patient|policy|member|licen[cs]e|ssn)"
        r"|电话|電話|账号|帳號|口座|전화|계좌|هاتف|حساب)\D*$"
    ),
    re.IGNORECASE,
)
_COMPACT_DATE = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d(?:\d{4}|\d{6})?")
_TIME_FIELD = re.compile(
    r"(?i:time|timestamp)$|(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?i:date|created|updated|at|ts|ms)$"
)
# A date of birth is often saved with midnight as its time.
_CLOCK = re.compile(r"(?<![\d:+-])(?!00:00)\d\d?:\d\d")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")


@dataclass(frozen=True)
class Identifier:
    spellings: tuple[str, ...]
    """Its characters without spacing. A phone number is also spelt without its country code."""
    span: tuple[int, int]


def find_identifiers(text: str, *, strictly: bool, field: str = "") -> list[Identifier]:
    """`text` is folded. The name of its `field` may say what a number is."""
    if not _WORTH_READING.search(text) or (text.isdigit() and is_timestamp(text, field)):
        return []
    found: list[Identifier] = []
    for read in (_emails, _ibans, _cards, _lettered):
        taken = list(read(text))
        found += taken
        if strictly and taken:
            text = _blank(text, taken)
    for number in _NUMBER.finditer(_DATE.sub(lambda date: "\0" * len(date[0]), text)):
        if len(number[0]) >= MIN_DIGITS:
            found += _phones_and_accounts(text, number, field) if strictly else _stretches(number)
    return found


def is_timestamp(text: str, field: str) -> bool:
    return bool(_TIME_FIELD.search(field) if text.isdigit() else _CLOCK.search(text))


def _blank(text: str, identifiers: list[Identifier]) -> str:
    characters = list(text)
    for start, end in (identifier.span for identifier in identifiers):
        characters[start:end] = "\0" * (end - start)
    return "".join(characters)


def _emails(text: str) -> Iterator[Identifier]:
    for email in _EMAIL.finditer(text) if "@" in text else ():
        address = _BEFORE_ADDRESS.sub("", email[0])
        yield Identifier((address.casefold(),), (email.end() - len(address), email.end()))


def _ibans(text: str) -> Iterator[Identifier]:
    for match in _IBAN.finditer(text):
        # The pattern runs on into the next words, so the checksum says where the number ends.
        for group in re.finditer(r"[^ -]+", match[0]):
            iban = re.sub("[ -]", "", match[0][: group.end()]).upper()
            is_shaped = len(iban) >= 15 and sum(map(str.isdigit, iban)) >= 10
            if is_shaped and int("".join(str(int(c, 36)) for c in iban[4:] + iban[:4])) % 97 == 1:
                yield Identifier((iban,), (match.start(), match.start() + group.end()))
                break


def _cards(text: str) -> Iterator[Identifier]:
    for card in _CARD.finditer(text):
        digits = _digits(card[0])
        luhn = sum(sum(divmod(int(digit) << place % 2, 10)) for place, digit in enumerate(reversed(digits)))
        if luhn % 10 == 0 and digits[0] in "23456" and not _is_sum(text, card):
            yield Identifier((digits,), card.span())


def _lettered(text: str) -> Iterator[Identifier]:
    for code in _LETTERED.finditer(text):
        if not re.match(f"{_CURRENCY}|ISBN", code[0]):
            is_long = len(code[1].lstrip("0")) >= MIN_DIGITS
            yield Identifier((code[0].replace("-", ""), *(_spellings(code[1]) if is_long else ())), code.span())


def _phones_and_accounts(text: str, number: re.Match[str], field: str) -> Iterator[Identifier]:
    # A space may part the groups of one number, or part a hyphenated number from another figure.
    parts = [part for part in _HYPHENATED.finditer(text, *number.span()) if part.span() != number.span()]
    for candidate in () if _is_amount(text, number) else (number, *parts):
        if _is_phone_or_account(candidate[0], _before(text, candidate) or field.replace("_", " ")):
            yield Identifier(_spellings(candidate[0]), candidate.span())


def _before(text: str, number: re.Match[str]) -> str:
    return text[max(0, number.start() - LABEL_CHARACTERS) : number.start()]


def _is_amount(text: str, number: re.Match[str]) -> bool:
    before = _before(text, number)
    is_part = number[0].isdigit() and (_PART_BEFORE.search(before) or _PART_AFTER.match(text, number.end()))
    return bool(is_part) or _is_sum(text, number)


def _is_sum(text: str, number: re.Match[str]) -> bool:
    return bool(_AMOUNT_BEFORE.search(_before(text, number)) or _AMOUNT_AFTER.match(text, number.end()))


def _is_phone_or_account(number: str, before: str) -> bool:
    groups = _GROUP.findall(number)
    digits = "".join(groups)
    if not MIN_DIGITS <= len(digits) <= MAX_DIGITS or len(set(digits)) < 3 or re.fullmatch(r"\+?\d+\.\d+", number):
        return False
    if len(groups) > MAX_GROUPS:
        return False
    if number.startswith("+") or (_LABEL.search(before) and not digits.endswith("00000")):
        return True
    if " - " in number or digits.endswith("00000") or _COMPACT_DATE.fullmatch(number) or _is_constant(number):
        return False
    if number.startswith(("0", "(0")):
        return len(digits) >= MIN_UNLABELLED_DIGITS - 1 and len(groups[0]) > 1
    return len(digits) >= MIN_UNLABELLED_DIGITS and not _is_series(groups)


def _is_constant(number: str) -> bool:
    """What any program may hold: the digits in order, or a number next to a power of two or ten."""
    if not number.isdigit():
        return False
    powers = 2 ** round(log2(int(number))), 10 ** round(log10(int(number)))
    return number in "01234567890 9876543210" or any(abs(int(number) - power) < 10 for power in powers)


def _is_series(groups: list[str]) -> bool:
    """A range of pages, a list of years or small numbers, or a figure grouped in thousands."""
    if len(groups) == 1:
        return False
    steps = {int(second) - int(first) for first, second in pairwise(groups)}
    return (
        (len(groups) == 2 and len(groups[0]) == len(groups[1]) and groups[0][0] == groups[1][0] and min(steps) > 0)
        or (len(groups) > 2 and len(steps) == 1)
        or all(_YEAR.fullmatch(group) for group in groups)
        or max(map(len, groups)) <= 2
        or any(len(group) == 1 for group in groups[1:-1])
        or groups[-1] == "000"
        or (len(groups[0]) < 3 and all(len(group) == 3 for group in groups[1:]))
    )


def _stretches(number: re.Match[str]) -> Iterator[Identifier]:
    """Every run of its groups that is long enough, since other figures may stand next to an identifier."""
    groups = list(_GROUP.finditer(number.string, *number.span()))
    for place, first in enumerate(groups):
        start, digits = first.start() if place else number.start(), 0
        for last in groups[place : place + MAX_GROUPS]:
            digits += len(last[0])
            if MIN_DIGITS <= digits <= MAX_DIGITS:
                yield Identifier(_spellings(number.string[start : last.end()]), (start, last.end()))


def _spellings(number: str) -> tuple[str, ...]:
    digits = _digits(number.replace("(0)", "")).lstrip("0")
    is_international = number.startswith(("+", "00", "1-", "1 "))
    may_be_international = is_international or (number.isdigit() and len(digits) in PHONE_DIGITS_WITH_COUNTRY)
    national = [digits[length:].lstrip("0") for length in (1, 2, 3) if may_be_international]
    fewest = MIN_DIGITS + 1 if is_international else MIN_UNLABELLED_DIGITS
    return (digits, *(spelling for spelling in national if len(spelling) >= fewest))


def _digits(number: str) -> str:
    return "".join(_GROUP.findall(number))
