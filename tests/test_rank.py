import json

import pytest

import likewise
from likewise.engine.embedding import rows as embedding
from tests.texts import example_rows

pytestmark = pytest.mark.slow
REAL = example_rows("reference")[:40]


def test_each_candidate_gets_its_own_result_and_the_reference_is_read_and_embedded_once(monkeypatch):
    candidates = {"first": example_rows("run-1")[:30], "second": example_rows("run-3")[:30]}
    embedded, encode = [], embedding._encode
    with monkeypatch.context() as patch:
        patch.setattr(embedding, "_encode", lambda windows, *rest: embedded.extend(windows) or encode(windows, *rest))
        ranking = likewise.rank(iter(REAL), candidates, label_column="label")
    assert 60 < len(embedded) == len(set(embedded))
    ranked = next(run for run in ranking.runs if run.name == "second")
    alone = likewise.evaluate(REAL, candidates["second"], label_column="label")
    assert (ranked.result.readings, ranked.result.findings) == (alone.readings, alone.findings)


@pytest.mark.usefixtures("remembered_vectors")
def test_files_with_one_name_go_by_their_paths_and_equal_ones_tie(tmp_path):
    paths = [tmp_path / "a" / "out.json", tmp_path / "b" / "out.json", tmp_path / "other.json"]
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(example_rows("run-3")[:20]), encoding="utf-8")
    runs = likewise.rank(REAL, paths).runs
    assert [(run.name, run.rank, run.tied) for run in runs] == [
        (name, 1, True) for name in (str(paths[0]), str(paths[1]), "other.json")
    ]


@pytest.mark.parametrize(
    ("candidates", "options", "words"),
    [
        ([], {}, "nothing to rank"),
        ("one.csv", {}, "give a list"),
        ([REAL], {"by": "size"}, "utility, coverage or score"),
        ({"tiny": REAL[:3]}, {}, "tiny"),
        ([REAL[20:]], {"by": "utility", "label_column": "label", "sample_size": 10}, "needs 20 reference rows"),
    ],
)
def test_bad_input_names_its_cause(candidates, options, words):
    with pytest.raises(likewise.InputError, match=words):
        likewise.rank(REAL, candidates, **options)
