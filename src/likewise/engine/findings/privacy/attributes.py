"""The columns of short values, such as a name or an age, that both files have beside their scored text."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from likewise.arrays import Integers
from likewise.engine.findings.privacy.cells import Cells
from likewise.engine.findings.privacy.fields import MAX_LABEL_WORDS, File, field_name, label_fields
from likewise.engine.findings.privacy.identifiers import is_timestamp

NAME_FIELD = re.compile("name|nom|姓|名")


@dataclass(frozen=True)
class Attribute:
    real: Cells
    ours: Cells
    field_name: str
    is_label: bool

    @cached_property
    def chance_of_agreeing(self) -> float:
        """For two real records."""
        counts = np.unique(self.real.keys, return_counts=True)[1]
        return float((counts @ (counts - 1) + 1) / len(self.real) ** 2)

    @cached_property
    def is_words(self) -> bool:
        """Whether its values are mostly without figures, and mostly different."""
        return not self.is_label and bool(np.mean([any(map(str.isdigit, text)) for text in self.real.texts]) < 0.5)

    @property
    def is_name(self) -> bool:
        """A single word is more often a town, unless the field says otherwise."""
        return self.is_words and bool(np.median(self.real.counts) > 1 or NAME_FIELD.search(self.field_name))

    def only(self, rows: Integers) -> Attribute:
        return replace(self, ours=self.ours[np.isin(self.ours.rows, rows)])


def shared_attributes(
    reference: File, side: File, row_keys: Collection[int], label_column: str | None
) -> Iterator[Attribute]:
    """Each has the same name in both files, and one value in most of the reference's rows."""
    ours = {field_name(side, field): cells for field, cells in side.side_fields.items() if field not in row_keys}
    labels = label_fields(reference, label_column)
    for field, real in reference.side_fields.items():
        if (
            (name := field_name(reference, field)) in ours
            and reference.row_count / 2 < len(real) == len(real.row_edges) - 1
            and real.counts.max() <= MAX_LABEL_WORDS
            and not is_timestamp(real.texts[0], reference.paths[field][-1])
        ):
            yield Attribute(real, ours[name], name, field in labels)
