"""A preview refuses a column just when reading it would."""

import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewise.errors import InputError
from likewise.readers import File, preview, previews, read_datasets
from tests.readers.formats import SETTINGS, as_json_lines

CHAT = [{"role": "user", "content": "Where is it?"}]
CELLS = st.sampled_from(["It came late.", "It came late.", "", " ", None, "NaN", 7, CHAT, ["a", "b"]])
ROWS = st.fixed_dictionaries({"text": CELLS, "meta": st.fixed_dictionaries({"note": CELLS})}, optional={"reply": CELLS})


def refusal(action):
    try:
        action()
    except InputError as error:
        return str(error)
    return None


@given(st.lists(ROWS, min_size=8, max_size=25), st.sampled_from([None, "user", "assistant"]))
def test_a_preview_agrees_with_the_reader(rows, role):
    file = File("rows.jsonl", io.BytesIO(as_json_lines(rows)))
    found = preview(file, SETTINGS, role=role)
    assert (found.row_count, found.is_whole) == (len(rows), True)
    for column in found.columns:
        read = refusal(lambda column=column: read_datasets(file, columns=[column], role=role, settings=SETTINGS))
        assert refusal(lambda column=column: found.require_rows(column)) == read


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_CELLS", "MAX_CHARACTERS"])
def test_a_large_file_is_not_read_to_its_end_or_judged_by_its_start(monkeypatch, limit):
    monkeypatch.setattr(previews, limit, 5)
    found = preview(["It came late."] * 20, SETTINGS)
    assert (found.row_count <= 6, found.is_whole, refusal(found.require_rows)) == (True, False, None)
