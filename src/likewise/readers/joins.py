"""Headers further down a table, which files joined end to end leave behind."""

from collections import Counter
from collections.abc import Sequence

from likewise.errors import InputError
from likewise.readers.layout import NAME, Layout, Row, is_known_name, unique_names
from likewise.readers.names import fold, is_text_name

COMMON_NAMES = ("id", "text", "label")
# A name that a column holds this often is one of its labels.
LABEL_SIGHTINGS = 3
LONGEST_NAME = 20


class LaterHeaders:
    def __init__(self, layout: Layout, first_rows: Sequence[Row]) -> None:
        self.layout = layout
        self.by_name = {fold(name): name for name in layout.columns}
        names = {*layout.header, *COMMON_NAMES} - {""} if layout.header and len(layout.columns) > 1 else set()
        spellings = {spelling for name in names for spelling in (name, name.lower(), name.upper(), name.title())}
        self.spellings = {start + name for name in spellings for start in ("", " ", "\ufeff")}
        """A header holds one of these, or only well-known names. Both are quick to test."""
        data = (row for row in first_rows[layout.rows_above_data :] if not all(map(is_known_name, row)))
        self.sightings = Counter((place, cell) for row in data for place, cell in enumerate(row) if cell in spellings)

    def columns_from(self, cells: Row) -> Sequence[str] | None:
        """If the row is a header, the order of the columns below it. It is empty if they are other columns."""
        if self.spellings.isdisjoint(cells) and not (self.spellings and are_known_names(cells)):
            return None
        cells = [cell.strip().removeprefix("\ufeff").strip('"') for cell in cells]
        if cells == self.layout.header:
            return self.layout.columns
        while cells and not cells[-1]:
            cells.pop()
        shared = {place: cell for place, cell in enumerate(cells) if fold(cell) in self.by_name}
        names = [fold(name) for name in unique_names(cells)]
        if len(set(names)) == len(self.by_name) == len(names) and set(names) == self.by_name.keys():
            return [self.by_name[name] for name in names]
        if not all(NAME.fullmatch(cell) for place, cell in enumerate(cells) if cell and place not in shared):
            return None
        if any(self.sightings[place, cell] >= LABEL_SIGHTINGS for place, cell in enumerate(cells)):
            return None
        has_moved_text = any(
            is_text_name(cell) and self.by_name[fold(cell)] not in self.layout.columns[place : place + 1]
            for place, cell in shared.items()
        )
        return () if len(set(shared.values())) > 1 or has_moved_text or are_known_names(cells) else None


def are_known_names(cells: Row) -> bool:
    return max(map(len, cells), default=0) <= LONGEST_NAME and len(set(cells)) > 1 and all(map(is_known_name, cells))


def other_columns(place: str) -> InputError:
    return InputError(
        f"{place} is a second header, with other columns than the first; give the joined files the same columns."
    )
