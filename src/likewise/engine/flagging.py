"""The rows that a quality finding points at, in a file of any size."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from likewise.arrays import Integers
from likewise.engine.embedding import Encoder, VectorCache
from likewise.engine.findings.sides import MAX_COMPARED_ROWS
from likewise.engine.pipeline import analyse
from likewise.engine.text.memo import remembering
from likewise.readers.dataset import Dataset
from likewise.readers.inputs import Pairing, Part
from likewise.schema.findings import Kind
from likewise.schema.options import MIN_SAMPLE_SIZE, Options
from likewise.schema.progress import OnProgress


def flagged_rows(
    pairings: Sequence[Pairing],
    kinds: Collection[Kind],
    options: Options,
    encoder: Encoder,
    caches: Mapping[Part, VectorCache],
    on_progress: OnProgress,
) -> dict[int, Kind]:
    """A check reads only a sample, so a large file is judged in random parts that each fit in one."""
    flagged: dict[int, Kind] = {}
    parts, memo = list(_parts(pairings, options.seed)), remembering()
    whole_parts = options.model_copy(update={"sample_size": MAX_COMPARED_ROWS})
    if len(parts) > 1:
        whole_parts = whole_parts.model_copy(update={"ignore_column": []})  # A part has only its scored columns.
    for done, part in enumerate(parts):
        on_progress(done / len(parts))
        for finding in analyse(part, whole_parts, encoder, caches, reference_memo=memo).findings:
            if finding.kind in kinds and finding.side == "synthetic":
                flagged = dict.fromkeys(finding.rows, finding.kind) | flagged
    return flagged


def _parts(pairings: Sequence[Pairing], seed: int) -> Iterator[Sequence[Pairing]]:
    filled = np.unique(np.concatenate([pairing["synthetic"].row_numbers for pairing in pairings]))
    if len(filled) <= MAX_COMPARED_ROWS:
        yield pairings
        return
    for rows in np.array_split(np.random.default_rng(seed).permutation(filled), -(-len(filled) // MAX_COMPARED_ROWS)):
        cut = ({**pairing, "synthetic": _only(pairing["synthetic"], rows)} for pairing in pairings)
        yield [pairing for pairing in cut if len(pairing["synthetic"].texts) >= MIN_SAMPLE_SIZE]


def _only(dataset: Dataset, rows: Integers) -> Dataset:
    places = np.flatnonzero(np.isin(dataset.row_numbers, rows)).tolist()
    return replace(
        dataset,
        texts=[dataset.texts[place] for place in places],
        row_numbers=[dataset.row_numbers[place] for place in places],
        labels=dataset.labels and [dataset.labels[place] for place in places],
        turn_lengths={new: dataset.turn_lengths[old] for new, old in enumerate(places) if old in dataset.turn_lengths},
        contents=None,
    )
