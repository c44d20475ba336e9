"""Selects among the rows that screening has left."""

import numpy as np

from likewise.engine.cleaning import Screening, leaking_rows, summarise
from likewise.engine.scoring.sample import Sample, draw
from likewise.engine.selection.choosing import Side, choose, measure_gain, set_aside
from likewise.readers.inputs import Part
from likewise.schema.progress import OnProgress, ignore_progress
from likewise.schema.selected import Selected


def select_rows(screening: Screening, count: int, on_progress: OnProgress = ignore_progress) -> Selected:
    audited, reasons, options = screening.audited, dict(screening.reasons), screening.audited.options
    real, judges = set_aside(_embedded(screening, "reference", options.row_limit))
    synthetic = _embedded(screening, "synthetic", None)
    every_row = np.arange(audited.synthetic.row_count) + 1
    while True:
        fit = synthetic.rows[~np.isin(synthetic.rows, list(reasons))]
        chosen = choose(real, synthetic, fit, count, on_progress)
        # Rewording is judged on a whole file, and may show among the chosen rows though it did not among them all.
        leaks = leaking_rows(audited, np.setdiff1d(every_row, chosen).tolist())
        if not leaks:
            break
        reasons.update(leaks)
    return Selected(
        rows_asked=count,
        rows=np.sort(chosen).tolist(),
        cleaned=summarise(audited, reasons),
        gain=measure_gain(judges, synthetic, chosen, fit, options.seed) if judges and count < len(fit) else None,
    )


def _embedded(screening: Screening, part: Part, limit: int | None) -> Side:
    samples = []
    for corpus in (column[part] for column in screening.columns):
        indices = draw(corpus, limit, screening.audited.options.seed, part)
        texts = [corpus.dataset.texts[index] for index in indices.tolist()]
        samples.append(Sample(corpus, indices, screening.embed(part, texts, ignore_progress)))
    return Side(samples)
