"""What column names say about their columns."""

import re
import unicodedata
from collections.abc import Iterable

from likewise.readers.cells import normalise

TEXT_NAMES = re.compile(
    "(text|content|body|message|sentence|utterance|review|comment|prompt|completion|response|question|answer"
    "|instruction|input|output|generation|conversation|document|description|summary|abstract|tweet|feedback"
    "|texte|texto|testo|tekst|текст|文本|内容|テキスト|本文|텍스트|النص)s?"
)
DETAIL_NAMES = re.compile(
    "id|uuid|name|author|username|date|time|timestamp|url|label|category|topic|intent|tags?|address|location"
)
NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[^\W\d_]+")
NAMES_LISTED = 20
LIKE_DATA = re.compile(r"\w@\w|(?:\d\W{0,2}){7}|\w \w.*[.!]$|(?:\S+\s+){5}.*[^?？؟]$|(?s:.){81}")


def fold(name: object) -> str:
    """Names that differ only in letter case, spaces, hyphens or underscores are the same name."""
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", unicodedata.normalize("NFKC", str(name)).casefold())


def is_text_name(name: str) -> bool:
    return len(name) < 40 and TEXT_NAMES.fullmatch(fold(name)) is not None


def ends_in(words: re.Pattern[str], name: str) -> bool:
    """The last word says what a name is about: `review_text` is a text, and `review_id` is not."""
    return any(words.fullmatch(word.casefold()) for word in NAME_WORD.findall(name)[-1:])


def listed(names: Iterable[str]) -> str:
    """A row of data can be mistaken for a header, so what looks more like a row than a name is only counted."""
    names = list(map(normalise, names))
    shown = [repr(name) for name in names if not LIKE_DATA.search(name)][:NAMES_LISTED]
    rest = [f"{len(names) - len(shown):,} not shown"] if len(names) > len(shown) else []
    return ", ".join(shown + rest)
