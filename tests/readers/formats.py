"""Writes rows in each supported format, and reads them back."""

import csv
import gzip
import io
import json
from functools import partial

import openpyxl
import pyarrow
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


def as_parquet(rows):
    stream = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), stream)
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
    "rows.xlsx": lambda rows: workbook(Rows=grid(rows)),
}
