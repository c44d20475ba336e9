"""Everything that a synthetic file gives away, and how much of the two files was looked at."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from likewise.engine.findings.privacy.attributes import Attribute, shared_attributes
from likewise.engine.findings.privacy.bulk import bulk_copies, has_too_many_edits
from likewise.engine.findings.privacy.cells import Cells
from likewise.engine.findings.privacy.fields import File, read_files, row_key_fields
from likewise.engine.findings.privacy.leaks import Leak
from likewise.engine.findings.privacy.linkage import find_linked
from likewise.engine.findings.privacy.matching import Matcher
from likewise.engine.findings.privacy.meaning import Meaning, compare_meaning
from likewise.engine.scoring.sample import Embed, Sample
from likewise.engine.text.counting import Counted
from likewise.engine.text.memo import Memo, keep_nothing
from likewise.readers.inputs import Part
from likewise.schema.findings import Checked, CheckedFile
from likewise.schema.options import Options
from likewise.schema.progress import OnProgress, ignore_progress, portion

MATCHING_SHARE = 0.1
"""Of the audit's time."""
# What real rows share with the reference is only shown, so a sample of them will do.
REAL_ROWS, REAL_WORDS = 2_000, 100_000


@dataclass(frozen=True)
class RealOverlap:
    """The leaks that real rows would be, were they synthetic. They excuse nothing."""

    file: File
    leaks: list[Leak]
    rows: int


@dataclass(frozen=True)
class Audit:
    options: Options
    reference: File
    synthetic: File
    row_keys: list[int]
    """The synthetic fields that were left out as row numbers or row ids."""
    attributes: list[Attribute]
    matches: list[Leak]
    meaning: Meaning
    real: RealOverlap
    dropped: Collection[int] = ()

    @cached_property
    def leaks(self) -> list[Leak]:
        matches = [leak for leak in self.matches if leak.copy.row not in self.dropped]
        if not has_too_many_edits(
            matches, self.synthetic.row_count - len(self.dropped), self.real.leaks, self.real.rows
        ):
            matches = [leak for leak in matches if leak.is_distinctive]
        in_bulk = bulk_copies(self.reference, self.synthetic, self.attributes, self.dropped)
        found = [*matches, *in_bulk, *self.meaning.leaks()]
        return [leak for leak in found if leak.copy.row not in self.dropped]

    def without(self, rows: Collection[int]) -> Audit:
        """As if the synthetic file had never held those rows."""
        return replace(self, meaning=self.meaning.without(rows), dropped=frozenset(rows))

    def checked(self) -> Checked:
        ran = self.meaning.rewording is not None
        reference, synthetic = (
            CheckedFile(
                rows=file.row_count,
                fields=file.names_of(np.setdiff1d(file.cells.fields, left_out)),
                unread=list(file.contents.unread),
                texts=prose.total,
                texts_compared=len(prose.cells) * ran,
            )
            for file, prose, left_out in (
                (self.reference, self.meaning.reference, []),
                (self.synthetic, self.meaning.synthetic, self.row_keys),
            )
        )
        return Checked(
            reference=reference,
            synthetic=synthetic,
            ignored=self.options.ignore_column,
            row_keys=self.synthetic.names_of(np.array(self.row_keys, np.int64)),
            public_reference=self.options.public_reference,
        )


def audit(
    columns: Sequence[Counted],
    options: Options,
    embed: Embed,
    samples: Mapping[Part, Sequence[Sample]] | None = None,
    on_progress: OnProgress = ignore_progress,
    reference_memo: Memo = keep_nothing,
) -> Audit:
    """Without the `samples` of the scored columns, every text is embedded."""
    files = read_files(columns, options.ignore_column, reference_memo)
    reference, synthetic = files["reference"], files["synthetic"]
    matcher = Matcher(reference, options.label_column)
    row_keys = {part: [] if file is reference else row_key_fields(reference, file) for part, file in files.items()}
    cells = {part: file.cells[~np.isin(file.cells.fields, row_keys[part])] for part, file in files.items()}
    matches = matcher.find(cells["synthetic"], on_progress=portion(on_progress, 0, MATCHING_SHARE))

    attributes = {
        part: list(shared_attributes(reference, file, row_keys[part], options.label_column))
        for part, file in files.items()
    }
    matches += find_linked(attributes["synthetic"], reference.row_count)

    real_part: Part = "holdout" if "holdout" in files else "reference"
    real = _some_rows(cells[real_part])
    real_leaks = matcher.find(real, is_reference=real_part == "reference")
    real_leaks += (
        leak
        for leak in find_linked([each.only(real.rows) for each in attributes[real_part]], reference.row_count)
        if real_part == "holdout" or leak.copy.row != leak.source.row
    )
    overlap = RealOverlap(files[real_part], real_leaks, len(real.row_edges) - 1)

    own = {part: matcher.without_labels(each) for part, each in cells.items()}
    limit = options.row_limit if samples else None
    meaning = compare_meaning(files, own, samples or {}, limit, embed, portion(on_progress, MATCHING_SHARE, 1))
    return Audit(
        options, reference, synthetic, row_keys["synthetic"], attributes["synthetic"], matches, meaning, overlap
    )


def _some_rows(cells: Cells) -> Cells:
    """Chosen by their content, so that row order changes nothing."""
    edges = cells.row_edges
    order = np.argsort(np.add.reduceat(cells.keys, edges[:-1]), kind="stable")[:REAL_ROWS]
    sizes = np.diff(cells.offsets[edges])[order]
    return cells[np.isin(cells.rows, cells.rows[edges[order[np.cumsum(sizes) - sizes < REAL_WORDS]]])]
