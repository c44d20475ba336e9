"""Real corpora, and a way to plant each kind of defect in them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from random import Random

from icu4py.breakers import SentenceBreaker

from benchmarks.public_data import read_texts
from likewise.engine.text.segmentation import word_spans

# Planted rows are made from this many rows that are kept apart, so that trials share their embeddings.
DONORS = 300
# In a shorter row, a changed word is no light edit.
MIN_EDITED_WORDS = 4


@dataclass(frozen=True)
class Source:
    texts: Sequence[str]
    labels: Sequence[str]
    other_topic: Sequence[str]
    other_language: Sequence[str]
    language: str

    @property
    def donors(self) -> Sequence[str]:
        return self.texts[:DONORS]

    @property
    def space(self) -> str:
        return "" if self.language == "zh" else " "


# Model-written keywords, which label the corpora that have no topic labels by the first one that a row holds.
KEYWORDS = {
    "hotel-reviews-de": "frühstück personal lage bad|dusche bett laut|lärm preis|teuer sauber|schmutz",
    "hotel-reviews-zh": "早餐 服务|服務|前台 位置|地點|交通 浴|洗|卫生间 床 隔音|吵 价|價 干净|乾淨",
    "hotel-reviews-es": "desayuno personal ubicaci baño|ducha cama ruido precio|caro limpi|sucio",
    "math-questions": r"\$ mile|meter|feet hour|minute student|class old|age\b pound|kg book|page cookie|cake",
}
GREETINGS = {"en": "Hello, ", "de": "Hallo, ", "zh": "你好，", "es": "Hola, "}
FILLERS = {"en": "really also just", "de": "wirklich auch eben", "zh": "真的 也 就", "es": "realmente también ya"}
PREAMBLES = {
    "en": "Sure, here is an example: ",
    "de": "Natürlich, hier ist ein Beispiel: ",
    "zh": "当然，下面是一个例子：",
    "es": "Claro, aquí tienes un ejemplo: ",
}
DEBRIS = ("{}<|im_end|>", "### Response: {}", "{} [Your Name]", "I'm sorry, but I can't help with that request.")


def sentences(name: str) -> list[str]:
    return [sentence for text in read_texts(name) for sentence in sentences_of(text)]


def sentences_of(text: str) -> list[str]:
    pieces = (piece.strip() for piece in SentenceBreaker(text, ""))
    return [piece for piece in pieces if any(map(str.isalpha, piece))]


@cache
def load_source(name: str) -> Source:
    """No corpus of hotel reviews has 2,000 rows, so each of their sentences is a row."""
    if name.startswith("hotel"):
        language, texts = name[-2:], sentences(f"pairs/{name}/real")
        other_topic, other_language = sentences(f"segmentation/{language}"), sentences("pairs/hotel-reviews-en/real")
    else:
        language, texts = "en", [text.strip() for text in read_texts(f"corpora/{name}")]
        other_topic = read_texts("pairs/hotel-reviews-en/real" if name == "banking77" else "corpora/banking77")
        other_language = read_texts("pairs/hotel-reviews-de/real")
    if name in KEYWORDS:
        patterns = KEYWORDS[name].split()
        labels = [next((each for each in patterns if re.search(each, text, re.IGNORECASE)), "") for text in texts]
    else:
        labels = list(map(str, read_texts(f"corpora/{name}", "label")))
    rng = Random(0)
    texts, labels = zip(*rng.sample(list(zip(texts, labels, strict=True)), len(texts)), strict=True)
    return Source(texts, labels, rng.sample(other_topic, 150), rng.sample(other_language, 150), language)


Pair = tuple[list[str], list[str]]


def clean_pair(texts: Sequence[str], rng: Random, reference_rows: int, synthetic_rows: int) -> Pair:
    drawn = rng.sample(texts, reference_rows + synthetic_rows)
    return drawn[:reference_rows], drawn[reference_rows:]


def plant(kind: str, source: Source, rng: Random, rows: int = 1_000) -> Pair:
    if kind == "missing_topics":
        return _drop_labels(source, rng, rows)
    reference, synthetic = clean_pair(source.texts[DONORS:], rng, rows, rows)
    share, make = DEFECTS[kind]
    for side, planted in zip((reference, synthetic), make(source, rng, max(1, round(share * rows))), strict=True):
        side[: len(planted)] = planted
        rng.shuffle(side)
    return reference, synthetic


def _drop_labels(source: Source, rng: Random, rows: int) -> Pair:
    """A quarter of the labels, or more where only some rows have one, so that on average a quarter of the rows go."""
    labels, labelled_share = sorted(set(source.labels) - {""}), 1 - source.labels.count("") / len(source.labels)
    dropped = rng.sample(labels, round(len(labels) / 4 / labelled_share))
    order = rng.sample(range(len(source.texts)), len(source.texts))
    left = [source.texts[index] for index in order[rows:] if source.labels[index] not in dropped]
    return [source.texts[index] for index in order[:rows]], left[:rows]


def _pick(source: Source, rng: Random, count: int, least_words: int = 1) -> list[str]:
    return rng.sample([text for text in source.donors if len(word_spans(text)) >= least_words][: 2 * count], count)


def _edit(source: Source, text: str, variant: int = 0) -> str:
    """Change one word or add a greeting."""
    rng = Random(f"{variant}{text}")
    if rng.random() < 0.3:
        return GREETINGS[source.language] + text
    start, end = rng.choice(word_spans(text))
    return text[:start] + rng.choice(FILLERS[source.language].split()) + text[end:]


def _repeats(source: Source, rng: Random, count: int) -> Pair:
    texts = _pick(source, rng, 10, MIN_EDITED_WORDS)
    return [], [_edit(source, text, variant) for text in texts for variant in range(count // 10)]


def _loop(source: Source, text: str) -> str:
    rng, spans = Random(text), word_spans(text)
    start, end = spans[-min(len(spans), rng.randint(3, 8))][0], spans[-1][1]
    return text[:end] + (source.space + text[start:end]) * rng.randint(4, 8) + text[end:]


def _cut(_: Source, text: str) -> str:
    """After a word, or for a third of the rows inside one."""
    rng, spans = Random(text), word_spans(text)
    start, end = spans[max(0, int(len(spans) * rng.uniform(0.3, 0.8)) - 1)]
    return text[: rng.randint(start + 1, end) if rng.random() < 1 / 3 else end]


def _shuffle(source: Source, text: str) -> str:
    words = text.split() if source.space else [text[start:end] for start, end in word_spans(text)]
    Random(text).shuffle(words)
    return source.space.join(words)


def _spoil(change: Callable[[Source, str], str]) -> Callable[[Source, Random, int], Pair]:
    return lambda source, rng, count: ([], [change(source, text) for text in _pick(source, rng, count)])


DEFECTS: dict[str, tuple[float, Callable[[Source, Random, int], Pair]]] = {
    "off_topic": (0.05, lambda source, rng, count: ([], rng.sample(source.other_topic, count))),
    "repeated_rows": (0.1, _repeats),
    "stock_phrases": (0.05, _spoil(lambda source, text: PREAMBLES[source.language] + text)),
    "model_debris": (0.003, _spoil(lambda _, text: Random(text).choice(DEBRIS).format(text))),
    "loops": (0.03, _spoil(_loop)),
    "truncated_rows": (0.2, _spoil(_cut)),
    "language_shift": (0.05, lambda source, rng, count: ([], rng.sample(source.other_language, count))),
    "empty_rows": (0.1, lambda source, rng, count: ([], [""] * count)),
    "distinguishable": (0.25, _spoil(_shuffle)),
}
