import gzip
import io
import json
import stat
import zipfile

import fsspec
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from likewise.client.uploads import as_file
from likewise.errors import InputError, LimitError
from likewise.overwriting import refuse_to_overwrite
from likewise.readers import File, copying, read_datasets, write_without
from likewise.readers.writing import stream_without
from likewise.schema.options import Options
from likewise.schema.shards import locate
from likewise.settings import Settings
from tests.readers.formats import (
    LINES,
    OTHER_WRAPPINGS,
    ROWS,
    SETTINGS,
    TEXTS,
    WRITERS,
    as_arrow,
    as_delimited,
    as_json_lines,
    delimited,
    read,
    zipped,
)

MORE = [{"id": number, "text": line, "label": "late"} for number, line in enumerate(LINES, 13)]
SHARD_WRITERS = {
    "csv": as_delimited,
    "json": as_json_lines,
    "jsonl.zst": OTHER_WRAPPINGS["rows.jsonl.zst"],
    "parquet": WRITERS["rows.parquet"],
    "arrow": as_arrow,
}


def folder_of(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def shards(ending):
    parts = {"part-1": ROWS[:1], "part-2": ROWS[1:], "part-10": MORE}
    return {f"{name}.{ending}": SHARD_WRITERS[ending](rows) for name, rows in parts.items()}


def read_at(source, settings=SETTINGS, **options):
    return read_datasets(source, settings=settings, **options)[0]


def names_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", OTHER_WRAPPINGS)
def test_each_wrapping_is_read_copied_and_refused_when_cut_short(name, tmp_path):
    content = OTHER_WRAPPINGS[name](ROWS)
    assert read(content, "no name").texts == TEXTS
    output = tmp_path / f"clean-{name}"
    write_without(folder_of(tmp_path, {name: content}) / name, output, {1}, SETTINGS)
    assert (read_at(output).texts, output.read_bytes()[:2]) == (TEXTS[1:], content[:2])
    stream_without(File(name, io.BytesIO(content)), copy := io.BytesIO(), {1}, SETTINGS)
    assert (read(copy.getvalue(), name).texts, copy.getvalue()[:2]) == (TEXTS[1:], content[:2])
    with pytest.raises(InputError, match="damaged"):
        read(content[:-20], name)


@pytest.mark.parametrize("ending", SHARD_WRITERS)
@pytest.mark.parametrize("pattern", ["", "/part-*"])
def test_shards_are_one_table_whose_rows_lead_back_to_them(ending, pattern, tmp_path):
    clutter = {"_SUCCESS": "", ".part-1.crc": "\0", "README.md": "# Data", "_temporary/part-3.csv": "a"}
    source = f"{folder_of(tmp_path / 'data', shards(ending) | clutter)}{pattern}"
    with as_file(source, "reference", [], Options()) as (name, stream, _):
        uploaded = read_at(File(name, stream))
    for dataset in read_at(source), uploaded:
        assert (dataset.texts, list(dataset.row_numbers)) == (TEXTS + LINES, list(range(1, 25)))
        assert [locate(dataset.shards, row) for row in (1, 12, 13)] == [
            *((f"part-1.{ending}", 1), (f"part-2.{ending}", 11), (f"part-10.{ending}", 1))
        ]


@pytest.mark.parametrize("ending", SHARD_WRITERS)
@settings(max_examples=6)
@given(dropped=st.sets(st.integers(1, 24), max_size=13))
def test_the_copy_of_a_folder_has_its_shards(ending, dropped, tmp_path_factory):
    root = tmp_path_factory.mktemp("copy")
    folder_of(root / "data", shards(ending)).chmod(0o700)
    write_without(root / "data", root / "clean", dropped | {1}, SETTINGS)
    assert names_in(root / "clean") == set(shards(ending))
    assert stat.S_IMODE((root / "clean").stat().st_mode) == 0o700
    assert read_at(root / "clean").texts == [text for n, text in enumerate(TEXTS + LINES, 1) if n not in dropped | {1}]


def test_a_short_shard_without_a_header_is_read_like_the_others(tmp_path):
    files = {"part-0": delimited([[1, "text"]]), "part-1": delimited(enumerate(LINES)), "part-2": ""}
    assert read_at(folder_of(tmp_path, files)).texts == ["text", *LINES]


def test_a_partition_is_a_column(tmp_path):
    pandas.DataFrame(ROWS + MORE).to_parquet(tmp_path, partition_cols=["label"])
    dataset = read_at(tmp_path, label_column="label")
    assert set(zip(dataset.texts, dataset.labels, strict=True)) == {(row["text"], row["label"]) for row in ROWS + MORE}
    assert "late" in dataset.all_contents().texts


def test_a_hugging_face_folder_is_copied_with_a_new_fingerprint_and_no_cache_or_earlier_save(tmp_path):
    state = {"_data_files": [{"filename": "data-00000-of-00001.arrow"}], "_fingerprint": "abc"}
    files = {"state.json": json.dumps(state), "dataset_info.json": "{}", "data-00000-of-00001.arrow": as_arrow(ROWS)}
    files = {f"train/{name}": content for name, content in files.items()} | {"dataset_dict.json": "{}"}
    left_over = ["train/cache-0f.arrow", "train/data-00001-of-00002.arrow"]
    folder_of(tmp_path / "data", files | dict.fromkeys(left_over, as_arrow(MORE)))
    write_without(tmp_path / "data", tmp_path / "clean", {1}, SETTINGS)
    assert (read_at(tmp_path / "clean").texts, names_in(tmp_path / "clean")) == (TEXTS[1:], set(files))
    new_state = json.loads((tmp_path / "clean/train/state.json").read_text())
    assert (new_state["_data_files"], new_state["_fingerprint"] == "abc") == (state["_data_files"], False)


def test_text_files_are_a_row_each(tmp_path):
    files = {f"notes/{number}.md": f"{text}\r\n" for number, text in enumerate([*TEXTS, ""], 1)}
    files["notes/14.txt.gz"] = gzip.compress(b'{"a": 1}')
    dataset = read_at(folder_of(tmp_path / "data", files), columns=["text"])
    assert (dataset.texts, dataset.missing_count) == ([*TEXTS, '{"a": 1}'], 1)
    write_without(tmp_path / "data", tmp_path / "clean", {2, 13}, SETTINGS)
    assert names_in(tmp_path / "clean") == files.keys() - {"notes/2.md", "notes/13.md"}
    assert (tmp_path / "clean/notes/1.md").read_bytes() == files["notes/1.md"].encode()


def test_rows_that_a_generator_adds_meanwhile_are_never_copied_unread(tmp_path):
    data = folder_of(tmp_path / "data", shards("csv"))
    with copying(data, tmp_path / "clean", SETTINGS) as copy:
        folder_of(data, {"part-0.csv": as_delimited(MORE)})
        assert read_at(copy.found).texts == TEXTS + LINES
        copy.write_without({1})
    assert read_at(tmp_path / "clean").texts == TEXTS[1:] + LINES
    for source, output in (data, tmp_path / "again"), (data / "part-2.csv", tmp_path / "again.csv"):
        with copying(source, output, SETTINGS) as copy:
            with (data / "part-2.csv").open("a") as shard:
                shard.write("0,One more,late\n")
            with pytest.raises(InputError, match="changed while"):
                copy.write_without({1})
        assert not output.exists()


def test_a_zip_archive_is_copied_as_one(tmp_path):
    folder_of(tmp_path, {"data.zip": zipped(shards("parquet"))})
    write_without(tmp_path / "data.zip", tmp_path / "clean.zip", {2, 24}, SETTINGS)
    with zipfile.ZipFile(tmp_path / "clean.zip") as archive:
        assert archive.namelist() == list(shards("parquet"))
    assert read_at(tmp_path / "clean.zip").texts == [TEXTS[0], *TEXTS[2:], *LINES[:-1]]


CSV = as_delimited(ROWS)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.csv": CSV, "a.jsonl": as_json_lines(ROWS)}, "mixes CSV and JSON files"),
        ({"a.csv": CSV, "b.csv": CSV.replace(b"text", b"body", 1)}, "data/b.csv has other columns than data/a.csv"),
        ({"a.csv": CSV, "b.csv": CSV.partition(b"\n")[2]}, "data/b.csv has other columns"),
        ({"a.jsonl": as_json_lines(ROWS), "b.jsonl": "{"}, "Line 1 of data/b.jsonl"),
        ({"train-0.csv": CSV, "test-0.csv": CSV}, r"several splits \(test, train\)"),
        ({"a/state.json": "{}", "b/state.json": "{}"}, r"several splits \(a, b\)"),
        ({"state.json": '{"_data_files": [{"filename": "b.arrow"}]}', "a.arrow": as_arrow(ROWS)}, "does not list"),
        ({"_delta_log/0.json": "{}", "part-0.csv": CSV}, "deleted rows"),
        ({"a.txt": "\n".join(LINES), "b.txt": "\n".join(LINES)}, "each of which is one row"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_folder_that_could_be_misread_is_refused(files, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read_at(folder_of(tmp_path / "data", files))


@pytest.mark.parametrize("limit", [{"max_rows": 23}, {"max_file_bytes": len(CSV) + 100}])
def test_limits_hold_for_all_shards_together(limit, tmp_path):
    with pytest.raises(LimitError, match=r"^data "):
        read_at(folder_of(tmp_path / "data", shards("csv")), Settings(**limit))


def test_no_output_lands_on_or_among_the_shards(tmp_path):
    data = folder_of(tmp_path / "data", shards("csv"))
    for output, message in [
        (data / "clean", "part of the input"),
        (tmp_path / "a.csv", "folder"),
        (tmp_path, "folder"),
    ]:
        with pytest.raises(InputError, match=message):
            write_without(data, output, {1}, SETTINGS)
    with pytest.raises(InputError, match="one of the inputs"):
        refuse_to_overwrite(data / "part-2.csv", f"{data}/*.csv")


def test_an_address_is_read_through_fsspec_but_a_files_name_is_not(tmp_path):
    root = f"memory://{tmp_path.name}"
    fsspec.filesystem("memory").pipe({f"{root}/{name}": content for name, content in shards("csv").items()})
    assert read_at(root).texts == read_at(f"{root}/*.csv").texts == TEXTS + LINES
    assert read_at(f"{root}/part-10.csv").texts == LINES
    assert read(CSV, f"{root}/part-10.csv").texts == TEXTS
    write_without(root, tmp_path / "clean", {1}, SETTINGS)
    assert read_at(tmp_path / "clean").texts == TEXTS[1:] + LINES
    with pytest.raises(InputError, match="cannot be read") as caught:
        read_at("nowhere://ada:secret@bucket/rows.csv?signature=secret")
    assert "secret" not in str(caught.value)
