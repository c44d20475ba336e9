"""What Parquet and Arrow files share: batches of rows that are weighed before they are decoded."""

from abc import abstractmethod
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby, pairwise
from typing import Any

import numpy as np
import pyarrow

from likewise.arrays import Integers
from likewise.errors import InputError
from likewise.readers.arrow_values import count_values, python_values, weigh
from likewise.readers.columns import DEEPEST_FIELD
from likewise.readers.layout import unique_names
from likewise.readers.table import FileTable, longest_record, past_limit
from likewise.readers.weights import VALUE_WEIGHT, check_width, too_heavy
from likewise.settings import Settings

WEIGHT_DECODED_AT_ONCE = 8 * 2**20


class ColumnarTable(FileTable):
    kind: str

    def __init__(self, name: str, settings: Settings, allowance: int) -> None:
        super().__init__(name, settings)
        self.allowance = allowance

    def take_columns(self, schema: pyarrow.Schema) -> None:
        check_width(self.name, len(schema))
        named = enumerate(zip(unique_names(schema.names), schema.types, strict=True))
        # pandas saves an unnamed index as a column. One of numbers only counts the rows.
        kept = [
            (place, name, kind)
            for place, (name, kind) in named
            if not (name.startswith("__index_level_") and pyarrow.types.is_integer(kind))
        ]
        self.places = [place for place, _, _ in kept]
        self.columns = [name for _, name, _ in kept]
        self.nested_columns = [path for _, name, kind in kept for path in struct_fields(name, kind)]

    @abstractmethod
    def compact_batches(self) -> Iterator[pyarrow.RecordBatch]:
        """In which a repeated value is held once."""

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except MemoryError:
            raise
        except pyarrow.ArrowNotImplementedError:
            raise InputError(
                f"{self.name} uses a type or a feature that pyarrow cannot read or write; save it with plainer types."
            ) from None
        except pyarrow.ArrowException, OSError, ValueError, OverflowError:
            raise InputError(
                f"{self.name} is a damaged or incomplete {self.kind} file; write or copy it again."
            ) from None

    def check_weight(self, weight: int) -> None:
        if weight > self.allowance:
            raise past_limit(self.name, "max_expansion", self.settings)

    def weighed_batches(self) -> Iterator[tuple[pyarrow.RecordBatch, Integers]]:
        done = total = 0
        for batch in self.compact_batches():
            self.check_row_count(done + len(batch))
            self.check_weight(VALUE_WEIGHT * sum(map(count_values, batch.columns)))
            weights = sum(map(weigh, batch.columns), np.zeros(len(batch), np.int64))
            if len(heavy := np.flatnonzero(weights > longest_record(self.settings))):
                raise too_heavy(f"Row {done + heavy[0] + 1:,} of {self.name}", self.settings)
            done, total = done + len(batch), total + int(weights.sum())
            self.check_weight(total)
            yield batch, weights

    def rows(self) -> Iterator[object]:
        with self.reading():
            for batch, weights in self.weighed_batches():
                for part in light_parts(batch, weights):
                    cells = [python_values(part.column(place)) for place in self.places]
                    yield from (dict(zip(self.columns, row, strict=True)) for row in zip(*cells, strict=True))


def struct_fields(name: str, kind: Any, depth: int = 1) -> Iterator[str]:
    if pyarrow.types.is_struct(kind) and depth < DEEPEST_FIELD:
        for field in kind:
            yield from struct_fields(f"{name}.{field.name}", field.type, depth + 1)
    elif depth > 1:
        yield name


def light_parts(batch: pyarrow.RecordBatch, weights: Integers) -> Iterator[pyarrow.RecordBatch]:
    starts = np.flatnonzero(np.diff(np.cumsum(weights) // WEIGHT_DECODED_AT_ONCE, prepend=-1)).tolist()
    for start, end in pairwise([*starts, len(batch)]):
        # A bare slice of a list still holds the other rows' items, and a cast would decode them all.
        yield batch if len(starts) == 1 else pyarrow.concat_batches([batch.slice(start, end - start)])


def without_rows(batches: Iterable[pyarrow.RecordBatch], row_numbers: Container[int]) -> Iterator[pyarrow.RecordBatch]:
    """By slices, which work for every type. `filter` does not."""
    done = 0
    for batch in batches:
        runs = groupby(range(len(batch)), lambda row, first=done + 1: first + row in row_numbers)  # type: ignore[misc]
        kept = [list(rows) for is_dropped, rows in runs if not is_dropped]
        if kept:
            yield pyarrow.concat_batches([batch.slice(rows[0], len(rows)) for rows in kept])
        done += len(batch)
