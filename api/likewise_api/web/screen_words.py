"""Messages are written for the API and the command line. Pages give them with the names that are on the screen."""

import re

from markupsafe import Markup

from likewise.report.text import prose
from likewise.schema.kinds import KINDS
from likewise.schema.options import OPTIONS

FIELD_NAMES = {option.name: option.title for option in OPTIONS} | {
    "column": "Columns",
    "model": "Generator model",
    "cursor": "The page’s address",
    "min_score": "Lowest score",
    "max_score": "Highest score",
    "retention_days": "Days without use",
    "run": "Run name",
    "since": "From",
    "until": "Before",
}
PHRASES = {
    "; the history lists the team's ids": "",
    "; upload it, or list those that the team has": "",
    "evaluations waiting": "runs waiting",
    "The cursor is not valid; pass next_cursor unchanged, with the same sort": "This page of the list is out of date",
    "or upload inline texts as a file": "or a smaller file",
    "input should be": "it must be",
    "string should have": "it must have",
    "a valid integer, unable to parse string as an integer": "a whole number",
    "a valid number, unable to parse string as a number": "a number",
    "--header or --no-header": "--header",
    "There is no evaluation ": "There is no run ",
}
INVALID_FIELD = re.compile(r"(?:options\.)?(?P<field>[a-z_]+)(?:\.\S+)? is not valid: (?P<reason>[a-z].*)", re.DOTALL)
# What is quoted belongs to the user, and a whole command is meant for a terminal.
TERM = re.compile(
    r"“[^”]*”|(?<!\w)'[^']*'|`likewise [^`]*`"
    r"|(?<![\w-])`?--(?P<switch>[a-z-]+)(?: (?P<value>\w+)(?=`))?`?"
    rf"|(?<![\w./-])(?P<kind>{'|'.join(KINDS)})(?![\w-]|\.\w)"
)
RUN = re.compile(r"\b([Ee])valuation (([0-9a-f]{8})(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})")


def on_screen(message: str) -> Markup:
    if invalid := INVALID_FIELD.fullmatch(message):
        name = FIELD_NAMES.get(invalid["field"], invalid["field"].replace("_", " ").capitalize())
        message = f"{name}: {invalid['reason']}"
    for phrase, replacement in PHRASES.items():
        message = message.replace(phrase, replacement)
    return Markup(RUN.sub(_link, prose(TERM.sub(_rename, message))))


def field_at_fault(message: str | None) -> str | None:
    """The name of the field that a failed validation is about."""
    invalid = INVALID_FIELD.fullmatch(message or "")
    return invalid["field"] if invalid else None


def _rename(term: re.Match[str]) -> str:
    if term["kind"]:
        return KINDS[term["kind"]].title.lower()
    if name := FIELD_NAMES.get((term["switch"] or "").replace("-", "_")):
        return f"“{name}: {term['value']}”" if term["value"] else f"“{name}”"
    return term[0]


def _link(run: re.Match[str]) -> str:
    return f'<a href="/runs/{run[2]}">{"Run" if run[1] == "E" else "run"} {run[3]}</a>'
