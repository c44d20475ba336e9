"""Column names that could be a row, since a header is only a guess. They are as confidential as their dataset."""

import re
from collections.abc import Collection, Mapping
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import object_session

from likewise.readers.compression import format_suffix
from likewise.readers.folders import FORMAT_OF_SUFFIX
from likewise.readers.layout import could_be_row, is_known_name
from likewise.service.store.database import TeamSession
from likewise.service.store.models import Evaluation, Outcome

NAMED_BY_THEIR_WRITERS = ("JSON", "Parquet", "Arrow")
STAND_IN = "hidden column"
QUOTED = re.compile(r"""(?<!\w)('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")(?!\w)""")
NAMING = (Outcome.result["method"], Outcome.result["checked"])
PROSE_FIELDS = ("message", "advice", "note")


def shown_fields(evaluation: Evaluation) -> dict[str, Any]:
    """Its `sides`, `options` and `error`."""
    return _fields_without(evaluation, _hidden_parts(evaluation))


def shown_error(evaluation: Evaluation, error: str | None) -> str | None:
    return _error_without(error, _hidden_parts(evaluation))


def shown_result(evaluation: Evaluation, result: dict[str, Any]) -> dict[str, Any]:
    stand_ins = _stand_ins(evaluation, result["method"], result.get("checked"), _hidden_parts(evaluation))
    shown: dict[str, Any] = replaced(result, stand_ins)
    return shown


def hidden_names(session: TeamSession, evaluation: Evaluation) -> dict[str, str]:
    """Those of a run that has succeeded, each with what is shown in its place."""
    if not (parts := _hidden_parts(evaluation)):
        return {}
    method, checked = session.execute(select(*NAMING).where(Outcome.evaluation_id == evaluation.id)).one()
    return _stand_ins(evaluation, method, checked, parts)


def remove_row_names(session: TeamSession, dataset_id: UUID, uses_it: ColumnElement[bool]) -> None:
    """The report of a run that had one is made anew whenever it is asked for."""
    runs = select(Evaluation, *NAMING).outerjoin(Outcome, Outcome.evaluation_id == Evaluation.id).where(uses_it)
    # Two datasets of one run may be deleted at once.
    locked = runs.order_by(Evaluation.id).with_for_update(of=Evaluation, key_share=True)
    for evaluation, method, checked in session.execute(locked).all():
        parts = [part for part in _guessed(evaluation) if getattr(evaluation, f"{part}_id") == dataset_id]
        if stand_ins := method and _stand_ins(evaluation, method, checked, parts):
            outcome = session.scalars(select(Outcome).where(Outcome.evaluation_id == evaluation.id)).one()
            outcome.result, outcome.report = replaced(outcome.result, stand_ins), b""
        for name, value in _fields_without(evaluation, parts).items():
            setattr(evaluation, name, value)
    session.flush()


def _guessed(evaluation: Evaluation) -> list[str]:
    return [
        part
        for part, side in evaluation.sides.items()
        if not evaluation.options.get("header")
        and FORMAT_OF_SUFFIX.get(format_suffix(side["filename"])) not in NAMED_BY_THEIR_WRITERS
    ]


def _hidden_parts(evaluation: Evaluation) -> list[str]:
    """The parts whose guessed names the caller may not see. Earlier versions deleted a dataset and left its names."""
    session = object_session(evaluation)
    is_viewer = isinstance(session, TeamSession) and session.caller.role == "viewer"
    return [part for part in _guessed(evaluation) if is_viewer or getattr(evaluation, f"{part}_id") is None]


def _fields_without(evaluation: Evaluation, parts: Collection[str]) -> dict[str, Any]:
    fields = {"sides": evaluation.sides, "options": evaluation.options}
    stand_ins = _stand_ins(evaluation, evaluation.sides, None, parts)
    return {**replaced(fields, stand_ins), "error": _error_without(evaluation.error, parts)}


def _error_without(error: str | None, parts: Collection[str]) -> str | None:
    """If one of the names that it quotes could be a row's cell, the others could be the rest of that row."""
    if not (parts and error and "column" in error and any(could_be_row(name[1:-1]) for name in QUOTED.findall(error))):
        return error
    return QUOTED.sub(lambda quoted: quoted[0] if is_known_name(quoted[0][1:-1]) else "(hidden)", error)


def _stand_ins(
    evaluation: Evaluation, sides: Mapping[str, Any], checked: Mapping[str, Any] | None, parts: Collection[str]
) -> dict[str, str]:
    """Beside a chosen name that could be a row's cell, the other fields could be the rest of that row."""
    options = [value for key, value in evaluation.options.items() if key.endswith("column") and isinstance(value, str)]
    stand_ins = {}
    for part in parts:
        names = [*sides[part]["columns"], *options]
        if any(map(could_be_row, names)):
            names += (checked or {}).get(part, {}).get("fields", [])
        for place, name in enumerate(dict.fromkeys(names), 1):
            if could_be_row(name) and not name.startswith((STAND_IN, "(unnamed)")):
                stand_ins[name] = f"{STAND_IN} {place}"
    return stand_ins


def replaced(value: Any, stand_ins: Mapping[str, str], key: str = "") -> Any:
    if not stand_ins:
        return value
    if isinstance(value, dict):
        return {inner: replaced(item, stand_ins, inner) for inner, item in value.items()}
    if isinstance(value, list):
        return [replaced(item, stand_ins, key) for item in value]
    if isinstance(value, str) and key in PROSE_FIELDS:
        for name, stand_in in stand_ins.items():
            value = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", stand_in, value)
    elif isinstance(value, str) and ("column" in key or key in ("fields", "ignored", "row_keys")):
        return stand_ins.get(value, value)
    return value
