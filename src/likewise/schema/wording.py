"""What the pages call things."""

from likewise.schema.charts import Feature
from likewise.schema.responses import Difference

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


def describe_gap(gap: Difference) -> str:
    if gap.interval is None:
        return "not comparable"
    return f"{gap.difference:+.1f} ({gap.interval[0]:+.1f} to {gap.interval[1]:+.1f})"
