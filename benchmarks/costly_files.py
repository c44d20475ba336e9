"""Small files that decode to a great deal, and wide ones: what reading and previewing each costs."""

import gzip
import io
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory


def parquet(columns: int, length: int, **options: object) -> bytes:
    import pyarrow
    import pyarrow.parquet

    cells = pyarrow.DictionaryArray.from_arrays([0] * 200, ["a b " * (length // 4)])
    table = pyarrow.table({f"text_{place}" if place else "text": cells for place in range(columns)})
    options = {"compression": "zstd", "store_schema": False, "dictionary_pagesize_limit": 2**30} | options
    pyarrow.parquet.write_table(table, stream := io.BytesIO(), **options)
    return stream.getvalue()


def feather(length: int) -> bytes:
    import pyarrow
    import pyarrow.ipc

    batch = pyarrow.record_batch({"text": pyarrow.repeat("a b " * (length // 4), 200)})
    options = pyarrow.ipc.IpcWriteOptions(compression="zstd")
    with pyarrow.ipc.new_file(stream := io.BytesIO(), batch.schema, options=options) as writer:
        writer.write_batch(batch)
    return stream.getvalue()


def styled_workbook(rows: int = 200) -> bytes:
    import openpyxl

    sheet = (book := openpyxl.Workbook()).active
    for row in range(1, rows + 2):
        sheet.cell(row, 1, f"Parcel {row} came late and the box was wet" if row > 1 else "text")
        sheet.cell(row, 16_384).number_format = "0.00"
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def wide(columns: int, suffix: str) -> bytes:
    import pyarrow
    import pyarrow.csv
    import pyarrow.parquet

    texts = [f"Parcel {row} came late" for row in range(50)]
    table = pyarrow.table({"text": texts} | {f"f{place}": list(range(50)) for place in range(columns)})
    (pyarrow.csv.write_csv if suffix == "csv" else pyarrow.parquet.write_table)(table, stream := io.BytesIO())
    return stream.getvalue()


FILES: dict[str, Callable[[], bytes]] = {
    "one-long-value.parquet": lambda: parquet(1, 20_000_000),
    "25-long-columns.parquet": lambda: parquet(25, 900_000),
    "25-shorter-columns.parquet": lambda: parquet(25, 100_000),
    "25-longer-columns.parquet": lambda: parquet(25, 5_000_000),
    "one-batch.feather": lambda: feather(5_000_000),
    "commas.csv.gz": lambda: gzip.compress(b"," * 900_000 + b"a\n") * 200,
    "objects.jsonl.gz": lambda: gzip.compress(b'{"text": "a b", "more": [' + b"{}," * 330_000 + b"{}]}\n") * 200,
    "fewer-objects.jsonl.gz": lambda: gzip.compress(b'{"text": "a b", "more": [' + b"{}," * 200_000 + b"{}]}\n") * 200,
    "styled.xlsx": styled_workbook,
} | {f"{n}-columns.{end}": lambda n=n, end=end: wide(n, end) for end in ("csv", "parquet") for n in (800, 8_000)}


def measure(how: str, path: Path) -> None:
    from likewise.errors import InputError
    from likewise.readers import File, preview, read_datasets
    from likewise.settings import Settings

    start, outcome = time.process_time(), "read"
    with path.open("rb") as stream:
        try:
            if how == "read":
                read_datasets(File(path.name, stream), settings=Settings())
            elif not preview(File(path.name, stream), Settings()).columns:
                outcome = "no columns"
        except InputError:
            outcome = "refused"
    child = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = time.process_time() - start + child.ru_utime + child.ru_stime
    own = next(int(line.split()[1]) for line in Path("/proc/self/status").read_text().splitlines() if "VmHWM" in line)
    apart = f" + {child.ru_maxrss // 1024}" if child.ru_maxrss else ""
    print(f" {outcome}, {seconds:.2f} s, {own // 1024}{apart} MB |", end="")


def main() -> None:
    print("| File | Size | Reading | Preview |\n|---|---:|---|---|")
    with TemporaryDirectory() as folder:
        for name, make in FILES.items():
            size = Path(folder, name).write_bytes(make())
            print(f"| {name} | {size // 1024:,} KB |", end="", flush=True)
            for how in ("read", "preview"):
                subprocess.run([sys.executable, "-m", __spec__.name, how, Path(folder, name)], check=True)
            print()


if __name__ == "__main__":
    measure(sys.argv[1], Path(sys.argv[2])) if sys.argv[1:] else main()
