"""Keys, passwords and ids with letters, known by how hard they are to guess and not by their form."""

import re
from collections.abc import Collection, Iterator

from likewise.engine.findings.privacy.folding import fold
from likewise.engine.findings.privacy.identifiers import Identifier

MIN_CHARACTERS, MAX_CHARACTERS = 7, 64
MIN_BITS = 26
"""Above terms such as "COVID-19" and "RTX4090", and below a letter with seven digits."""
DIGIT_BITS, LETTER_BITS, WORD_BITS = 3.3, 4.7, 11
MIN_DIGITS, MIN_RUNS = 4, 4
# A key without digits changes case every few letters, far more often than a name in camel case.
MIN_LETTERS_ALONE, MAX_LETTERS_PER_CASE = 20, 3
MAX_GAP = 2

PIECE = re.compile("[A-Za-z0-9]+")
_CANDIDATE = re.compile(rf"(?<![A-Za-z0-9])(?=[\w-]{{{MIN_CHARACTERS}}})[A-Za-z0-9]+(?:[-_][A-Za-z0-9]+)*", re.ASCII)
_WORTH_READING = re.compile(rf"\d|[A-Za-z]{{{MIN_LETTERS_ALONE}}}")
_RUN = re.compile(r"\d+|[A-Za-z]+")
_CASE_RUN = re.compile("[A-Z]?[a-z]+|[A-Z]")
_MOMENT = re.compile(r"(?:19|20)\d\d-?[01]\d-?[0-3]\d(?:T[\d:.]+Z?)?(?!\w)")
_PASSWORD_WORDS = (
    "pass(?:word|code|phrase|wort)|passwd|pwd|kennwort|mot de passe|contraseña|senha|wachtwoord|hasło|şifre|пароль"
    "|Пароль|密码|密碼|パスワード|비밀번호|كلمة المرور"
)
_PASSWORD_CUE = re.compile(fold(_PASSWORD_WORDS), re.IGNORECASE)
_WORDS_AFTER_CUE = 4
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
        if len(_spelling(word)) >= MIN_CHARACTERS and _PASSWORD_LIKE.search(word[:MAX_CHARACTERS]):
            yield Identifier((_spelling(word),), (token.start(), token.start() + len(word)))


def _is_hard_to_guess(code: str) -> bool:
    if code.isalpha():
        is_mixed = not code.isupper() and len(code) <= MAX_LETTERS_PER_CASE * len(_CASE_RUN.findall(code))
        return len(code) >= MIN_LETTERS_ALONE and is_mixed
    # Words joined on by hyphens, as in "12-year-old", and the zeros of round numbers are easy to guess.
    pieces = [piece for piece in PIECE.findall(code) if not (piece.isalpha() and piece[1:].islower())]
    if len(pieces) == 1 and pieces[0].isalpha():
        return _is_hard_to_guess(pieces[0])
    runs = [_RUN.findall(piece) for piece in pieces]
    digits = sum(character in "123456789" for piece in pieces for character in piece)
    letters = [run for each in runs for run in each if run.isalpha()]
    bits = DIGIT_BITS * digits + sum(min(LETTER_BITS * len(run), WORD_BITS) for run in letters)
    return bool(letters) and bits >= MIN_BITS and (digits >= MIN_DIGITS or max(map(len, runs)) >= MIN_RUNS)


def _spelling(code: str) -> str:
    return "".join(PIECE.findall(code)).lower()[:MAX_CHARACTERS]
