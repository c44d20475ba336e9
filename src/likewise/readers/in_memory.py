"""Lists, series and frames. Their libraries are recognised by what they offer, and never imported."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from likewise.errors import InputError
from likewise.readers.layout import unique_names
from likewise.readers.names import listed
from likewise.readers.table import SAMPLE_ROWS, Table
from likewise.settings import Settings


class ListTable(Table):
    def __init__(self, name: str, rows: Iterable[object], settings: Settings) -> None:
        super().__init__(name, settings)
        self.items = list(islice(rows, settings.max_rows + 1))

    def check_size(self) -> None:
        self.check_row_count(len(self.items))

    def rows(self) -> Iterator[object]:
        return iter(self.items)


class FrameTable(Table):
    def __init__(self, name: str, frame: Any, settings: Settings) -> None:
        super().__init__(name, settings)
        self.frame = frame
        self.keys = list(frame.column_names if hasattr(type(frame), "column_names") else frame.columns)
        self.columns = unique_names(map(str, self.keys))

    def check_size(self) -> None:
        self.check_row_count(len(self.frame))

    def rows(self) -> Iterator[object]:
        return self.rows_of(self.frame)

    def sample(self) -> Iterator[object]:
        head = self.frame.iloc[:SAMPLE_ROWS] if hasattr(self.frame, "iloc") else self.frame[:SAMPLE_ROWS]
        return self.rows_of(head)

    def rows_of(self, frame: Any) -> Iterator[object]:
        series = [frame.iloc[:, place] if hasattr(frame, "iloc") else frame[key] for place, key in enumerate(self.keys)]
        return (dict(zip(self.columns, cells, strict=True)) for cells in zip(*map(python_values, series), strict=True))


def python_values(series: Any) -> Any:
    for method in ("to_list", "to_pylist"):
        if hasattr(series, method):
            return getattr(series, method)()
    return series


def open_in_memory(source: Any, name: str, settings: Settings) -> Table:
    kind = type(source)
    if isinstance(source, Mapping):
        raise InputError(f"{name} is a mapping with the keys {listed(map(str, source))}; pass the one with the rows.")
    if hasattr(kind, "collect_schema") and hasattr(kind, "collect"):
        source = source.collect()
    if (hasattr(kind, "column_names") or hasattr(kind, "columns")) and hasattr(source, "__len__"):
        return FrameTable(name, source, settings)
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise InputError(f"{name} is of type {kind.__name__}; pass a path, a list of texts or a data frame.")
    return ListTable(name, python_values(source), settings)
