import io
import json
import os
import subprocess
import sys
import threading
import unicodedata
from contextlib import suppress

import pandas
import polars
import pyarrow
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from likewise.errors import InputError
from likewise.readers import File, preview, read_datasets, text
from tests.public_data import DATA_DIR, needs_public_data
from tests.readers.formats import LINES, ROWS, SETTINGS, TEXTS, WRITERS, as_json_lines, grid, read, workbook

awkward_text = st.text(st.sampled_from('""\',;|\t\n\\ []{}ab1é') | st.characters(exclude_categories=["C"]), max_size=30)


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_dataset(name):
    rows = [*ROWS[:3], {"id": 0, "text": None, "label": "bad"}, *ROWS[3:]]
    dataset = read(WRITERS[name](rows), name, label_column="label")
    assert (dataset.name, dataset.column, dataset.column_count, dataset.row_count) == (name, "text", 3, 13)
    assert dataset.texts == TEXTS
    assert list(dataset.row_numbers) == [1, 2, 3, *range(5, 14)]
    assert dataset.labels == [row["label"] for row in ROWS]


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=25)
@given(texts=st.lists(awkward_text, max_size=15), has_ids=st.booleans())
def test_any_rows_read_back_the_same(name, texts, has_ids):
    texts = [*texts, *LINES]
    rows = [{"id": number, "text": text} if has_ids else {"text": text} for number, text in enumerate(texts)]
    dataset = read(WRITERS[name](rows), name)
    expected = {
        number: unicodedata.normalize("NFC", text).strip() for number, text in enumerate(texts, 1) if text.strip()
    }
    assert dict(zip(dataset.row_numbers, dataset.texts, strict=True)) == expected
    assert dataset.row_count == len(texts)


@pytest.mark.parametrize("name", [*WRITERS, "rows.txt"])
@settings(max_examples=40)
@given(junk=st.binary(max_size=60) | awkward_text.map(str.encode), place=st.floats(0, 1), keep_end=st.booleans())
def test_arbitrary_bytes_give_rows_or_a_clear_error(name, junk, place, keep_end):
    content = WRITERS.get(name, WRITERS["rows.tsv"])(ROWS)
    cut = int(place * len(content))
    try:
        outcome = read(content[:cut] + junk + (content[cut + len(junk) :] if keep_end else b""), name)
    except InputError as error:
        outcome = str(error)
    if isinstance(outcome, str):
        assert name in outcome
        assert "\n" not in outcome
    else:
        assert all(text.strip().encode() for text in outcome.texts)


@pytest.mark.parametrize("name", ["rows.csv", "rows.jsonl", "rows.json", "wrapped.json"])
def test_rows_may_straddle_the_chunks_that_are_read(name, monkeypatch):
    content = WRITERS[name](ROWS * 5)
    for size in range(400, 430):
        monkeypatch.setattr(text, "CHUNK", size)
        assert read(content, name).texts == TEXTS * 5


def test_plain_text_has_one_row_a_line():
    lines = ['"Quoted", she said', "a form\x0cfeed and a line\u2028separator", *LINES]
    dataset = read("\r\n\r\n".join(lines), "rows.txt", columns=["meant for the other side"])
    assert (dataset.texts, dataset.row_count, dataset.column) == (lines, 14, None)


@pytest.mark.parametrize("name", ["rows.tsv", "rows.jsonl", "rows.json", "rows.parquet", "rows.xlsx", "rows.csv.gz"])
@pytest.mark.parametrize("wrong_name", ["upload", "rows.txt"])
def test_content_decides_the_format(name, wrong_name):
    assert read(WRITERS[name](ROWS), wrong_name).texts == TEXTS


def test_json_rows_may_be_strings_or_arrays():
    assert read(json.dumps(TEXTS), "rows.json").texts == TEXTS
    assert read(as_json_lines(TEXTS), "rows.jsonl").texts == TEXTS
    assert read(json.dumps(grid(ROWS)[1:]), "rows.json").texts == TEXTS


@pytest.mark.parametrize("orient", ["columns", "split"])
def test_json_saved_by_column_is_refused_rather_than_misread(orient):
    with pytest.raises(InputError, match="orient='records'"):
        read(pandas.DataFrame(ROWS).to_json(orient=orient), "rows.json")


