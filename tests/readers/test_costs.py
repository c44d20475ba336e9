import gzip
import io

import pyarrow
import pytest

from benchmarks.costly_files import FILES, parquet, styled_workbook
from likewise.errors import LimitError
from likewise.readers import File, preview, weights
from likewise.readers.arrow import ArrowTable
from likewise.readers.excel import ExcelTable
from likewise.settings import Settings
from tests.readers.formats import ROWS, SETTINGS, as_arrow, as_json_lines, as_parquet, read, zipped

REPEATED = pyarrow.DictionaryArray.from_arrays([0] * 200, ["a b " * 5_000])
EXPANDING = {
    "dictionary.parquet": lambda: parquet(1, 20_000),
    "nested.parquet": lambda: as_parquet(
        [{"text": "a", "more": [{"a": "a b " * 5_000}] * 20}] * 10, compression="zstd"
    ),
    "prefixes.parquet": lambda: as_parquet(
        [{"text": "a b " * 5_000}] * 200, use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY", compression="zstd"
    ),
    "nulls.parquet": lambda: as_parquet([{"text": "a", "more": [None] * 10_000}] * 20),
    "dictionary.arrow.gz": lambda: gzip.compress(as_arrow(pyarrow.table({"text": REPEATED}))),
    "commas.csv.gz": lambda: gzip.compress((b"text" + b"," * 5_000 + b"\n") * 20),
    "objects.zip": lambda: zipped({"rows.jsonl": as_json_lines([{"text": "a", "more": [{}] * 5_000}] * 20)}),
}


@pytest.mark.parametrize("name", EXPANDING)
def test_a_file_may_decode_to_only_so_many_times_its_size(name, monkeypatch):
    monkeypatch.setattr(weights, "FREE_WEIGHT", 2**20)
    with pytest.raises(LimitError, match=r"more than 1,000 times its size; .* LIKEWISE_MAX_EXPANSION"):
        read(EXPANDING[name](), name)


@pytest.mark.parametrize("new", [pyarrow.ipc.new_stream, pyarrow.ipc.new_file])
@pytest.mark.parametrize("save", [pyarrow.array, lambda texts: pyarrow.array(texts).dictionary_encode()])
def test_a_compressed_arrow_batch_is_refused_before_it_is_unpacked(new, save, monkeypatch):
    content = as_arrow(pyarrow.table({"text": save([*"abcde", None, "f" * 2**21])}), new, compression="zstd")
    monkeypatch.setattr(weights, "FREE_WEIGHT", 2**20)
    monkeypatch.delattr(ArrowTable, "open")
    with pytest.raises(LimitError, match="more than 1,000 times its size"):
        read(content)


def test_the_setting_lifts_that_limit(monkeypatch):
    monkeypatch.setattr(weights, "FREE_WEIGHT", 2**20)
    assert read(parquet(1, 20_000), "rows.parquet", Settings(max_expansion=10**6)).row_count == 200


@pytest.mark.parametrize(
    ("name", "place", "make"),
    [
        ("rows.csv", "Line 1", lambda: "," * 900_000 + "a\n"),
        ("rows.jsonl", "Line 13", lambda: as_json_lines([*ROWS, {"more": [{}] * 330_000}])),
        ("rows.parquet", "Row 1", FILES["one-long-value.parquet"]),
    ],
)
def test_a_heavy_row_is_named_before_it_is_kept(name, place, make):
    with pytest.raises(LimitError, match=f"{place} of {name} takes more than 16,000,000 bytes once decoded"):
        read(make(), name)


def test_too_many_columns_are_refused():
    with pytest.raises(LimitError, match="more than 20,000 columns"):
        read(("a," * 20_000 + "text\n") * 12)


def test_a_styled_cell_far_to_the_right_widens_no_row():
    table = ExcelTable("rows.xlsx", io.BytesIO(styled_workbook(12)), SETTINGS, None, 10**6)
    assert [len(row) for row in table.cells(table.sheet)] == [1] * 13


@pytest.mark.slow
def test_a_preview_decodes_in_a_process_of_its_own_whose_memory_is_bounded():
    def look(content, settings=SETTINGS):
        return preview(File("rows", io.BytesIO(content)), settings)

    assert look(as_parquet(ROWS)).text_column == "text"
    with pytest.raises(LimitError, match="Row 1 of rows"):
        look(FILES["one-long-value.parquet"]())
    too_much = as_arrow(pyarrow.table({"text": pyarrow.repeat("a" * 60_000_000, 5)}), compression="zstd")
    assert look(too_much, Settings(max_expansion=10**6)).columns == []
