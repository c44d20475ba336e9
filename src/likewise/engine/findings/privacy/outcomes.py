"""An audit, told as one outcome for each privacy kind. Nothing here but the evidence may quote a row."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from likewise.engine.findings.privacy.audit import Audit
from likewise.engine.findings.privacy.evidence import example
from likewise.engine.findings.privacy.fields import File
from likewise.engine.findings.privacy.leaks import Leak, by_kind, rows_of
from likewise.engine.findings.privacy.prose import MIN_WORDS
from likewise.engine.findings.privacy.rewording import MIN_TEXTS
from likewise.engine.findings.support.outcome import Outcome, clear, not_run, raised
from likewise.schema.findings import Finding, Kind
from likewise.schema.wording import percent, quoted_names

UNSCORED = -1
"""Stands for all the fields that are in no scored column."""


class Wording(NamedTuple):
    of_one: str
    of_many: str
    advice: str


WORDINGS: dict[Kind, Wording] = {
    "copied_rows": Wording(
        "repeats a reference text word for word",
        "repeat a reference text word for word",
        "Train for fewer epochs or with differential privacy, remove repeats from the training data, and keep real "
        "rows out of the prompt.",
    ),
    "near_copies": Wording(
        "is a reference text but for a few words",
        "are a reference text but for a few words",
        "Small edits do not hide a record. Have the generator write new rows instead of editing real ones, and "
        "train for fewer epochs or sample at a higher temperature.",
    ),
    "copied_spans": Wording(
        "holds a whole reference text, or a distinctive passage of one",
        "hold a whole reference text, or a distinctive passage of one",
        "Keep real rows out of the prompt and of any retrieved context, and train for fewer epochs or with "
        "differential privacy.",
    ),
    "replayed_identifiers": Wording(
        "holds a contact detail, a number, a key, or a name with its details from the reference",
        "hold a contact detail, a number, a key, or a name with its details from the reference",
        "Replace personal details with made-up ones before the real text is used for training or in a prompt.",
    ),
    "reworded_copies": Wording(
        "seems to be a paraphrase or a translation of one particular reference text",
        "seem to be paraphrases or translations of particular reference texts",
        "Rewording does not hide a record, so do not show the generator real rows to rewrite. If both files only "
        "answer the same public prompts, use `--public-reference`.",
    ),
}
DROP_THEM = "`likewise clean` drops these rows."
DROP_MOST = "`likewise clean` checks every row and drops most of the reworded ones."
LEAVE_FIELD_OUT = "If the files share that field by design, leave it out with `--ignore-column`."
PUBLIC = "The reference is public, so its matches are no finding."
COMMON = "These rows equal a reference row, but one too short or too common to be distinctive."
NOTHING_TO_CHECK = "Every field of one file was left out."
TOO_FEW_TEXTS = f"It needs {MIN_TEXTS} different texts of {MIN_WORDS} words or more a side."


def privacy_outcomes(audit: Audit, columns: Collection[int] | None = None) -> list[Outcome]:
    """For the leaks in the scored `columns`, by their places, or else for all."""

    def within(file: File, leaks: Iterable[Leak]) -> dict[Kind, list[Leak]]:
        return by_kind(each for each in leaks if columns is None or file.column_of_field[each.copy.field] in columns)

    real = within(audit.real.file, (leak for leak in audit.real.leaks if leak.is_distinctive))
    found = within(audit.synthetic, audit.leaks)
    named = {leak.copy.row for leaks in found.values() for leak in leaks}
    outcomes = []
    for kind, leaks in found.items():
        rows, expected = rows_of(leaks), len(real[kind]) / max(audit.real.rows, 1)
        if kind == "reworded_copies" and leaks and (rewording := audit.meaning.rewording):
            expected = rewording.null_share(min(leak.strength for leak in leaks))
        share = len(rows) / _rows_checked(audit, kind)
        if not (len(audit.reference.cells) and len(audit.synthetic.cells)):
            outcomes.append(not_run(kind, NOTHING_TO_CHECK))
        elif kind == "reworded_copies" and audit.meaning.rewording is None:
            outcomes.append(not_run(kind, TOO_FEW_TEXTS))
        elif leaks and audit.options.public_reference:
            outcomes.append(clear(kind, share, expected, rows, PUBLIC))
        elif leaks:
            finding = _finding(audit, kind, leaks, share, expected)
            outcomes.append(raised(finding, (example(leak, audit.meaning.template) for leak in leaks)))
        else:
            equal = sorted(_equal_rows(audit, columns) - named) if kind == "copied_rows" else []
            outcomes.append(clear(kind, 0, expected, equal, COMMON if equal else None))
    return outcomes


def _finding(audit: Audit, kind: Kind, leaks: list[Leak], share: float, expected: float) -> Finding:
    wording, total = WORDINGS[kind], _rows_checked(audit, kind)
    message = [
        f"{len(leaks):,} of {total:,} {'synthetic' if total == audit.synthetic.row_count else 'sampled'} rows "
        f"({percent(share)}) {wording.of_one if len(leaks) == 1 else wording.of_many}."
    ]
    advice = [wording.advice, DROP_THEM]
    if kind == "reworded_copies":
        message.append(f"Of real rows, {percent(expected)} are as near to one other.")
        advice[-1] = DROP_MOST
    ours, theirs = (np.array([getattr(leak, side).field for leak in leaks]) for side in ("copy", "source"))
    if (audit.synthetic.column_of_field[ours] == UNSCORED).any():
        message.append(f"Look in the synthetic file's {quoted_names(audit.synthetic.names_of(ours), 'field')}.")
        advice.append(LEAVE_FIELD_OUT)
    if (audit.reference.column_of_field[theirs] != audit.synthetic.column_of_field[ours]).any():
        message.append(f"The reference has it in its {quoted_names(audit.reference.names_of(theirs), 'field')}.")
    return Finding(
        kind=kind,
        message=" ".join(message),
        share=share,
        expected_share=expected,
        rows=rows_of(leaks),
        advice=" ".join(advice),
    )


def _rows_checked(audit: Audit, kind: Kind) -> int:
    prose = audit.meaning.synthetic
    is_sampled = kind == "reworded_copies" and 0 < len(prose.cells) < prose.total
    return len(prose.row_set) if is_sampled else audit.synthetic.row_count


def _equal_rows(audit: Audit, columns: Collection[int] | None) -> set[int]:
    pairs = enumerate(zip(audit.reference.corpora, audit.synthetic.corpora, strict=True))
    return {
        ours.dataset.row_numbers[index]
        for place, (real, ours) in pairs
        if (columns is None or place in columns) and place in audit.synthetic.checked_columns
        for index in np.flatnonzero(np.isin(ours.text_hashes, real.text_hashes)).tolist()
    }
