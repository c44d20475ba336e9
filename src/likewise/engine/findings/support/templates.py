"""The wording that many rows share by design, such as an instruction or a fixed turn, and rows without it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import nsmallest

from xxhash import xxh3_64_intdigest

from likewise.engine.text.segmentation import split_words, word_spans

Template = frozenset[tuple[str, ...]]

NGRAM = 4
SAMPLED_ROWS, SAMPLED_CHARACTERS = 300, 20_000
MIN_ROWS = 6
# A reference may mix many templates. In synthetic rows, what fewer than half share may be a collapse.
REFERENCE_SHARE, SYNTHETIC_SHARE = 0.05, 0.5
# A stock phrase that is less of a row than this does not hide the rest.
MIN_SHARE_OF_ROW = 0.3


def find_template(reference: Sequence[Sequence[str]], synthetic: Sequence[Sequence[str]]) -> Template:
    """Takes the texts of each field of each side."""
    sides = (reference, REFERENCE_SHARE), (synthetic, SYNTHETIC_SHARE)
    return frozenset(gram for fields, share in sides for texts in fields for gram in _shared(texts, share))


def own_texts(texts: Sequence[str], template: Template) -> Sequence[str]:
    """A text that is nothing but template stays as it is."""
    return [_without(text, template) or text for text in texts] if template else texts


def template_words(words: Sequence[str], template: Template) -> set[int]:
    return {start + step for start, gram in enumerate(_ngrams(words)) if gram in template for step in range(NGRAM)}


def _shared(texts: Sequence[str], share: float) -> Template:
    # Chosen by content, so that row order changes nothing.
    sample = nsmallest(SAMPLED_ROWS, set(texts), key=lambda text: xxh3_64_intdigest(text.encode()))
    counts = Counter(gram for text in sample for gram in set(_ngrams(split_words(text[:SAMPLED_CHARACTERS]))))
    return frozenset(gram for gram, count in counts.items() if count >= max(MIN_ROWS, share * len(sample)))


def _without(text: str, template: Template) -> str:
    words = split_words(text)
    shared = template_words(words, template)
    if len(shared) < MIN_SHARE_OF_ROW * len(words) or not shared:
        return text
    # Each word keeps the punctuation and space that follow it.
    starts = [start for start, _ in word_spans(text)]
    pieces = zip(starts, [*starts[1:], len(text)], strict=True)
    return "".join(text[start:end] for place, (start, end) in enumerate(pieces) if place not in shared).strip()


def _ngrams(words: Sequence[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[step:] for step in range(NGRAM)), strict=False)
