"""A column that looks like labels, for when none was named."""

import re
from collections.abc import Iterable

import numpy as np

from likewise.readers.dataset import Dataset
from likewise.readers.names import fold

LABEL_NAMES = re.compile("(gold|true|class)?(label|class|category|intent|sentiment|topic|target|emotion)(s|name|text)?")
MIN_ROWS_PER_LABEL = 4


def obvious_label_column(reference: Dataset, synthetic: Dataset) -> str | None:
    """Both files must have it, since `label_column` needs that."""
    ours = set(map(fold, _label_like(synthetic)))
    shared = [name for name in _label_like(reference) if fold(name) in ours]
    return min(shared, key=lambda name: "label" not in fold(name), default=None)


def _label_like(dataset: Dataset) -> Iterable[str]:
    contents = dataset.all_contents()
    for path, field in contents.paths.items():
        if len(path) == 1 and path[0] != dataset.column and LABEL_NAMES.fullmatch(fold(path[0])):
            places = np.flatnonzero(np.asarray(contents.fields) == field).tolist()
            if 1 < len({contents.texts[place] for place in places}) <= len(places) / MIN_ROWS_PER_LABEL:
                yield path[0]
