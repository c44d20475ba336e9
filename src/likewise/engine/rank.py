"""Many candidates against one reference, in this process."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from likewise.engine.embedding import MemoryCache
from likewise.engine.evaluate import kept_encoder
from likewise.engine.pipeline import analyse
from likewise.engine.scoring.warm_up import importing_libraries
from likewise.engine.text.memo import remembering
from likewise.errors import InputError
from likewise.judging.ranking import rank_results
from likewise.readers import Source
from likewise.readers.cells import normalise
from likewise.readers.inputs import Part, read_candidates, select_parts
from likewise.schema.analysis import Analysis
from likewise.schema.figures import RANKED_BY, RankedBy
from likewise.schema.keywords import with_keywords
from likewise.schema.options import OPTIONS, Columns, Options
from likewise.schema.progress import OnStage, Stage, ignore_progress
from likewise.schema.ranking import Ranking
from likewise.schema.wording import label_hint
from likewise.settings import load_settings


@with_keywords(OPTIONS)
def rank(
    reference: Source,
    candidates: Mapping[str, Source] | Iterable[Source],
    *,
    by: RankedBy | None = None,
    column: Columns = None,
    synthetic_column: Columns = None,
    holdout: Source | None = None,
    on_stage: OnStage = ignore_progress,
    **options: Any,
) -> Ranking:
    """Score each candidate as `evaluate` does, and put them in order. The reference is read and embedded once.

    `candidates` is a list of sources, or maps names to them. `by` is "utility", "coverage" or "score" (Text SQS). It
    defaults to utility if there are labels, and else to coverage.
    """
    settings, chosen, named = load_settings(), Options.checked(**options), _name(candidates)
    if by not in (None, *RANKED_BY):
        raise InputError(f"Runs are ranked by {', '.join(RANKED_BY[:-1])} or {RANKED_BY[-1]}; choose one of those.")
    if by == "utility" and not chosen.label_column:
        raise InputError("Ranking by utility needs labels; give --label-column, or rank by coverage.")
    on_stage("reading", 0)
    # Every file is read first, so that a fault in the last is named before any is embedded.
    selections = select_parts(reference, (), holdout, column, synthetic_column)
    pairings = read_candidates(selections, named, chosen, settings)
    encoder, real_vectors, memo = kept_encoder(settings), MemoryCache(), remembering()
    results: dict[str, Analysis] = {}

    def report(stage: Stage, share: float) -> None:
        on_stage(stage, (len(results) + share) / len(named))

    with importing_libraries():
        for name in named:
            caches: dict[Part, MemoryCache] = {**dict.fromkeys(selections, real_vectors), "synthetic": MemoryCache()}
            results[name] = analyse(pairings.pop(name), chosen, encoder, caches, report, memo).without_text()
            if by and by not in results[name].readings:
                raise InputError(f"{label_hint(results[name])} Rank by coverage instead.")
    on_stage("done", 1)
    return rank_results(results, by)


def _name(candidates: Mapping[str, Source] | Iterable[Source]) -> dict[str, Source]:
    """A file goes by its name, or by its path as given if another has that name too."""
    if isinstance(candidates, str | os.PathLike) or not (sources := list(candidates)):
        raise InputError("There is nothing to rank; give a list of one or more candidates.")
    if isinstance(candidates, Mapping):
        return {str(name): source for name, source in candidates.items()}
    paths = [
        os.fspath(source) if isinstance(source, str | os.PathLike) else f"candidate {number}"
        for number, source in enumerate(sources, 1)
    ]
    names = Counter(Path(path).name for path in set(paths))
    return {
        normalise(path if names[Path(path).name] > 1 else Path(path).name): source
        for path, source in zip(paths, sources, strict=True)
    }
