"""A table of points on radiographs."""

from dataclasses import dataclass
from pathlib import Path

from station.core.language import tr
from station.core.tables.account import Reader
from station.core.tables.cells import Row, numbers
from station.core.tables.sorting import RowRules
from station.core.tables.table import InputTable, Subject
from station.core.text import name_key, printable

_COLUMNS = {"file": ("image",), "x": (), "y": (), "label": ("grade",)}
_SUBJECT = Subject("points", _COLUMNS, ["file"])


@dataclass(frozen=True)
class SeedPoint:
    """A seed's centre in a radiograph's pixels, with its grade if the table gives one."""

    row: Row
    file: Path
    x: float
    y: float
    label: str


def read_points(path: Path, reader: Reader, *, labelled: bool) -> list[SeedPoint]:
    """The table's points. With ``labelled``, only those that have a label."""
    table = InputTable(path, _SUBJECT, reader)
    table.sort_rows(RowRules(["file"], ["x", "y"]))
    needed = ["file", "x", "y", "label"] if labelled else ["file", "x", "y"]
    if missing := [name for name in needed if name not in table.columns]:
        problem = tr(
            "{path} has no column {missing!r}. It needs file, x and y, and for learning label.",
            path=path,
            missing=missing[0],
        )
        table.refuse(problem, missing[0])
    table.use(*_COLUMNS)
    if labelled:
        table.pass_over_unfilled(["label"])
    table.close()
    rows = table.rows
    for row in rows:
        for name in ("file", "x", "y"):
            if not row.text(name) or not row.text(name).isprintable():
                raise row.error(tr("{column} is {cell}. Fill it in.", column=name, cell=repr(row.cells.get(name, ""))))

    coordinates = iter(numbers([(row, name) for row in rows for name in ("x", "y")]))
    first_spellings: dict[str, str] = {}
    points = []
    for row in rows:
        file = path.parent / row.text("file").replace("\\", "/")
        label = first_spellings.setdefault(name_key(row.text("label")), printable(row.text("label")))
        points.append(SeedPoint(row=row, file=file, x=next(coordinates), y=next(coordinates), label=label))
    return points
