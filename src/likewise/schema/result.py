"""The outcome of an evaluation, as it is stored, sent and printed."""

from typing import Literal, get_args

from likewise.installation import is_full_package
from likewise.schema.figures import RankedBy, Reading, readings_of
from likewise.schema.findings import Check, Diagnosis, Kind
from likewise.schema.options import RecordedOptions
from likewise.schema.record import Open, Record
from likewise.schema.topics import Gap, Topic

Grade = Literal["Very Poor", "Poor", "Moderate", "Good", "Excellent"]
GRADES: tuple[Grade, ...] = get_args(Grade)
GRADE_WIDTH = 20


def grade_of(score: float) -> Grade:
    return GRADES[min(int(score // GRADE_WIDTH), len(GRADES) - 1)]


def format_score(score: float) -> str:
    """One decimal, never rounded up into a grade that the score has not reached."""
    rounded = round(score, 1)
    return f"{rounded if grade_of(rounded) == grade_of(score) else rounded - 0.1:.1f}"


class Score(Record):
    score: float
    """From 0 to 100."""
    grade: Open[Grade]
    interval: tuple[float, float]
    """The 95% interval."""
    raw_score: float
    """What was measured: the cosine, the mean distance or, for Text SQS, the score before rounding."""


class Scores(Record):
    synthetic_data_quality_score: Score
    semantic_similarity: Score
    structure_similarity: Score


class ClassicScores(Record):
    synthetic_data_quality_score: int
    semantic_similarity: int
    structure_similarity: int
    rows: int


class SideStatistics(Record):
    row_count: int
    column_count: int
    missing_values: int
    unique_values: int
    average_character_count: float
    average_word_count: float
    average_sentence_count: float
    average_words_per_sentence: float
    average_characters_per_word: float


class SyntheticStatistics(SideStatistics):
    training_lines_duplicated: int


class Statistics(Record):
    reference: SideStatistics
    synthetic: SyntheticStatistics

    @property
    def reference_repeats(self) -> int:
        """Reference rows that repeat an earlier one. With any, some duplicated training lines are natural."""
        return self.reference.row_count - self.reference.missing_values - self.reference.unique_values


class Input(Record):
    name: str
    columns: list[str]
    digest: str
    """Of the usable texts, whatever their order or the file's format."""
    sample_size: int
    """How many rows were scored."""


class Method(RecordedOptions):
    """All that is needed to reproduce a run: its options, and these."""

    likewise_version: str
    scoring_version: int
    model: str
    model_digest: str
    precision: str
    reference: Input
    synthetic: Input
    holdout: Input | None


class Result(Diagnosis, Scores):
    classic: ClassicScores
    statistics: Statistics
    method: Method
    topics: list[Topic] = []
    """The largest first. Empty if the reference is too small, and with several columns, which each have their own."""
    gaps: list[Gap] = []
    """What to generate next, the largest first. With several columns, the first one's."""
    columns: list[Result] = []
    """With several columns, the result of each. This one then holds their mean scores, statistics of whole rows,
    all their findings and the worst verdict; checks, measures and labels stay with each column, and its own checks are
    the privacy checks of the fields that were not scored."""

    @property
    def all_checks(self) -> list[Check]:
        return [check for result in (*self.columns, self) for check in result.checks]

    @property
    def kinds_found(self) -> list[Kind]:
        return list(dict.fromkeys(finding.kind for finding in self.findings))

    @property
    def readings(self) -> dict[RankedBy, Reading]:
        text_sqs = self.synthetic_data_quality_score
        return readings_of(self.utility, self.coverage, Reading(text_sqs.score, text_sqs.interval))

    def _repr_html_(self) -> str | None:
        if not is_full_package():
            return None  # A notebook then shows the plain text.

        from likewise.report import render_summary

        return render_summary(self)
