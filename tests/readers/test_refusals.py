import gzip
import io
import json
import tracemalloc
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewise.errors import InputError, LimitError
from likewise.readers import read_datasets
from likewise.readers.json_count import count_list_items, count_values
from likewise.readers.text import TextTable
from likewise.settings import Settings
from tests.readers.formats import LINES, ROWS, SETTINGS, WRITERS, as_json_lines, read

CLEAN = as_json_lines(ROWS)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("rows.csv", b"", "rows.csv is empty"),
        ("rows.csv", b"id,text\n", "rows.csv is empty"),
        ("rows.json", b"[]", "rows.json is empty"),
        ("rows.jsonl", as_json_lines(ROWS[:9]), "rows.jsonl has only 9 usable rows in column 'text'; at least 10"),
        ("rows.jsonl", CLEAN + b'{"text": "a secret\n' + CLEAN, "Line 13 of rows.jsonl is not valid JSON"),
        ("rows.jsonl", CLEAN + b"\na secret\n", "Line 14 of rows.jsonl is not valid JSON"),
        ("rows.json", json.dumps(LINES, indent=1)[:-20], "Line 13 of rows.json is not valid JSON"),
        ("rows.jsonl.gz", gzip.compress(CLEAN)[:-30], "damaged or incomplete gzip"),
        ("rows.parquet", WRITERS["rows.parquet"](ROWS)[:-30], "damaged or incomplete Parquet"),
        ("rows.xlsx", WRITERS["rows.xlsx"](ROWS)[:-30], "not a readable Excel workbook"),
        ("rows.xls", b"\xd0\xcf\x11\xe0" + bytes(100), "save it as plain .xlsx"),
        ("rows.csv", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "rows.csv is not utf-8 text"),
        ("rows.csv", b"<!DOCTYPE html>\n" + b"<p>Please sign in</p>\n" * 20, "is a web page"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 70 else "",
)
def test_bad_input_names_the_file_and_the_cause(name, content, message):
    with pytest.raises(InputError, match=message) as caught:
        read(content, name)
    assert "secret" not in str(caught.value)


def test_sources_that_are_not_data(tmp_path):
    for source, message in [
        (tmp_path / "absent.csv", "There is no file .*absent.csv"),
        (tmp_path, "holds no files of data"),
        ({"train": ROWS, "test": ROWS}, "'train', 'test'"),
        (42, "pass a path"),
    ]:
        with pytest.raises(InputError, match=message):
            read_datasets(source, settings=SETTINGS)


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize(("setting", "most"), [("max_rows", 12), ("max_row_characters", 36)])
def test_a_limit_is_exact_in_every_format(name, setting, most):
    content = WRITERS[name](ROWS)
    assert read(content, name, Settings(**{setting: most})).row_count == 12
    with pytest.raises(LimitError, match=f"{name}(/rows.csv)? has more than {most - 1} .*LIKEWISE_{setting.upper()}"):
        read(content, name, Settings(**{setting: most - 1}))


@pytest.mark.parametrize("name", WRITERS)
def test_size_counts_after_decompression(name):
    content = WRITERS[name]([{"id": number, "text": "again " * 500} for number in range(100)])
    with pytest.raises(LimitError, match="LIKEWISE_MAX_FILE_BYTES"):
        read(content, name, Settings(max_file_bytes=100_000))


@pytest.mark.parametrize("levels", [65, 100_000])
def test_deep_json_is_refused(levels):
    def nested(levels):
        return CLEAN + b'{"text": "deep", "extra": ' + b"[" * (levels - 1) + b"]" * (levels - 1) + b"}\n"

    assert read(nested(64), "rows.jsonl").row_count == 13
    with pytest.raises(LimitError, match=r"Line 13 of rows\.jsonl nests JSON more than 64"):
        read(nested(levels), "rows.jsonl")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["rows.csv", "rows.jsonl"])
def test_a_row_of_a_million_characters_is_read(name):
    text = 'é", \n' * 199_999 + "final"
    assert read(WRITERS[name]([{"id": 0, "text": text, "label": "bad"}, *ROWS]), name).texts[0] == text


def zip_bomb():
    stream = io.BytesIO(WRITERS["rows.xlsx"](ROWS))
    with zipfile.ZipFile(stream, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/more.xml", b"<t>" + b"a" * 10**8)
    return stream.getvalue()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "bomb"),
    [
        ("line.txt.gz", lambda: gzip.compress(b"a" * 10**6) * 200),
        ("rows.txt.gz", lambda: gzip.compress(b"one row\n" * 10**5) * 250),
        ("string.json.gz", lambda: gzip.compress(b'["') + gzip.compress(b"a" * 10**6) * 200),
        ("cell.xlsx", zip_bomb),
    ],
)
def test_memory_stays_small_past_a_limit(name, bomb):
    content = bomb()
    tracemalloc.start()
    try:
        with pytest.raises(LimitError):
            read(content, name, Settings(max_rows=100_000))
        assert tracemalloc.get_traced_memory()[1] < 10**8
    finally:
        tracemalloc.stop()


PUNCTUATED = st.text('"\\[]{},:é\n', max_size=6)
JSON_ROW = st.recursive(
    PUNCTUATED, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(PUNCTUATED, inner, max_size=3), max_leaves=5
)


@given(st.lists(JSON_ROW, min_size=11, max_size=16), st.integers(1, 40), st.sampled_from([None, 1]))
def test_json_rows_are_counted_without_parsing_wherever_the_chunks_end(rows, size, indent):
    def chunks(*values):
        text = "\r\n".join(json.dumps(value, indent=indent) for value in values)
        return [text[start : start + size] for start in range(0, len(text), size)]

    assert max(count_values(chunks(*rows))) == len(rows)
    assert max(count_list_items(chunks(rows), is_wrapped=False)) == len(rows) - 11
    wrapped = {"tags": ["a"] * 10, "about": {"all": rows}, "data": rows}
    assert len(rows) - 12 <= max(count_list_items(chunks(wrapped), is_wrapped=True)) < len(rows)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("rows.json", b"[" + b'{"text": "a"},' * 500 + b"1]"),
        ("wrapped.json", b'{"data": [' + b'"a",' * 500 + b"1]}"),
        ("rows.jsonl", b'{"text": "a"}\r\n' * 500),
        ("blank.txt", b"\n" * 1_000),
        ("blank.csv", b"id,text\n1,a b\n" + b",\n" * 1_000),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_too_many_rows_are_refused_before_any_is_parsed(name, content, monkeypatch):
    monkeypatch.setattr(TextTable, "rows", lambda *_: iter(()))
    with pytest.raises(LimitError, match="LIKEWISE_MAX_ROWS"):
        read(content, name, Settings(max_rows=100))


@pytest.mark.parametrize("between", ["id,text\n", '\ufeff"id",text\n', "\t\n", "\u3000,\n"])
def test_what_is_not_a_row_does_not_count_against_the_limit(between):
    rows = "".join(f"{number},row number {number}\n" for number in range(50))
    assert read(f"id,text\n{rows}{between}{rows}".encode(), "rows.csv", Settings(max_rows=100)).row_count == 100
