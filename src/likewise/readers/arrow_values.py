"""Arrow's arrays as Python's values, and what those would weigh."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow
import pyarrow.compute
from pyarrow import types

from likewise.arrays import Integers
from likewise.readers.weights import VALUE_WEIGHT

LISTS = (pyarrow.ListType, pyarrow.LargeListType, pyarrow.ListViewType, pyarrow.LargeListViewType)
TEXTS = (pyarrow.string(), pyarrow.large_string(), pyarrow.binary(), pyarrow.large_binary())
TEXT_VIEWS = (pyarrow.string_view(), pyarrow.binary_view())


def python_values(array: Any) -> list[Any]:
    plain = array.cast(plain_type(array.type))
    try:
        return list(plain.to_pylist(maps_as_pydicts="strict"))
    except KeyError:
        # A map may repeat a key, and then stays a list of pairs.
        return list(plain.to_pylist())


def plain_type(kind: Any) -> Any:
    """Times become strings at any depth, since Python cannot hold all that Arrow can. Dictionaries are slow to read."""
    if types.is_temporal(kind) and not types.is_interval(kind):
        return pyarrow.string()
    if types.is_dictionary(kind) and kind.value_type not in TEXT_VIEWS:
        return plain_type(kind.value_type)
    if isinstance(kind, pyarrow.BaseExtensionType):
        storage = plain_type(kind.storage_type)
        return kind if storage == kind.storage_type else storage
    return _with_inner_types(kind, plain_type)


def without_views(kind: Any) -> Any:
    """Arrow cannot write a view to Parquet from within a struct."""
    if kind in TEXT_VIEWS:
        return pyarrow.large_string() if kind == pyarrow.string_view() else pyarrow.large_binary()
    return _with_inner_types(kind, without_views)


def _with_inner_types(kind: Any, change: Callable[[Any], Any]) -> Any:
    inner = [kind.field(place) for place in range(kind.num_fields)]
    changed = [field.with_type(change(field.type)) for field in inner]
    if changed == inner:
        return kind
    if types.is_struct(kind):
        return pyarrow.struct(changed)
    if types.is_map(kind):
        return pyarrow.map_(*changed[0].type)
    return pyarrow.large_list(changed[0]) if isinstance(kind, (*LISTS, pyarrow.FixedSizeListType)) else kind


def inner_arrays(array: Any) -> list[Any]:
    if isinstance(array, pyarrow.ExtensionArray):
        return [array.storage]
    if isinstance(array, pyarrow.DictionaryArray):
        return [array.dictionary]
    if isinstance(array, pyarrow.StructArray | pyarrow.UnionArray):
        return [array.field(place) for place in range(array.type.num_fields)]
    return [array.values] if array.type.num_fields else []


def count_values(array: Any) -> int:
    """Nulls take no room in a file, so this is checked before `weigh` makes an entry for each."""
    return len(array) + sum(map(count_values, inner_arrays(array)))


def weigh(array: Any) -> Integers:
    """For each row, as if nothing were shared between rows."""
    inner = list(map(weigh, inner_arrays(array)))
    if isinstance(array, pyarrow.ExtensionArray):
        return inner[0]
    if isinstance(array, pyarrow.DictionaryArray):
        places = array.indices.cast(pyarrow.int64()).fill_null(len(inner[0]))
        return np.asarray(np.append(inner[0], VALUE_WEIGHT)[places.to_numpy()])
    if isinstance(array, pyarrow.RunEndEncodedArray):
        return np.asarray(inner[0][np.searchsorted(array.run_ends, array.offset + np.arange(len(array)), "right")])
    return np.full(len(array), VALUE_WEIGHT, np.int64) + (_weigh_contents(array, inner) if len(array) else 0)


def _weigh_contents(array: Any, inner: list[Integers]) -> Integers | int:
    kind = array.type
    if kind in TEXTS:
        return np.asarray(pyarrow.compute.binary_length(array).fill_null(0))
    if kind in TEXT_VIEWS:
        # No function of Arrow's measures these. Each view is 16 bytes, of which the first 4 are the length.
        lengths = np.frombuffer(array.buffers()[1], np.int32, 4 * len(array), 16 * array.offset)[::4]
        return np.where(np.asarray(array.is_valid()), lengths, 0)
    if types.is_fixed_size_binary(kind):
        return int(kind.byte_width)
    if types.is_struct(kind):
        return sum(inner)
    if types.is_union(kind):
        return max((int(each.max(initial=0)) for each in inner), default=0)
    if not inner:
        return 0
    if types.is_fixed_size_list(kind):
        starts = (array.offset + np.arange(len(array))) * kind.list_size
        ends = starts + kind.list_size
    else:
        offsets = np.asarray(array.offsets, np.int64)
        starts = offsets[: len(array)]
        ends = starts + np.asarray(array.sizes) if hasattr(array, "sizes") else offsets[1:]
    totals = np.concatenate([[0], np.cumsum(inner[0])])
    return np.asarray(totals[ends] - totals[starts])
