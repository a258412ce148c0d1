"""A table of points on radiographs."""

from dataclasses import dataclass
from pathlib import Path

from languages import tr
from station.errors import TableError
from station.files.tables import Row, numbers, read_table
from station.text import name_key, printable

_COLUMNS = {"file": ("image",), "x": (), "y": (), "label": ("grade",)}


@dataclass(frozen=True)
class Point:
    row: Row
    file: Path
    x: float
    y: float
    label: str


def read_points(path: Path, code_page: str, *, labelled: bool) -> list[Point]:
    """With ``labelled``, only the rows that have a label."""
    table = read_table(path, _COLUMNS, ["file"], code_page)
    if missing := [name for name in list(_COLUMNS)[: 3 + labelled] if name not in table.columns]:
        raise TableError(
            tr(
                "{path} has no column {missing!r}. It needs file, x and y, and for learning label.",
                path=path,
                missing=missing[0],
            )
        )
    rows, spellings = [row for row in table.rows if row.text("label") or not labelled], dict[str, str]()
    for row in rows:
        for name in ("file", "x", "y"):
            if not row.text(name) or not row.text(name).isprintable():
                raise row.error(tr("{column} is {cell}. Fill it in.", column=name, cell=repr(row.cells.get(name, ""))))
    places = iter(numbers([(row, name) for row in rows for name in "xy"]))
    return [
        Point(
            row,
            path.parent / row.text("file").replace("\\", "/"),
            next(places),
            next(places),
            spellings.setdefault(name_key(row.text("label")), printable(row.text("label"))),
        )
        for row in rows
    ]
