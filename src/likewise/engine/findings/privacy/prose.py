"""The texts that are compared by meaning: each cell or turn that holds prose, without its template."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from likewise.arrays import Integers
from likewise.engine.findings.privacy.cells import FIGURE, FORM, YEAR, Cells
from likewise.engine.findings.privacy.fields import File
from likewise.engine.findings.support.templates import Template, own_texts
from likewise.engine.scoring.sample import Sample

MIN_WORDS = 4
# Turns and unscored fields are embedded for this check alone, so a sampled row brings at most this many on average.
EXTRA_TEXTS_PER_ROW = 2


@dataclass(frozen=True)
class Prose:
    cells: Cells
    """Those that are compared."""
    total: int
    """How many there are, sampled or not."""
    texts: list[str]
    """Distinct, in an order that depends on their content alone."""
    text_of_cell: Integers
    first_cells: Integers
    """For each text, the first cell that holds it."""

    @property
    def rows(self) -> Integers:
        """For each text, the first row that holds it."""
        return self.cells.rows[self.first_cells]

    @property
    def row_set(self) -> Integers:
        return np.unique(self.cells.rows)


def prose_cells(cells: Cells) -> Cells:
    forms = cells.codes & FORM
    spelt = np.cumulative_sum((forms != FIGURE) & (forms != YEAR), dtype=np.int32, include_initial=True)
    has_words = spelt[cells.starts + cells.counts] - spelt[cells.starts] >= MIN_WORDS
    # A path, an id or an address in ASCII has words but no spaces.
    return cells[has_words & np.fromiter((" " in text or not text.isascii() for text in cells.texts), bool, len(cells))]


def choose_prose(file: File, cells: Cells, template: Template, samples: Sequence[Sample], limit: int | None) -> Prose:
    """With a `limit`, those in the `samples` of the scored columns, and some of the others in the same rows."""
    chosen = cells if limit is None else cells[_sampled(file, cells, samples, limit)]
    own = own_texts(chosen.texts, template)
    numbers = {text: number for number, text in enumerate(sorted(set(own)))}
    text_of_cell = np.fromiter(map(numbers.__getitem__, own), np.int64, len(own))
    return Prose(chosen, len(cells), list(numbers), text_of_cell, np.unique(text_of_cell, return_index=True)[1])


def _sampled(file: File, cells: Cells, samples: Sequence[Sample], limit: int) -> Integers:
    embedded = {text for sample in samples for text in sample.texts}
    is_embedded = np.fromiter(map(embedded.__contains__, cells.texts), bool, len(cells))
    # Rows come in the order of the draw, and then those that the first column leaves empty.
    first = samples[0]
    row_numbers = np.asarray(first.corpus.dataset.row_numbers)
    turns = np.full(file.row_count + 1, len(first))
    turns[row_numbers] = -1
    turns[row_numbers[first.indices]] = np.arange(len(first))
    others = np.flatnonzero(~is_embedded & (turns[cells.rows] >= 0))
    others = others[np.argsort(turns[cells.rows[others]], kind="stable")[: EXTRA_TEXTS_PER_ROW * limit]]
    return np.union1d(np.flatnonzero(is_embedded), others)
