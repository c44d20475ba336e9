import pytest

from likewise.errors import InputError
from likewise.readers import preview
from likewise.readers.inputs import read_pairings, select_parts
from likewise.schema.options import Options
from tests.readers.formats import LINES, SETTINGS


def rows(*names, **fixed):
    return [{name: f"{line} ({name})" for name in names} | fixed for line in LINES]


def columns_paired(reference, synthetic):
    pairings = read_pairings(select_parts(reference, synthetic, None, None, None), Options(), SETTINGS)
    return [(pairing["reference"].column, pairing["synthetic"].column) for pairing in pairings]


@pytest.mark.parametrize(
    ("data", "taken"),
    [
        (rows("output", "Instruction", "input"), ["Instruction", "input", "output"]),
        (rows("instruction", "output", input=""), ["instruction", "output"]),
        (rows("instruction", "context", "response", category="qa"), ["instruction", "context", "response"]),
        (rows("rejected", "chosen", "prompt", "system"), ["prompt", "chosen", "rejected"]),
        (rows("chosen", "rejected"), ["chosen", "rejected"]),
    ],
)
def test_instructions_and_preferences_need_no_options(data, taken):
    assert columns_paired(data, data) == list(zip(taken, taken, strict=True))
    assert preview(data, SETTINGS).shape == taken


def test_a_column_named_text_still_comes_first():
    data = rows("instruction", "output", "text")
    assert columns_paired(data, data) == [("text", "text")]


def test_an_input_that_one_side_leaves_empty_is_not_paired():
    full, bare = rows("instruction", "input", "output"), rows("instruction", "response")
    assert columns_paired(full, bare) == [("instruction", "instruction"), ("output", "response")]


def test_instructions_are_not_paired_with_preferences():
    with pytest.raises(InputError, match="--column"):
        columns_paired(rows("instruction", "input", "output"), rows("prompt", "chosen", "rejected"))
    with pytest.raises(InputError, match="--column"):
        columns_paired(rows("instruction", "output"), rows("chosen", "rejected"))
