"""Which column of another file goes with one of the reference. Never by position, which says nothing about meaning."""

from likewise.readers import Preview
from likewise.readers.names import fold

SYNONYMS = (
    {"question", "prompt", "instruction", "input", "query", "request", "user"},
    {"answer", "response", "completion", "output", "reply", "assistant"},
)


def text_partner(column: str, reference: Preview | None, other: Preview | None) -> str:
    """The same name, or the one synonym, or else the file's obvious text. Empty if the user has to say."""
    if reference is None or other is None or (reference.columns and not column):
        return ""
    if namesake := other.named(column):
        return namesake
    # A name that both files have is spoken for.
    free = [name for name in other.columns if not reference.named(name)]
    group = _synonyms(column)
    if len(alike := [name for name in free if fold(name) in group]) == 1:
        return alike[0]
    obvious = other.text_column
    return obvious if obvious and obvious in free and not (group and _synonyms(obvious)) else ""


def label_partner(column: str, _reference: Preview | None, other: Preview | None) -> str:
    return other.named(column) if other else ""


def _synonyms(name: str) -> set[str]:
    return next((group for group in SYNONYMS if fold(name) in group), set())
