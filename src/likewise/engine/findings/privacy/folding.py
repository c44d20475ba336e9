"""Text as a reader sees it, so that look-alike letters, invisible characters, spacing and quotes hide nothing."""

import re
import unicodedata
from collections.abc import Callable

from likewise.engine.text.segmentation import split_words

# Cyrillic and Greek letters, each before the Latin one that it or its capital is drawn like.
_LOOK_ALIKES = (
    "аa вb еe кk мm нh оo рp сc тt уy хx іi јj ѕs ԁd ԛq ԝw һh ӏl αa βb εe ζz ηh ιi κk μm νn οo ρp τt υy χx ɡg ıi"
)
LATIN_OF = {case(pair[0]): case(pair[1]) for pair in _LOOK_ALIKES.split() for case in (str.lower, str.upper)}
# Arabic keyboards and Persian ones give different characters for yeh and kaf.
PLAIN_OF = LATIN_OF | {"\u06cc": "\u064a", "\u0649": "\u064a", "\u06a9": "\u0643"}
APOSTROPHES = "'`´ʹʻʼʽ‘’‚‛′"
# Accents, Hebrew and Arabic vowel points, and what is drawn as nothing though Unicode calls it a mark or a letter.
OPTIONAL_MARK = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u0640\u064b-\u065f\u115f\u1160\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]"
HAS_UNSPACED = re.compile(UNSPACED)
GAP_IN_UNSPACED = re.compile(f"(?<={UNSPACED}) +(?={UNSPACED})")
EDGE_OF_UNSPACED = re.compile(f"({UNSPACED}+)")


class _Table(dict[int, str]):
    """For `str.translate`. Each character is worked out when it is first met."""

    def __init__(self, replace: Callable[[str], str]) -> None:
        self._replace = replace

    def __missing__(self, code: int) -> str:
        self[code] = self._replace(chr(code))
        return self[code]


def _plain(character: str) -> str:
    category = unicodedata.category(character)
    if character in APOSTROPHES:
        return "'"
    if category == "Cf":
        return ""
    if category == "Pd" or character == "−":
        return "-"
    if category == "Nd":
        return str(unicodedata.decimal(character))
    bare = OPTIONAL_MARK.sub("", unicodedata.normalize("NFKD", character))
    return unicodedata.normalize("NFC", "".join(PLAIN_OF.get(each, each) for each in bare))


def _letter_or_space(character: str) -> str:
    if character in APOSTROPHES or character == "_":
        return ""
    return character if unicodedata.category(character)[0] in "LMN" else " "


_PLAIN, _LETTERS = _Table(_plain), _Table(_letter_or_space)


def fold(text: str) -> str:
    """Letter case is kept."""
    return text if text.isascii() else text.translate(_PLAIN)


def folded_words(text: str) -> list[str]:
    """Runs of letters and digits. In scripts without spaces, ICU finds the words whatever spaces were typed."""
    letters = fold(text).translate(_LETTERS)
    if letters.isascii() or not HAS_UNSPACED.search(letters):
        return letters.split()
    pieces = EDGE_OF_UNSPACED.split(GAP_IN_UNSPACED.sub("", letters))
    return [word for odd, piece in enumerate(pieces) for word in (split_words(piece) if odd % 2 else piece.split())]
