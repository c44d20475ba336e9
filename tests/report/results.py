"""Results and charts made up for the tests, so that they need no model."""

import numpy as np

from likewise.schema.charts import FEATURES, Charts, Distribution, Projection
from likewise.schema.figures import Figure
from likewise.schema.findings import (
    Check,
    Evidence,
    Example,
    Excerpt,
    Finding,
    Labels,
    LabelScore,
    Measure,
    Utility,
)
from likewise.schema.kinds import KINDS
from likewise.schema.result import Input, Method, Result, Score, grade_of


def make_score(value):
    return Score(score=value, grade=grade_of(value), interval=(value - 1.5, min(value + 1.5, 100)), raw_score=0.25)


def make_figure(value, series="s"):
    noise = np.random.default_rng(round(value)).normal(0, 1.5, 200).tolist()
    return Figure(score=value, interval=(value - 3, value + 3), real_score=77.7, series=series, noise=noise)


def make_method(name="real.csv", columns=("text",), **changes):
    side = {"columns": list(columns), "sample_size": 900}
    fields = {
        "likewise_version": "1.2.3",
        "scoring_version": 1,
        "model": "some/model",
        "model_digest": "ab" * 32,
        "precision": "fp32",
        "sample_size": 2000,
        "seed": 7,
        "label_column": None,
        "role": None,
        "reference": Input(name=name, digest="cd" * 32, **side),
        "synthetic": Input(name="made.csv", digest="ef" * 32, **side),
        "holdout": None,
    }
    return Method(**fields | changes)


def make_finding(kind="loops", text="Some rows are at fault.", **changes):
    fields = {"message": text, "advice": text, "share": 0.123, "expected_share": 0.004, "rows": [3, 14, 15]}
    return Finding(kind=kind, **fields | changes)


def make_labels(names):
    shares = {"reference_share": 0.3, "synthetic_share": 0.2}
    return Labels(
        imbalance=0.1,
        scores=[LabelScore(label=name, score=61.5, semantic=71.5, structure=41.5, **shares) for name in names],
        utility=Utility(synthetic_accuracy=0.712, real_accuracy=0.934, majority_accuracy=0.256),
    )


def make_evidence(text, marks=(), count=1):
    excerpt = Excerpt(row=3, text=text, marks=list(marks))
    return Evidence(kind="near_copies", examples=[Example(synthetic=excerpt, reference=excerpt)] * count)


def make_result(score=91.2, duplicated=0, reference_repeats=0, **changes):
    averages = ("character_count", "word_count", "sentence_count", "words_per_sentence", "characters_per_word")
    side = {"row_count": 900, "column_count": 2, "missing_values": 0, "unique_values": 900}
    side |= {f"average_{name}": 4.5 for name in averages}
    keys = ("synthetic_data_quality_score", "semantic_similarity", "structure_similarity")
    fields = {
        **dict(zip(keys, map(make_score, (score, 88.8, 52.4)), strict=True)),
        "classic": {**dict(zip(keys, (74, 83, 55), strict=True)), "rows": 80},
        "statistics": {
            "reference": side | {"unique_values": 900 - reference_repeats},
            "synthetic": side | {"training_lines_duplicated": duplicated},
        },
        "method": make_method(),
        "verdict": "pass",
        "findings": [],
        "checks": [Check(kind=kind, status="clear", share=0, expected_share=0) for kind in KINDS],
        "measures": [Measure(name="c", title="Coverage", meaning="Reach.", value=0.815, real_value=0.97, unit="share")],
    }
    return Result(**fields | changes)


def make_charts(rows=30):
    random = np.random.default_rng(0)

    def sides(*shape):
        return {side: random.lognormal(size=(rows, *shape)).tolist() for side in ("reference", "synthetic")}

    return Charts(
        distributions=[Distribution(feature=name, distance=0.111 * n, **sides()) for n, name in enumerate(FEATURES, 1)],
        projection=Projection(variance_shares=[0.121, 0.083, 0.052, 0.034], **sides(4)),
    )
