"""Wording that a row reproduces from a reference record: a whole text, one with small edits, or a passage.

Each limit is in bits of surprisal, of which a word of ordinary prose has about 8. They lie just above what rows that
were written apart share in the corpora of `benchmarks.privacy`.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from likewise.arrays import Mask
from likewise.engine.findings.privacy.alignment import Run, align, find_seeds
from likewise.engine.findings.privacy.cells import Cells
from likewise.engine.findings.privacy.leaks import Leak
from likewise.engine.findings.privacy.reference import LONG, Reference
from likewise.engine.findings.support.words import Words, ranges
from likewise.schema.findings import Kind

WHOLE_BITS = 32
"""For a whole text of `LONG` words or more, alone or inside a longer one."""
SHORT_BITS = 50
"""For a shorter text, and then only if the cell is nothing else."""
EDITED_BITS = 65
PASSAGE_BITS, PASSAGE_WORDS = 90, 12
BROKEN_FACTOR = 2
"""An edited text without `LONG` words in a row, or a passage without `PASSAGE_WORDS`, needs so many times more."""

BITS_PER_EDIT = 6
MAX_EDITED_SHARE = 0.2
MAX_GREETING_WORDS = 8
# The words at the edge of a template are nearly free, and a text is whole without them.
NEGLIGIBLE_BITS = 3


class Copies:
    def __init__(self, reference: Reference, is_scored: Mask, is_label: Mask) -> None:
        """The masks are over the reference's cells."""
        self._reference = reference
        bits = reference.cell_bits
        self._is_whole = (reference.own_counts >= LONG) & (bits >= WHOLE_BITS) & ~is_label
        distinctive = np.flatnonzero(self._is_whole | (is_scored & (bits >= SHORT_BITS)))
        self._by_key = distinctive[np.argsort(reference.cells.keys[distinctive], kind="stable")]
        self._keys = reference.cells.keys[self._by_key]

    def equal(self, side: Cells) -> Iterator[Leak]:
        firsts = np.searchsorted(self._keys, side.keys)
        counts = np.searchsorted(self._keys, side.keys, "right") - firsts
        cells, sources = np.repeat(np.arange(len(side)), counts), self._by_key[ranges(firsts, counts)]
        for cell, source in zip(cells.tolist(), sources.tolist(), strict=True):
            yield self._leak("copied_rows", side, cell, source, self._reference.cell_bits[source])

    def partial(self, side: Cells, words: Words) -> Iterator[Leak]:
        reference = self._reference
        seeds = find_seeds(reference, words)
        needed = reference.cell_bits[reference.cells.cell_at(seeds.source_starts)].clip(WHOLE_BITS, PASSAGE_BITS)
        for seed in seeds.chosen(seeds.bits >= needed / 2):
            if runs := align(reference.words, words, seed):
                first, last = reference.cells.cell_at(np.array([runs[0].source_start, runs[-1].source_end - 1]))
                for source in np.flatnonzero(self._is_whole[first : last + 1]) + first:
                    yield from self._whole_text(side, source, runs)
                yield from self._passage(side, runs)

    def _whole_text(self, side: Cells, source: int, all_runs: list[Run]) -> Iterator[Leak]:
        reference = self._reference
        low, high = reference.cells.offsets[source : source + 2].tolist()
        runs = [run for run in (_clipped(run, low, high) for run in all_runs) if run.size > 0]
        if not runs:
            return
        own = int(reference.own_counts[source])
        lost = own - sum(np.count_nonzero(reference.bits[run.source_start : run.source_end]) for run in runs)
        edits = max(lost, runs[-1].end - runs[0].start - sum(run.size for run in runs))
        bits, longest = sum(map(self._bits, runs)), max(runs, key=lambda run: run.size)
        is_intact = self._bits(longest) >= reference.cell_bits[source] - NEGLIGIBLE_BITS and longest.size >= LONG
        needed = EDITED_BITS * (1 if longest.size >= LONG else BROKEN_FACTOR)
        score = bits - BITS_PER_EDIT * edits
        if is_intact or (edits <= MAX_EDITED_SHARE * own and score >= WHOLE_BITS):
            cell = int(side.cell_at(longest.start + longest.size // 2))
            is_alone = side.counts[cell] - (high - low) <= max(MAX_GREETING_WORDS, MAX_EDITED_SHARE * own)
            leak = self._leak("near_copies" if is_alone else "copied_spans", side, cell, source, bits)
            yield leak._replace(is_distinctive=bool(is_intact or score >= needed))

    def _passage(self, side: Cells, runs: list[Run]) -> Iterator[Leak]:
        """The best local alignment: each kept word adds its bits, and each edit takes some away."""
        bits, longest = self._bits(runs[0]), runs[0]
        stretches = [(bits, longest)]
        for earlier, run in pairwise(runs):
            bits -= BITS_PER_EDIT * max(run.start - earlier.end, run.source_start - earlier.source_end)
            if bits <= 0 or self._bits(run) > self._bits(longest):
                longest = run
            bits = max(bits, 0) + self._bits(run)
            stretches.append((bits, longest))
        bits, longest = max(stretches, key=lambda stretch: stretch[0] / self._passage_bits(stretch[1]))
        if bits >= self._passage_bits(longest):
            middle = int(np.argmax(self._reference.bits[longest.source_start : longest.source_end]))
            source = int(self._reference.cells.cell_at(longest.source_start + middle))
            yield self._leak("copied_spans", side, int(side.cell_at(longest.start + middle)), source, bits)

    def _passage_bits(self, run: Run) -> float:
        own = np.count_nonzero(self._reference.bits[run.source_start : run.source_end])
        return PASSAGE_BITS * (1 if own >= PASSAGE_WORDS else BROKEN_FACTOR)

    def _bits(self, run: Run) -> float:
        return float(self._reference.bits_before[run.source_end] - self._reference.bits_before[run.source_start])

    def _leak(self, kind: Kind, side: Cells, cell: int, source: int, bits: float) -> Leak:
        return Leak(kind, side.cell(cell), self._reference.cells.cell(source), bits)


def _clipped(run: Run, low: int, high: int) -> Run:
    skipped = max(0, low - run.source_start)
    return Run(run.start + skipped, run.source_start + skipped, min(run.source_end, high) - run.source_start - skipped)
