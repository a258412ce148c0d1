"""The names by which a table's columns go while it is read."""

from collections.abc import Mapping

from station.core.tables.account import IGNORE, USE
from station.core.tables.headings import Columns, Headings, unit_of
from station.core.tables.pages import Worksheet
from station.core.text import name_key


class ColumnNames:
    """The columns of the sheets that are read. A known column goes by its own name, and any other by its heading."""

    def __init__(self, known: Columns, answers: Mapping[str, str]) -> None:
        """``answers`` holds what the user has said of columns, by the ``name_key`` of each heading."""
        self._known = known
        self._answers = answers
        self.matcher = Headings(known)
        self.headings: dict[str, str] = {}
        """For each column, as the file has it."""
        self.duplicates: set[str] = set()
        """The columns that the file has twice, or in two units."""
        self.unheaded: set[str] = set()
        self.units: dict[str, float] = {}

    def said_of(self, column: str) -> str | None:
        return self._answers.get(name_key(self.headings[column]))

    def name_of(self, heading: str) -> str:
        """A column's role if the user or the heading gives one, or else the heading itself."""
        answer = self._answers.get(name_key(heading))
        if answer and answer in self._known:
            return answer
        if answer in (USE, IGNORE):
            return heading
        return self.matcher.column_of(heading) or heading

    def add_sheet(self, page: Worksheet) -> list[str]:
        """Note each column's heading and unit, and return a name for every place in the sheet's lines."""
        names: list[str] = []
        taken: set[str] = set()
        width = max(map(len, page.grid.lines), default=0)
        header = page.header + [""] * (width - len(page.header))
        body = page.grid.lines[page.first_row :]
        for index, heading in enumerate(header):
            name = self.name_of(heading) if heading else f"#{index + 1}"
            if name in taken:
                # The Field Book app writes the phone's location beside the field's.
                is_phones_location = name == "location" and "trait" in taken
                if not is_phones_location:
                    self.duplicates.add(name)
                heading = f"{heading} #{index + 1}"
                name = heading
            if heading or any(line[index] for line in body if len(line) > index):
                self.headings.setdefault(name, heading or name)
            if not heading:
                self.unheaded.add(name)
            unit = unit_of(heading, name) if name in self._known else None
            if unit and self.units.setdefault(name, unit) != unit:
                self.duplicates.add(name)
            names.append(name)
            taken.add(name)
        return names
