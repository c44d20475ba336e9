"""What `clean`, `select` and `gaps` print."""

from collections.abc import Sequence
from pathlib import Path

from likewise.cli.output import show, styled, table
from likewise.cli.views import list_rows
from likewise.schema.cleaned import Cleaned
from likewise.schema.kinds import declaration_of
from likewise.schema.scope import describe_checked
from likewise.schema.selected import Selected
from likewise.schema.topics import NO_GAPS, Gap
from likewise.schema.wording import percent


def show_cleaned(cleaned: Cleaned, output: Path) -> None:
    show(f"Kept {cleaned.rows_kept:,} of {cleaned.rows_read:,} rows in {output}")
    _show_dropped(cleaned, "Dropped")


def show_selected(selected: Selected, output: Path) -> None:
    show(f"Selected {len(selected.rows):,} of {selected.cleaned.rows_read:,} rows in {output}")
    show(*(styled(sentence, "yellow" if selected.is_short else "") for sentence in selected.describe()))
    _show_dropped(selected.cleaned, "Left out first")


def show_gaps(gaps: Sequence[Gap]) -> None:
    lines = (
        (
            f"{gap.rows_lacking:,}",
            gap.label,
            ", ".join(gap.phrases),
            *map(percent, (gap.reference_share, gap.synthetic_share)),
        )
        for gap in gaps
    )
    show(table([">Rows lacking", "Label", "About", ">Reference", ">Synthetic"], lines) if gaps else NO_GAPS)


def _show_dropped(cleaned: Cleaned, title: str) -> None:
    for heading, kinds in ((title, cleaned.dropped), ("Kept, as the reference is public", cleaned.public_matches)):
        if kinds:
            lines = (
                (kind, f"{len(rows):,}", declaration_of(kind).meaning, list_rows(rows)) for kind, rows in kinds.items()
            )
            show("", table([heading, ">Count", "Why", "Rows"], lines))
    if warning := cleaned.rewording_warning():
        show("", styled(warning, "yellow"))
    show("", *(styled(sentence, "dim") for sentence in describe_checked(cleaned.checked)))
