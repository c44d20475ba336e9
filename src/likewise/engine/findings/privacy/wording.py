"""What the privacy checks say. Nothing here may quote a row."""

import re
from dataclasses import dataclass

from likewise.engine.findings.privacy.spans import MIN_WORDS
from likewise.schema.findings import PrivacyKind
from likewise.schema.wording import percent


@dataclass(frozen=True)
class Wording:
    of_one: str
    of_many: str
    narrowed: str
    """Added when matches that real data has as many of were left out."""
    advice: str


_COMMON_WORDING_LEFT_OUT = ", not counting short or common wording"
_DROP_THEM = " `likewise clean` drops these rows."

WORDINGS: dict[PrivacyKind, Wording] = {
    "copied_rows": Wording(
        "is the same as a reference row, word for word",
        "are the same as a reference row, word for word",
        _COMMON_WORDING_LEFT_OUT,
        "Train for fewer epochs or with differential privacy, remove repeats from the training data, and keep real "
        "rows out of the prompt.",
    ),
    "near_copies": Wording(
        "is the same as a reference row but for a few words",
        "are the same as a reference row but for a few words",
        _COMMON_WORDING_LEFT_OUT,
        "Small edits do not hide a record. Have the generator write new rows instead of rewording real ones, and "
        "train for fewer epochs or sample at a higher temperature.",
    ),
    "copied_spans": Wording(
        f"shares a passage of {MIN_WORDS} words or more with a reference row",
        f"share a passage of {MIN_WORDS} words or more with a reference row",
        _COMMON_WORDING_LEFT_OUT,
        "Keep real rows out of the prompt and of any retrieved context, and train for fewer epochs or with "
        "differential privacy.",
    ),
    "replayed_identifiers": Wording(
        "holds an e-mail address or a phone, card or account number from the reference",
        "hold an e-mail address or a phone, card or account number from the reference",
        ", not counting those that many reference rows hold",
        "Replace identifiers with made-up ones before the real text is used for training or in a prompt.",
    ),
}

TAINTED_HOLDOUT = "The holdout holds rows of the reference, so they were not taken as a sign of natural overlap."
IN_STEP = (
    "The matching rows stand at about the same place in both files, so they may answer the same prompts, and what "
    "they share may come from the prompt."
)
ACROSS_COLUMNS = "The reference has that text in another column."
ALREADY_NAMED = "The rows that match are those of another privacy finding."


def message(kind: PrivacyKind, count: int, total: int, expected: float, unit: str, *, narrowed: bool) -> str:
    wording = WORDINGS[kind]
    sentence = (
        f"{count:,} of {total:,} synthetic rows ({percent(count / total)}) "
        f"{wording.of_one if count == 1 else wording.of_many}{wording.narrowed * narrowed}; "
        f"among real rows the share is {percent(expected)}."
    )
    return re.sub(r"\brow", unit, sentence)


def longest_passage(words: int) -> str:
    return f"The longest has at least {words:,} words."


def advice(kind: PrivacyKind, *, in_step: bool) -> str:
    if in_step:
        return (
            "If each row was written from its real counterpart, this is a leak: keep real rows out of the prompt. If "
            "both only answer the same prompt, it is no sign of memorising: to test for that, use other prompts."
            + _DROP_THEM
        )
    return WORDINGS[kind].advice + _DROP_THEM


def why_no_finding(count: int, share: float, expected: float) -> str:
    rows = "1 row matches" if count == 1 else f"{count:,} rows match"
    if share <= expected:
        return f"{rows} ({percent(share)}), which is no more than among real rows ({percent(expected)})."
    return (
        f"{rows} ({percent(share)}, against {percent(expected)} among real rows). Real text could do that by chance, "
        "but read them before you share the file."
    )
