import base64
import datetime
import decimal
import io
import uuid

import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from likewise.errors import InputError
from likewise.readers import columnar, write_without
from likewise.readers.arrow_values import without_views
from tests.readers.formats import LINES, SETTINGS, TEXTS, as_arrow, as_json_lines, as_parquet, read

NANOS = pa.timestamp("ns", "UTC")
INSTANT = 1_700_000_000_123_456_789
SECRET = "a secret that is longer than a view"
FAR = [datetime.datetime(9999, 12, 31, 23, 59, 59, 999_999), datetime.datetime(1, 1, 1, 12)]  # noqa: DTZ001
COLUMNS = {
    "view": (pa.string_view(), SECRET),
    "views": (pa.list_(pa.struct({"a": pa.string_view()})), [{"a": SECRET}, None]),
    "large": (pa.large_list(pa.large_string()), [SECRET]),
    "fixed": (pa.list_(pa.string(), 2), [SECRET, SECRET]),
    "category": (pa.dictionary(pa.int8(), pa.string()), SECRET),
    "json": (pa.json_(), f'{{"a": "{SECRET}"}}'),
    "map": (pa.map_(pa.string(), pa.string()), [("a", SECRET), ("a", "again")]),
    "timed": (
        pa.struct({"at": NANOS, "for": pa.duration("ns"), "a": pa.string()}),
        {"at": INSTANT, "for": 1, "a": SECRET},
    ),
    "times": (pa.list_(pa.time64("ns")), [1, None]),
    "time map": (pa.map_(pa.string(), NANOS), [("a", INSTANT)]),
    "far date": (pa.list_(pa.date32()), [3_000_000]),
    "decimal": (pa.decimal128(30, 9), decimal.Decimal("1.000000001")),
    "uuid": (pa.uuid(), uuid.UUID(int=7).bytes),
    "image": (pa.struct({"bytes": pa.binary()}), {"bytes": b"\xff\xd8"}),
    "nothing": (pa.null(), None),
}
EVERY_TYPE = pa.table(
    {"text": LINES} | {name: pa.array([value, None, value] * 4, kind) for name, (kind, value) in COLUMNS.items()}
)


def as_other_writers_do(table):
    """pyarrow cannot write nested views itself."""
    plain = table.cast(pa.schema(field.with_type(without_views(field.type)) for field in table.schema))
    with pyarrow.parquet.ParquetWriter(stream := io.BytesIO(), plain.schema, store_schema=False) as writer:
        writer.write_table(plain, 5)
        writer.add_key_value_metadata({"ARROW:schema": base64.b64encode(table.schema.serialize())})
    return stream.getvalue()


FORMATS = {
    "rows.parquet": (as_other_writers_do, pyarrow.parquet.read_table),
    "rows.arrow": (as_arrow, lambda stream: pa.ipc.open_stream(stream).read_all()),
}


def copied(folder, name, content, dropped):
    (folder / name).write_bytes(content)
    write_without(folder / name, folder / f"clean-{name}", dropped, SETTINGS)
    return io.BytesIO((folder / f"clean-{name}").read_bytes())


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("at_once", [1, 10**6])
def test_every_type_is_read_for_the_privacy_checks(name, at_once, monkeypatch):
    monkeypatch.setattr(columnar, "WEIGHT_DECODED_AT_ONCE", at_once)
    dataset = read(FORMATS[name][0](EVERY_TYPE), name)
    contents = dataset.all_contents()
    holders = {
        [*contents.paths][n][0] for n, text in zip(contents.fields, contents.texts, strict=True) if text == SECRET
    }
    assert dataset.texts == LINES
    assert holders == {column for column, (_, value) in COLUMNS.items() if SECRET in str(value)}
    assert {"2023-11-14 22:13:20.123456789Z", str(uuid.UUID(int=7))} <= set(contents.texts)


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=15)
@given(dropped=st.sets(st.integers(1, 12)))
def test_the_rows_that_stay_are_unchanged_in_every_column(name, dropped, tmp_path_factory):
    save, load = FORMATS[name]
    before = load(io.BytesIO(save(EVERY_TYPE)))
    after = load(copied(tmp_path_factory.mktemp("copy"), name, save(EVERY_TYPE), dropped))
    kept = pa.concat_tables([before.slice(0, 0), *(before.slice(n, 1) for n in range(12) if n + 1 not in dropped)])
    assert after.schema == before.schema
    assert after.drop_columns("category").equals(kept.drop_columns("category"))
    assert after["category"].to_pylist() == kept["category"].to_pylist()


@pytest.mark.parametrize(("unit", "times"), [("us", FAR), ("ns", [INSTANT, -1])])
def test_sparks_times_keep_their_values_and_their_type(unit, times, tmp_path):
    at = pa.array(times * 6, pa.timestamp(unit))
    table = pa.table({"text": LINES, "at": at, "span": pa.StructArray.from_arrays([at], ["end"])})
    content = as_parquet(table, use_deprecated_int96_timestamps=True, store_schema=False)
    copy = pyarrow.parquet.ParquetFile(copied(tmp_path, "rows.parquet", content, {1}), coerce_int96_timestamp_unit=unit)
    assert copy.read().equals(table.slice(1))
    assert copy.schema.column(1).physical_type == "INT96"
    assert read(content, "rows.parquet").texts == LINES


@pytest.mark.parametrize("save", [as_parquet, as_arrow, as_json_lines])
@pytest.mark.parametrize("columns", [[], ["response.text"]])
def test_a_struct_may_be_null_in_the_first_rows(save, columns):
    replies = [None] * 250 + [{"text": text, "tokens": 5} for text in TEXTS]
    dataset = read(save([{"id": 1, "response": reply} for reply in replies]), "rows", columns=columns)
    assert (dataset.column, dataset.texts, dataset.missing_count) == ("response.text", TEXTS, 250)


def test_an_index_of_strings_is_a_column_and_one_of_numbers_is_not():
    frame = pa.table({"text": LINES}).to_pandas()
    assert read(frame.iloc[[1, 0, *range(2, 12)]].to_parquet()).column_count == 1
    assert TEXTS[0] in read(frame.set_axis(TEXTS).to_parquet()).all_contents().texts


def test_statistics_that_contradict_the_schema_are_damage():
    content = as_parquet([{"text": line} for line in LINES], store_schema=False)
    optional, required = b"\x25\x02\x18\x04text", b"\x25\x00\x18\x04text"
    with pytest.raises(InputError, match="damaged"):
        read(content.replace(optional, required))
