import datetime
import gzip
import io
import tempfile

import openpyxl
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from likewise.errors import InputError
from likewise.readers import File, read_datasets, write_without
from likewise.readers.writing import stream_without
from tests.readers.formats import LINES, ROWS, SETTINGS, TEXTS, WRITERS, as_parquet, delimited, grid, workbook


def copy(folder, name, content, dropped, output_name=None):
    source, output = folder / name, folder / (output_name or f"clean-{name}")
    source.write_bytes(content)
    write_without(source, output, dropped, SETTINGS)
    return output


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=10)
@given(dropped=st.sets(st.integers(1, 25), max_size=12))
def test_exactly_the_numbered_rows_go(name, dropped, tmp_path_factory):
    rows = [*ROWS, {"id": 0, "text": None, "label": "bad"}, *ROWS]
    output = copy(tmp_path_factory.mktemp("copy"), name, WRITERS[name](rows), dropped)
    kept = [row for number, row in enumerate(rows, 1) if number not in dropped]
    (dataset,) = read_datasets(output, settings=SETTINGS)
    assert (dataset.texts, dataset.row_count) == ([row["text"] for row in kept if row["text"]], len(kept))


@pytest.mark.parametrize("name", WRITERS)
def test_a_stream_is_copied_in_its_own_format(name):
    content = WRITERS[name]([*ROWS, *ROWS])
    with tempfile.TemporaryFile() as output:
        stream_without(File(name, io.BytesIO(content)), output, range(2, len(ROWS) + 2), SETTINGS)
        assert read_datasets(File(name, output), settings=SETTINGS)[0].texts == TEXTS
        output.seek(0)
        assert output.read(2) == content[:2]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_all_else_in_a_delimited_file_stays_byte_for_byte(encoding, tmp_path):
    def saved(rows):
        return delimited([["Export"], [], *grid(rows)], delimiter=";").encode(encoding)

    assert copy(tmp_path, "rows.csv", saved(ROWS), {1, 6}).read_bytes() == saved(ROWS[1:5] + ROWS[6:])


@pytest.mark.parametrize("name", ["rows.json", "rows.jsonl"])
def test_json_keeps_its_spelling(name, tmp_path):
    assert copy(tmp_path, name, WRITERS[name](ROWS), {1, 2, 12}).read_bytes() == WRITERS[name](ROWS[2:11])


def test_parquet_keeps_its_types(tmp_path):
    rows = [row | {"day": datetime.date(2024, 3, row["id"]), "tags": ["a"]} for row in ROWS]
    output = copy(tmp_path, "rows.parquet", as_parquet(rows), {1})
    assert pyarrow.parquet.read_table(output).to_pylist() == rows[1:]


def test_excel_keeps_types_and_other_sheets_and_makes_no_formula(tmp_path):
    content = workbook(Notes=[["Made in March"]], Rows=grid([row | {"day": datetime.date(2024, 3, 1)} for row in ROWS]))
    book = openpyxl.load_workbook(copy(tmp_path, "rows.xlsx", content, range(1, 8)))
    assert book["Notes"]["A1"].value == "Made in March"
    assert [cell.data_type for cell in book["Rows"][2]] == ["n", "s", "s", "d"]
    assert book["Rows"]["B2"].value == TEXTS[7]


def test_the_name_of_the_output_decides_on_compression(tmp_path):
    output = copy(tmp_path, "rows.txt", "\n".join(LINES).encode(), {1}, "clean.txt.gz")
    assert gzip.decompress(output.read_bytes()).decode().splitlines() == LINES[1:]


@pytest.mark.parametrize(
    ("name", "output_name", "message"),
    [
        ("rows.csv", "rows.csv", "one of the inputs"),
        ("rows.csv", "clean.jsonl", "end its name in .csv"),
        ("rows.json", "clean.jsonl", "end its name in .json"),
        ("rows.parquet", "clean.parquet.gz", "end its name in .parquet"),
        ("rows.csv", "absent/clean.csv", "cannot be written"),
    ],
)
def test_a_wrong_output_is_refused_and_nothing_is_written(name, output_name, message, tmp_path):
    content = WRITERS[name](ROWS)
    with pytest.raises(InputError, match=message):
        copy(tmp_path, name, content, {1}, output_name)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {name: content}


def test_a_failed_copy_leaves_an_earlier_output_as_it_was(tmp_path):
    (tmp_path / "clean.jsonl").write_text("earlier")
    with pytest.raises(InputError, match="not valid JSON"):
        copy(tmp_path, "rows.jsonl", WRITERS["rows.jsonl"](ROWS) + b"{", {1}, "clean.jsonl")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["clean.jsonl", "rows.jsonl"]
    assert (tmp_path / "clean.jsonl").read_text() == "earlier"