class HubDataset:
    """Indexed like a Hugging Face dataset: a name gives a column, and a slice gives a dict of columns."""

    column_names = property(lambda self: list(ROWS[0]))

    def __len__(self):
        return len(ROWS)

    def __getitem__(self, key):
        return [row[key] for row in ROWS] if isinstance(key, str) else {name: self[name][key] for name in ROWS[0]}


@pytest.mark.parametrize(
    "source",
    [
        TEXTS,
        ROWS,
        pandas.DataFrame(ROWS, index=range(50, 62)),
        pandas.DataFrame(TEXTS),
        pandas.Series(TEXTS),
        pandas.Series(TEXTS).to_numpy(),
        polars.DataFrame(ROWS),
        polars.LazyFrame(ROWS),
        polars.Series(TEXTS),
        pyarrow.Table.from_pylist(ROWS),
        HubDataset(),
    ],
    ids=lambda source: type(source).__name__,
)
def test_frames_and_lists(source):
    (dataset,) = read_datasets(source, name="the reference", settings=SETTINGS)
    assert (dataset.name, dataset.texts, list(dataset.row_numbers)) == ("the reference", TEXTS, list(range(1, 13)))


def test_a_workbook_gives_its_one_sheet_of_text():
    indented = [[], [None, "Export"], *([None, *row] for row in grid(ROWS))]
    assert read(workbook(Notes=[["Made in March"]], Rows=indented), "rows.xlsx").texts == TEXTS
    with pytest.raises(InputError, match="'Train', 'Test'"):
        read(workbook(Train=grid(ROWS), Test=grid(ROWS)), "rows.xlsx")


def test_a_named_pipe_is_read(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    threading.Thread(target=pipe.write_bytes, args=[WRITERS["rows.csv"](ROWS)], daemon=True).start()
    assert read_datasets(pipe, settings=SETTINGS)[0].texts == TEXTS


@pytest.mark.parametrize("name", ["rows.csv.gz", "rows.parquet", "rows.xlsx"])
def test_a_stream_can_be_read_again(name):
    file = File(name, io.BytesIO(WRITERS[name](ROWS)))
    assert preview(file, SETTINGS).text_column == "text"
    with suppress(InputError):
        read_datasets(file, columns=["absent"], settings=SETTINGS)
    assert read_datasets(file, settings=SETTINGS)[0].texts == TEXTS


def test_text_formats_import_no_heavy_library(tmp_path):
    for name in ("rows.csv", "rows.jsonl"):
        (tmp_path / name).write_bytes(WRITERS[name](ROWS))
    script = (
        "import sys; from likewise.readers import read_datasets; from likewise.settings import Settings\n"
        "for name in ('rows.csv', 'rows.jsonl'): read_datasets(name, settings=Settings())\n"
        "print(*{'pandas', 'pyarrow', 'openpyxl', 'polars'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).strip() == ""


@needs_public_data
@pytest.mark.parametrize(
    ("name", "columns", "row_count", "marks"),
    [
        ("textcomplexity-de-cp1252.csv", ["Original_Sentence"], 250, "äöüß„“"),
        ("onestop-amazon-cp1252-multiline.csv", ["Advanced"], 15, "’–“”\n"),
        ("nlu-calendar-semicolon.csv", ["answer_from_user"], 175, ",?"),
        ("l2r-sports-array-of-strings.json", [], 200, "'\""),
        ("chat-messages.jsonl", [], 449, "’"),
    ],
)
def test_files_as_their_authors_saved_them(name, columns, row_count, marks):
    (dataset,) = read_datasets(DATA_DIR / "files" / name, columns=columns, settings=SETTINGS)
    assert dataset.row_count == row_count
    assert set(marks) <= set("".join(dataset.texts))


@needs_public_data
def test_every_locale_is_read_whole():
    paths = sorted((DATA_DIR / "languages").glob("*.jsonl"))
    assert len(paths) == 52
    for path in paths:
        texts = [json.loads(line)["text"] for line in path.read_bytes().splitlines()]
        expected = [unicodedata.normalize("NFC", text).strip() for text in texts]
        assert read_datasets(path, settings=SETTINGS)[0].texts == expected
        assert read("\n".join(expected), "no-header.csv").texts == expected, path.name
