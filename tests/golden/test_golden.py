import json

import pytest

from tests.golden.shapes import PINNED, SHAPES, answer

# CPUs round int8 products differently, which moves each embedding a little.
SCORE_TOLERANCE = 0.2
MEASURE_TOLERANCE = 0.03
# One changed nearest neighbour deals the classifier's folds anew, which moves its AUC by up to this over √rows.
AUC_TOLERANCE = 0.75
# Rows picked by a cut in the embedding can change sides with that rounding. Rows picked by their words cannot.
PICKED_BY_EMBEDDING = ("missing_topics", "off_topic", "distinguishable")
MIN_SHARE_OF_SAME_ROWS = 0.8


@pytest.mark.parametrize("shape", SHAPES)
def test_the_pinned_answer_still_holds(shape):
    pinned, found = json.loads(PINNED.read_bytes())[shape], answer(SHAPES[shape]())
    assert found["verdict"] == pinned["verdict"]
    assert found["statistics"] == pinned["statistics"]
    assert found["classic"] == pytest.approx(pinned["classic"], abs=1)
    for name, figures in pinned["scores"].items():
        assert found["scores"][name] == pytest.approx(figures, abs=SCORE_TOLERANCE), name
    for name, figures in pinned["measures"].items():
        rows = pinned["statistics"]["synthetic"]["row_count"]
        tolerance = AUC_TOLERANCE / rows**0.5 if name == "classifier_auc" else MEASURE_TOLERANCE
        assert found["measures"][name] == pytest.approx(figures, abs=tolerance), name
    assert found["findings"].keys() == pinned["findings"].keys()
    for name, rows in pinned["findings"].items():
        ours = set(found["findings"][name])
        least = MIN_SHARE_OF_SAME_ROWS if name.startswith(PICKED_BY_EMBEDDING) else 1
        assert len(ours & set(rows)) >= least * len(ours | set(rows)), name
