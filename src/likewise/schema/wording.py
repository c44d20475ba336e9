"""Words and number formats that the terminal, the report, the pages and the gate share."""

from collections.abc import Sequence
from typing import NamedTuple

from likewise.schema.charts import Feature
from likewise.schema.responses import Difference
from likewise.schema.result import Statistics


class ScoreName(NamedTuple):
    title: str
    long_title: str
    field: str
    """In a result."""
    summary_field: str


SCORES = (
    ScoreName("Text SQS", "Text SQS", "synthetic_data_quality_score", "score"),
    ScoreName("Semantic", "Semantic similarity", "semantic_similarity", "semantic"),
    ScoreName("Structure", "Structure similarity", "structure_similarity", "structure"),
)

MAX_NAMES = 8
LEADERBOARD_NOTE = "Runs marked = are too close to tell apart. Runs that fail rank last, whatever they score."
SERIES_BASIS = "reference, embedding model or scoring version"

FEATURES: dict[Feature, str] = {
    "sentence_count": "Sentences per row",
    "words_per_sentence": "Words per sentence",
    "characters_per_word": "Characters per word",
}

LOCALES = {
    "sq": "Albanian", "ar": "Arabic", "hy": "Armenian", "bg": "Bulgarian", "my": "Burmese", "ca": "Catalan",
    "zh-cn": "Chinese (Simplified)", "zh-tw": "Chinese (Traditional)", "hr": "Croatian", "cs": "Czech",
    "da": "Danish", "nl": "Dutch", "en": "English", "et": "Estonian", "fi": "Finnish", "fr": "French",
    "fr-ca": "French (Canada)", "gl": "Galician", "ka": "Georgian", "de": "German", "el": "Greek", "gu": "Gujarati",
    "he": "Hebrew", "hi": "Hindi", "hu": "Hungarian", "id": "Indonesian", "it": "Italian", "ja": "Japanese",
    "ko": "Korean", "ku": "Kurdish", "lv": "Latvian", "lt": "Lithuanian", "mk": "Macedonian", "ms": "Malay",
    "mr": "Marathi", "mn": "Mongolian", "nb": "Norwegian Bokmål", "fa": "Persian", "pl": "Polish",
    "pt": "Portuguese", "pt-br": "Portuguese (Brazil)", "ro": "Romanian", "ru": "Russian", "sr": "Serbian",
    "sk": "Slovak", "sl": "Slovenian", "es": "Spanish", "sv": "Swedish", "th": "Thai", "tr": "Turkish",
    "uk": "Ukrainian", "ur": "Urdu", "vi": "Vietnamese",
}  # fmt: skip


def percent(share: float) -> str:
    """Never 0% of something that happened, nor 100% of something that did not always."""
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.99 < share < 1:
        return "over 99%"
    return f"{share:.0%}" if share == 0 or share >= 0.0995 else f"{share:.1%}".replace(".0%", "%")


def signed(difference: float) -> str:
    """With a second decimal where one would hide which side of zero it is on."""
    return f"{difference:+.{2 if abs(difference) < 0.05 else 1}f}" if difference else "0.0"


def describe_interval(interval: tuple[float, float]) -> str:
    return f"{interval[0]:.1f} to {interval[1]:.1f}"


def describe_gap(gap: Difference) -> str:
    if gap.difference is None or gap.interval is None:
        return "not comparable"
    return f"{signed(gap.difference)} ({signed(gap.interval[0])} to {signed(gap.interval[1])})"


def describe_outcome(gap: Difference) -> str:
    return gap.outcome.replace("_", " ")


def duplicates_note(statistics: Statistics) -> str:
    if not statistics.synthetic.training_lines_duplicated:
        return "No synthetic row equals a reference row."
    if repeats := statistics.reference_repeats:
        advice = f"The reference repeats {repeats:,} of its own rows, so some matches may be natural."
    else:
        advice = "This should be 0."
    return f"Synthetic rows that equal a reference row. {advice}"


def quoted_names(names: Sequence[str], noun: str) -> str:
    """Such as: fields “a”, “b” and 3 more."""
    quoted = [f"“{name}”" for name in names[:MAX_NAMES]] or ["of bare texts"]
    if len(names) > MAX_NAMES:
        quoted.append(f"{len(names) - MAX_NAMES:,} more")
    *rest, last = quoted
    return f"{noun}s {', '.join(rest)} and {last}" if rest else f"{noun} {last}"
