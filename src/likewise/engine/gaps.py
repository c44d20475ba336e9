"""What to generate next."""

from os import PathLike
from pathlib import Path
from typing import Any

from likewise.engine.evaluate import evaluate
from likewise.overwriting import refuse_to_overwrite
from likewise.readers import Source
from likewise.report.gaps import SUFFIXES, save_gaps
from likewise.schema.tables import check_table_name
from likewise.schema.topics import Gap


def gaps(reference: Source, synthetic: Source, output: str | PathLike[str] | None = None, **options: Any) -> list[Gap]:
    """The labels and topics that are thin, the largest gap first. The keywords are those of `evaluate`."""
    if output is not None:
        check_table_name(Path(output), SUFFIXES)
        refuse_to_overwrite(Path(output), reference, synthetic, options.get("holdout"))
    found = evaluate(reference, synthetic, **options).gaps
    if output is not None:
        save_gaps(Path(output), found)
    return found
