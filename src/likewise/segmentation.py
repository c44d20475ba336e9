"""Words and sentences, in any language."""

from icu4py.breakers import SentenceBreaker, WordBreaker


def split_words(text: str) -> list[str]:
    return [piece for piece in WordBreaker(text, "") if piece.isalnum() or any(map(str.isalnum, piece))]


def word_spans(text: str) -> list[tuple[int, int]]:
    """Where each word of `split_words` starts and ends in `text`."""
    spans, end = [], 0
    for word in split_words(text):
        start = text.index(word, end)
        end = start + len(word)
        spans.append((start, end))
    return spans


def count_sentences(text: str) -> int:
    return max(1, sum(any(map(str.isalnum, piece)) for piece in SentenceBreaker(text, "")))
