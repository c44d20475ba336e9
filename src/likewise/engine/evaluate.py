"""Scoring in this process, with no servers."""

from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any

from likewise.engine.embedding import Encoder, MemoryCache, load_encoder
from likewise.engine.findings.quality.language_shift import load_identifier
from likewise.engine.pipeline import analyse
from likewise.engine.scoring.warm_up import importing_libraries
from likewise.readers import Source
from likewise.readers.inputs import read_pairings, select_parts
from likewise.schema.analysis import Analysis
from likewise.schema.keywords import with_keywords
from likewise.schema.options import OPTIONS, Columns, Options
from likewise.schema.progress import OnStage, ignore_progress
from likewise.settings import Settings, load_settings


@lru_cache(maxsize=1)
def kept_encoder(settings: Settings) -> Encoder:
    # Unpacking the language model takes half a second, most of it without the interpreter's lock. If that fails, the
    # check that needs it tries again.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(load_identifier)
        return load_encoder(settings)


@with_keywords(OPTIONS)
def evaluate(
    reference: Source,
    synthetic: Source,
    *,
    column: Columns = None,
    synthetic_column: Columns = None,
    holdout: Source | None = None,
    include_text: bool = False,
    on_stage: OnStage = ignore_progress,
    **options: Any,
) -> Analysis:
    """Score synthetic text against real text. Each side is a path, a list of strings or a data frame.

    `column` applies to every side, unless `synthetic_column` is given. With `include_text` the result and its
    report hold the rows behind each finding, and are then as confidential as the reference.
    """
    settings = load_settings()
    chosen = Options.checked(**options)
    selections = select_parts(reference, synthetic, holdout, column, synthetic_column)
    on_stage("reading", 0)
    pairings = read_pairings(selections, chosen, settings)
    encoder = kept_encoder(settings)
    with importing_libraries():
        analysis = analyse(pairings, chosen, encoder, dict.fromkeys(selections, MemoryCache()), on_stage)
    on_stage("done", 1)
    return analysis if include_text else analysis.without_text()
