"""The checks that need no model. They read every row, and a row's fate depends on the reference alone."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from likewise.engine.findings.privacy.cells import Cells
from likewise.engine.findings.privacy.copies import Copies
from likewise.engine.findings.privacy.details import find_details
from likewise.engine.findings.privacy.fields import File, label_fields
from likewise.engine.findings.privacy.leaks import Leak
from likewise.engine.findings.privacy.reference import model_reference
from likewise.engine.findings.privacy.replays import Replays
from likewise.schema.progress import OnProgress, ignore_progress


class Matcher:
    def __init__(self, reference: File, label_column: str | None) -> None:
        self.reference = model_reference(reference.cells, reference.memo)
        cells = self.reference.cells
        is_label = np.isin(cells.fields, label_fields(reference, label_column))
        self._label_keys = np.unique(cells.keys[is_label])
        self._copies = Copies(self.reference, reference.column_of_field[cells.fields] >= 0, is_label)
        self._replays = Replays(reference.cells, [path[-1] if path else "" for path in reference.paths], reference.memo)

    def find(self, side: Cells, *, is_reference: bool = False, on_progress: OnProgress = ignore_progress) -> list[Leak]:
        """At most one leak for each cell. The reference's own rows are matched against its other records."""
        leaks: list[Leak] = []
        done = 0
        for batch in side.batches():
            on_progress(done / len(side))
            leaks += self._find(batch, is_reference)
            done += len(batch)
        return leaks

    def without_labels(self, cells: Cells) -> Cells:
        """Also without fixed turns, and whatever else is common in the reference."""
        own = self.reference.own(cells)
        return own[~np.isin(own.keys, self._label_keys)]

    def _find(self, side: Cells, is_reference: bool) -> Iterator[Leak]:
        def foreign(leaks: Iterator[Leak]) -> list[Leak]:
            return [leak for leak in leaks if not (is_reference and leak.copy.row == leak.source.row)]

        equal = {leak.copy: leak for leak in foreign(self._copies.equal(side))}
        yield from equal.values()
        if equal:
            side = side[np.fromiter((cell not in equal for cell in side), bool, len(side))]
        own = self.reference.own(side)
        words = own.row_words()
        found = chain(
            self._copies.partial(own, words), self._replays.find(side), find_details(self.reference, own, words)
        )
        yield from {leak.copy: leak for leak in sorted(foreign(found), key=Leak.rank, reverse=True)}.values()
