"""Keys, passwords and ids with letters, known by how hard they are to guess and not by their form."""

import re
from collections.abc import Collection, Iterator
from string import ascii_lowercase

from likewise.engine.findings.privacy.folding import fold
from likewise.engine.findings.privacy.identifiers import Identifier

MIN_CHARACTERS, MAX_CHARACTERS = 7, 64
MIN_BITS = 26
"""Above terms such as "COVID-19" and "RTX4090", and below a letter with seven digits."""
DIGIT_BITS, LETTER_BITS, WORD_BITS = 3.3, 4.7, 11
MIN_DIGITS, MIN_RUNS = 4, 4
# A key with few digits changes case far more often than a name in camel case. In capitals, it cannot be said aloud.
MIN_LETTERS_ALONE, MAX_LETTERS_PER_CASE = 20, 3
MAX_GAP = 2

PIECE = re.compile("[A-Za-z0-9]+")
_CANDIDATE = re.compile(rf"(?<![A-Za-z0-9])(?=[\w-]{{{MIN_CHARACTERS}}})[A-Za-z0-9]+(?:[-_][A-Za-z0-9]+)*", re.ASCII)
_BASE64 = re.compile(r"(?<![A-Za-z0-9])[A-Za-z0-9][A-Za-z0-9/+]{30,}[A-Za-z0-9]")
_WORTH_READING = re.compile(rf"\d|[A-Za-z/+]{{{MIN_LETTERS_ALONE}}}")
_RUN = re.compile(r"\d+|[A-Za-z]+")
_CASE_RUN = re.compile("[A-Z]?[a-z]+|[A-Z]")
_MOMENT = re.compile(r"(?:19|20)\d\d-?[01]\d-?[0-3]\d(?:T[\d:.]+Z?)?(?!\w)")
# Alphabets and standards, which any program may hold.
_WELL_KNOWN = re.compile(
    rf"(?:{ascii_lowercase}|abcdef|0123456789|1234567890)+|ISO[-_]?\d{{4,5}}(?:[-_]\d+)?", re.IGNORECASE
)
_UNSAYABLE = re.compile("[^AEIOUY]{4}")
_PASSWORD_WORDS = (
    "pass(?:word|code|phrase|wort)|passwd|pwd|kennwort|mot de passe|contraseña|senha|wachtwoord|hasło|şifre|пароль"
    "|Пароль|密码|密碼|パスワード|비밀번호|كلمة المرور"
)
_PASSWORD_CUE = re.compile(fold(_PASSWORD_WORDS), re.IGNORECASE)
_WORDS_AFTER_CUE = 4
# As in "my password for Office365".
_BEFORE_A_SERVICE = re.compile(r" (?:for|on|in|into|of|at) $")
_TOKEN = re.compile(r"[A-Za-z0-9][!#-&(-+\--9;<>-~]*")
_PASSWORD_LIKE = re.compile(r"[A-Za-z].*\d|\d.*[A-Za-z].*\W|\w[!#$%&*+?@^~]\w|\w-\w+-\w")


def find_codes(text: str, field: str = "") -> list[Identifier]:
    """`text` is folded. A `field` named like a password says that it holds one."""
    found = list(_passwords(text, 0)) if _PASSWORD_CUE.search(field) else []
    for cue in _PASSWORD_CUE.finditer(text):
        found += _passwords(text, cue.end())
    if _WORTH_READING.search(text):
        for candidate in _CANDIDATE.finditer(_MOMENT.sub(lambda moment: " " * len(moment[0]), text)):
            if not candidate[0].isdigit() and _is_hard_to_guess(candidate[0]):
                # A key is as good without its prefix.
                parts = filter(_is_hard_to_guess, PIECE.findall(candidate[0]))
                yielded = dict.fromkeys(
                    map(_spelling, [candidate[0], *(p for p in parts if len(p) >= 2 * MIN_CHARACTERS)])
                )
                found.append(Identifier(tuple(yielded), candidate.span()))
        for key in _BASE64.finditer(text):
            pieces = PIECE.findall(key[0])
            if 1 < len(pieces) <= len(key[0]) / MIN_CHARACTERS and _is_random("".join(pieces)):
                found.append(Identifier((_spelling(key[0]),), key.span()))
    return found


def heads_of(spellings: Collection[str]) -> set[str]:
    return {spelling[:length] for spelling in spellings for length in range(1, MIN_CHARACTERS)}


def find_known_codes(text: str, spellings: Collection[str], heads: Collection[str]) -> Iterator[Identifier]:
    """Where `text` holds one of the `spellings`, whatever its case and whatever parts its pieces."""
    if not any(piece[: MIN_CHARACTERS - 1] in heads for piece in PIECE.findall(text.lower())):
        return
    pieces = list(PIECE.finditer(text))
    for place, first in enumerate(pieces):
        joined, end = "", first.start()
        for piece in pieces[place : place + MAX_CHARACTERS // 4]:
            joined += piece[0].lower()
            if piece.start() - end > MAX_GAP or joined[: MIN_CHARACTERS - 1] not in heads:
                break
            end = piece.end()
            if joined[:MAX_CHARACTERS] in spellings:
                yield Identifier((joined[:MAX_CHARACTERS],), (first.start(), end))


def _passwords(text: str, start: int) -> Iterator[Identifier]:
    for _, token in zip(range(_WORDS_AFTER_CUE), _TOKEN.finditer(text, start), strict=False):
        word = token[0].rstrip(".)")
        if _BEFORE_A_SERVICE.search(text, max(start, token.start() - len(" into ")), token.start()):
            continue
        if len(_spelling(word)) >= MIN_CHARACTERS and _PASSWORD_LIKE.search(word[:MAX_CHARACTERS]):
            yield Identifier((_spelling(word),), (token.start(), token.start() + len(word)))


def _is_hard_to_guess(code: str) -> bool:
    if _WELL_KNOWN.fullmatch(code):
        return False
    if any(map(_is_random, PIECE.findall(code))):
        return True
    # Words joined on by hyphens, as in "12-year-old", and the zeros of round numbers are easy to guess.
    pieces = [piece for piece in PIECE.findall(code) if not (piece.isalpha() and piece[1:].islower())]
    runs = [_RUN.findall(piece) for piece in pieces]
    digits = sum(character in "123456789" for piece in pieces for character in piece)
    letters = [run for each in runs for run in each if run.isalpha()]
    bits = DIGIT_BITS * digits + sum(min(LETTER_BITS * len(run), WORD_BITS) for run in letters)
    return bool(letters) and bits >= MIN_BITS and (digits >= MIN_DIGITS or max(map(len, runs)) >= MIN_RUNS)


def _is_random(piece: str) -> bool:
    if len(piece) < MIN_LETTERS_ALONE:
        return False
    if piece.isupper():
        return bool(_UNSAYABLE.search(piece))
    return len(piece) <= MAX_LETTERS_PER_CASE * len(_CASE_RUN.findall(piece))


def _spelling(code: str) -> str:
    return "".join(PIECE.findall(code)).lower()[:MAX_CHARACTERS]
