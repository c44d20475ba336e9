from likewise.engine.scoring.versions import scoring_version
from likewise.readers import read_datasets
from tests.readers.formats import SETTINGS


def test_only_a_reference_with_quoted_speech_leaves_its_old_series():
    plain = ["今天下雨。我们没有出门！", '"Why?" she asked.'] * 5
    assert scoring_version(read_datasets(plain, settings=SETTINGS)) == 1
    assert scoring_version(read_datasets([*plain, "“你去哪里？”他问。"], settings=SETTINGS)) == 2
