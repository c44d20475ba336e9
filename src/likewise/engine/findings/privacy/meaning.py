"""The checks that embed text: rewording and membership inference."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from likewise.arrays import Mask
from likewise.engine.findings.privacy.cells import Cells
from likewise.engine.findings.privacy.fields import File
from likewise.engine.findings.privacy.leaks import Leak
from likewise.engine.findings.privacy.membership import infer_membership, nearness
from likewise.engine.findings.privacy.prose import Prose, choose_prose, prose_cells
from likewise.engine.findings.privacy.rewording import MIN_TEXTS, Rewording, find_rewording
from likewise.engine.findings.support.templates import Template, find_template
from likewise.engine.scoring.sample import Embed, Sample
from likewise.readers.inputs import Part
from likewise.schema.findings import SIDES, Membership
from likewise.schema.progress import OnProgress, portion

EMBEDDING_SHARE = 0.9
"""Of the time that these checks take."""


@dataclass(frozen=True)
class Meaning:
    reference: Prose
    synthetic: Prose
    template: Template
    rewording: Rewording | None = None
    """None if a side has too few texts."""
    membership: Membership | None = None

    def without(self, rows: Collection[int]) -> Meaning:
        """As if the synthetic file had never held those rows."""
        return replace(self, rewording=self.rewording and self.rewording.only(self.texts_in_rows_besides(rows)))

    def texts_in_rows_besides(self, rows: Collection[int]) -> Mask:
        is_left = np.zeros(len(self.synthetic.texts), bool)
        is_left[self.synthetic.text_of_cell[~np.isin(self.synthetic.cells.rows, list(rows))]] = True
        return is_left

    def leaks(self) -> list[Leak]:
        if self.rewording is None or not self.rewording.is_found:
            return []
        nearest, texts = self.rewording.nearest, self.synthetic.text_of_cell
        is_suspect = self.rewording.suspects()[texts]
        sources = self.reference.first_cells[nearest.sources[texts]]
        return [
            Leak(
                "reworded_copies",
                self.synthetic.cells.cell(n),
                self.reference.cells.cell(sources[n]),
                nearest.margins[texts[n]],
            )
            for n in np.flatnonzero(is_suspect).tolist()
        ]


def compare_meaning(
    files: Mapping[Part, File],
    own_cells: Mapping[Part, Cells],
    samples: Mapping[Part, Sequence[Sample]],
    limit: int | None,
    embed: Embed,
    on_progress: OnProgress,
) -> Meaning:
    cells = {part: prose_cells(each) for part, each in own_cells.items()}
    template = find_template(*([each.texts for each in cells[side].by_field().values()] for side in SIDES))
    prose = {part: choose_prose(files[part], cells[part], template, samples.get(part, ()), limit) for part in cells}
    reference, synthetic = prose["reference"], prose["synthetic"]
    if min(len(np.unique(reference.rows)), len(synthetic.texts)) < MIN_TEXTS:
        return Meaning(reference, synthetic, template)

    counts = np.cumsum([0, *(len(each.texts) for each in prose.values())])
    edges = EMBEDDING_SHARE * counts / counts[-1]
    vectors = {
        part: embed(part, each.texts, portion(on_progress, *edges[place : place + 2]))
        for place, (part, each) in enumerate(prose.items())
        if each.texts
    }
    rewording = find_rewording(
        reference, synthetic, vectors["reference"], vectors["synthetic"], portion(on_progress, EMBEDDING_SHARE, 1)
    )
    membership = None
    if "holdout" in vectors:
        parts: tuple[Part, Part] = ("reference", "holdout")
        membership = infer_membership(*(nearness(prose[part], vectors[part], vectors["synthetic"]) for part in parts))
    return Meaning(reference, synthetic, template, rewording, membership)
