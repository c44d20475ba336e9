"""Words and sentences, in any language."""

from icu4py.breakers import SentenceBreaker, WordBreaker


def split_words(text: str) -> list[str]:
    return [piece for piece in WordBreaker(text, "") if piece.isalnum() or any(map(str.isalnum, piece))]


def count_sentences(text: str) -> int:
    return max(1, sum(any(map(str.isalnum, piece)) for piece in SentenceBreaker(text, "")))
