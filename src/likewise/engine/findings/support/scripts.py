"""Words in writing systems that may be out of place."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

# The first word of a letter's Unicode name. The scripts of Japanese count as one, since a row may use any of them.
SCRIPTS = {"HIRAGANA": "CJK", "KATAKANA": "CJK"} | {
    name: name
    for name in (
        "CJK", "HANGUL", "CYRILLIC", "GREEK", "ARABIC", "HEBREW", "THAI", "LAO", "KHMER", "MYANMAR", "ARMENIAN",
        "GEORGIAN", "ETHIOPIC", "DEVANAGARI", "BENGALI", "GUJARATI", "GURMUKHI", "TAMIL", "TELUGU", "KANNADA",
        "MALAYALAM", "SINHALA",
    )
}  # fmt: skip
# Fewer letters are a symbol or an emoticon, as in "αβ T cells".
MIN_LETTERS, MIN_GREEK_LETTERS = 2, 3

# Every language borrows names, units and addresses in Latin letters, so only a plain word in lower case counts.
LATIN = re.compile("[A-Za-z]")
LATIN_WORD = re.compile(r"(?<![A-Za-z0-9./@#_-])[a-z]{4,}(?![A-Za-z0-9/@_-]|[.:]\S)")
# A script that over this share of real rows use is their own, and is not searched for.
HOME_SHARE = 0.5


def word_patterns(synthetic: Sequence[str], real: Sequence[str]) -> list[re.Pattern[str]]:
    """A pattern for the words of each script that the synthetic rows use, and most real rows do not."""
    ours = _letters(synthetic)
    patterns = [LATIN_WORD]
    for script, theirs in _letters(real).items() if ours else ():
        if script in ours:
            ours[script] += theirs
    for script, letters in ours.items():
        patterns.append(re.compile(f"[{letters}]{{{MIN_GREEK_LETTERS if script == 'GREEK' else MIN_LETTERS},}}"))
    return [pattern for pattern in patterns if not _is_at_home(LATIN if pattern is LATIN_WORD else pattern, real)]


def _is_at_home(script: re.Pattern[str], real: Sequence[str]) -> bool:
    return sum(map(bool, map(script.search, real))) > HOME_SHARE * len(real)


def _letters(texts: Sequence[str]) -> dict[str, str]:
    characters: set[str] = set()
    for text in texts:
        if not text.isascii():
            characters.update(text)
    letters = defaultdict[str, str](str)
    for character in sorted(characters):
        script = SCRIPTS.get(unicodedata.name(character, "").partition(" ")[0])
        if script and unicodedata.category(character)[0] in "LM":
            letters[script] += character
    return letters
