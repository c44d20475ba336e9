"""Writes rows in each supported format, and reads them back."""

import bz2
import csv
import gzip
import io
import json
import lzma
import zipfile
from functools import partial

import openpyxl
import pyarrow
import pyarrow.ipc
import pyarrow.parquet

from likewise.readers import File, Hints, read_datasets
from likewise.settings import Settings

SETTINGS = Settings()
TEXTS = [
    "The café was closed, so we left.",
    'She said "never again" and meant it',
    "NA",
    "Größe passt; die Farbe leider nicht",
    "null",
    "Two lines\nin a single row",
    "It’s “fine” – for the price",
    "=SUM(A1:A9) is what I typed",
    "Late, cold, and far too salty",
    "Würde ich jederzeit wieder bestellen",
    "None",
    "Nobody answered the phone",
]
ROWS = [{"id": number, "text": text, "label": ["good", "bad"][number % 2]} for number, text in enumerate(TEXTS, 1)]
LINES = [f"Parcel {number} came late and the box was wet" for number in range(12)]


def read(content, name="rows.csv", settings=SETTINGS, encoding=None, header=None, **options):
    content = content.encode() if isinstance(content, str) else content
    (dataset,) = read_datasets(
        File(name, io.BytesIO(content)), hints=Hints(encoding, header), settings=settings, **options
    )
    return dataset


def grid(rows):
    return [list(rows[0]), *(list(row.values()) for row in rows)]


def delimited(cells, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(cells)
    return text.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, cells in sheets.items():
        sheet = book.create_sheet(title)
        for row in cells:
            sheet.append(row)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def as_delimited(rows, **dialect):
    return delimited(grid(rows), **dialect).encode()


def as_json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def as_table(rows):
    return rows if isinstance(rows, pyarrow.Table) else pyarrow.Table.from_pylist(rows)


def as_parquet(rows, **options):
    stream = io.BytesIO()
    pyarrow.parquet.write_table(as_table(rows), stream, **options)
    return stream.getvalue()


def as_arrow(rows, new=pyarrow.ipc.new_stream, **options):
    stream, table = io.BytesIO(), as_table(rows)
    with new(stream, table.schema, options=pyarrow.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, 5)
    return stream.getvalue()


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


WRITERS = {
    "rows.csv": as_delimited,
    "semicolons.csv": partial(as_delimited, delimiter=";"),
    "rows.tsv": partial(as_delimited, delimiter="\t"),
    "rows.csv.gz": lambda rows: gzip.compress(as_delimited(rows)),
    "rows.jsonl": as_json_lines,
    "rows.jsonl.gz": lambda rows: gzip.compress(as_json_lines(rows)),
    "rows.json": lambda rows: json.dumps(rows, indent=2, ensure_ascii=False).encode(),
    "wrapped.json": lambda rows: json.dumps({"tags": ["a", "b"], "data": rows, "version": 2}).encode(),
    "rows.parquet": as_parquet,
    "rows.arrow": as_arrow,
    "rows.csv.zip": lambda rows: zipped({"rows.csv": as_delimited(rows)}),
    "rows.xlsx": lambda rows: workbook(Rows=grid(rows)),
}
OTHER_WRAPPINGS = {
    "rows.jsonl.zst": lambda rows: pyarrow.compress(as_json_lines(rows), "zstd", asbytes=True),
    "rows.csv.xz": lambda rows: lzma.compress(as_delimited(rows), preset=0),
    "rows.csv.bz2": lambda rows: bz2.compress(as_delimited(rows)),
    "rows.parquet.gz": lambda rows: gzip.compress(as_parquet(rows)),
    "rows.feather": partial(as_arrow, new=pyarrow.ipc.new_file, compression="zstd"),
    "book.zip": lambda rows: zipped({"a/rows.xlsx": workbook(Rows=grid(rows)), "__MACOSX/a/._rows.xlsx": b"\0"}),
}
