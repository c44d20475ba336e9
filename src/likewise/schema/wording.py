"""Words and number formats that the terminal, the report, the pages and the gate share."""

from collections.abc import Sequence
from typing import NamedTuple

from likewise.schema.charts import Feature
from likewise.schema.figures import FIGURE_NAMES, Figure
from likewise.schema.kinds import PRIVACY_KINDS
from likewise.schema.ranking import Ranking
from likewise.schema.responses import Comparison, Difference, FindingChange, Sighting
from likewise.schema.result import Result, format_score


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

TITLES: dict[str, str] = {"utility": "Utility", "coverage": "Coverage", "score": "Text SQS"}
MEANINGS: dict[str, str] = {
    "utility": "the macro-F1 on real rows of a classifier trained on the synthetic rows",
    "coverage": "the share of real rows that have a synthetic row nearby",
    "score": "how alike the two sides are on average",
}


class ComparedScore(NamedTuple):
    title: str
    baseline: float
    candidate: float
    gap: Difference


MAX_NAMES = 8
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


def describe_outcome(gap: Difference | FindingChange) -> str:
    return gap.outcome.replace("_", " ")


def compared_scores(comparison: Comparison) -> list[ComparedScore]:
    """The figures on which the two runs can be compared."""
    before, after = comparison.baseline.summary, comparison.candidate.summary
    if comparison.reason or not (before and after):
        return []
    gaps = comparison, comparison.semantic_similarity, comparison.structure_similarity
    return [
        ComparedScore(name.title, getattr(before, name.summary_field), getattr(after, name.summary_field), gap)
        for name, gap in zip(SCORES, gaps, strict=True)
        if gap
    ] + [
        ComparedScore(TITLES[name], before.readings[name].score, after.readings[name].score, gap)
        for name in FIGURE_NAMES
        if (gap := getattr(comparison, name))
    ]


def is_overruled(gap: Difference, comparison: Comparison) -> bool:
    """A lead that belongs to a failing run is not shown as good or bad news."""
    leader = {"better": comparison.candidate, "worse": comparison.baseline}.get(gap.outcome)
    return bool(leader and leader.summary and leader.summary.verdict == "fail")


def comparison_caveats(comparison: Comparison) -> list[str]:
    """What the outcome, which is about Text SQS, leaves unsaid. Each is a clause about the candidate."""
    before, after = (run.summary and run.summary.verdict for run in (comparison.baseline, comparison.candidate))
    caveats = ["it fails"] if after == "fail" else ["the baseline fails"] if before == "fail" else []
    if any(c.outcome == "worse" and c.finding.kind in PRIVACY_KINDS and c.baseline.share for c in comparison.findings):
        caveats.append("it leaks more")
    if (gap := comparison.utility) and gap.outcome not in ("too_close", comparison.outcome):
        caveats.append(f"its utility is {describe_outcome(gap)}")
    return caveats


def describe_sighting(sighting: Sighting) -> str:
    return "not checked" if sighting.share is None else percent(sighting.share)


def describe_ranking(by: str, some_lack_it: bool = False) -> str:
    """A newer service may rank by something else."""
    basis = f"{TITLES[by] if by == 'score' else by}: {MEANINGS[by]}" if by in MEANINGS else by
    others = f" Runs with no comparable {by} follow, by Text SQS." if some_lack_it else ""
    return f"Ranked by {basis}.{others} Runs marked = are too close to tell apart, and runs that fail rank last."


def describe_leaders(ranking: Ranking) -> str:
    if not (leaders := ranking.leaders):
        return "Every candidate fails, so use none of them as it is."
    rivals = len(leaders) - 1
    tie = f", though {rivals:,} other{' is' if rivals == 1 else 's are'} too close to tell from it" if rivals else ""
    return f"“{leaders[0].name}” comes first{tie}."


def describe_figure(name: str, figure: Figure) -> str:
    return f"{MEANINGS[name][0].upper()}{MEANINGS[name][1:]}. Real rows get {format_score(figure.real_score)}."


def label_hint(result: Result) -> str | None:
    if result.unused_label_column:
        return (
            f"The column “{result.unused_label_column}” looks like labels, but none was given. Give it as "
            "`--label-column` to check the labels and measure utility."
        )
    if result.method.label_column and result.coverage and not result.utility:
        return "Utility was not measured: it needs 20 reference rows, and two labels that each have three of them."
    return None


def duplicates_note(result: Result) -> str:
    if not result.statistics.synthetic.training_lines_duplicated:
        return "No synthetic row equals a reference row."
    if repeats := max(column.statistics.reference_repeats for column in result.columns or [result]):
        advice = f"The reference repeats {repeats:,} of its own rows, so some matches may be natural."
    else:
        advice = "This should be 0."
    return f"Synthetic rows that equal a reference row{' in a scored column' * bool(result.columns)}. {advice}"


def quoted_names(names: Sequence[str], noun: str) -> str:
    """Such as: fields “a”, “b” and 3 more."""
    quoted = [f"“{name}”" for name in names[:MAX_NAMES]] or ["of bare texts"]
    if len(names) > MAX_NAMES:
        quoted.append(f"{len(names) - MAX_NAMES:,} more")
    *rest, last = quoted
    return f"{noun}s {', '.join(rest)} and {last}" if rest else f"{noun} {last}"
