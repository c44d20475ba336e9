from pathlib import Path

import likewise
from tests.report.page import Page

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_bundled_runs_tell_the_story_in_their_readme():
    reference = EXAMPLES / "reference.csv"
    runs = [likewise.evaluate(reference, EXAMPLES / f"run-{n}.csv", label_column="label") for n in (1, 2, 3)]
    first, second, third = (run.synthetic_data_quality_score.score for run in runs)
    assert first < second < third
    assert [run.verdict for run in runs] == ["review", "fail", "pass"]
    assert {"stock_phrases", "loops"} <= {finding.kind for finding in runs[0].findings}
    assert "recipes Reference20% Synthetic0% Never generated" in Page(runs[0].to_html()).text

    text = Page(runs[1].to_html()).text
    assert "Training lines duplicated 7" in text
    assert "900418" in reference.read_text(encoding="utf-8")
    assert "900418" not in text
