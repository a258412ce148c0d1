"""Tables of yams: whole profiles, or the key diameters that a line measures."""

from collections.abc import Sequence
from pathlib import Path

from calibration.yam.geometry import Yam
from station.core.errors import InputError, TableError
from station.core.language import shown_text, tr
from station.core.tables.account import Reader
from station.core.tables.cells import Row
from station.core.tables.sorting import RowRules
from station.core.tables.table import InputTable, Subject
from station.core.text import required

_COLUMNS = {
    "yam": ("yam id", "inhame"),
    "length_mm": ("length", "comprimento"),
    "weight_g": ("weight", "mass", "wt", "peso", "massa"),
    "position_mm": ("position", "posição"),
    "diameter_mm": ("diameter", "diâmetro"),
    "d1_mm": ("d1",),
    "d2_mm": ("d2",),
}
_SUBJECT = Subject("yams", _COLUMNS, ["yam"])
_LENGTHS_MM = (10, 5000)
_WEIGHTS_G = (0.1, 100_000)
_DIAMETERS_MM = (0, 1000)


def check_measurements(yam: Yam) -> None:
    """Hold a yam that did not come from a table to the same limits."""
    limited: list[tuple[float, tuple[float, float], str]] = [(yam.length_mm, _LENGTHS_MM, "mm")]
    limited += [(yam.weight_g, _WEIGHTS_G, "g")] if yam.weight_g is not None else []
    limited += [(diameter, _DIAMETERS_MM, "mm") for diameter in yam.diameters_mm]
    limited += [(position, (0, yam.length_mm), "mm") for position in yam.positions_mm]
    for value, (least, most), unit in limited:
        if not least <= value <= most:
            raise InputError(
                tr(
                    "The yam {name!r} would have {value:g} {unit} where only {least:g} to {most:g} can be. Check it.",
                    name=yam.name,
                    value=value,
                    unit=unit,
                    least=least,
                    most=most,
                )
            )


def read_profiles(path: Path, reader: Reader) -> list[Yam]:
    return _profiles(InputTable(path, _SUBJECT, reader))


def read_measured(path: Path, reader: Reader, key_positions: Sequence[float]) -> list[Yam]:
    """A row for each yam with its key diameters, or else whole profiles."""
    table = InputTable(path, _SUBJECT, reader)
    if "position_mm" in table.columns:
        return _profiles(table)
    columns = ["d1_mm", "d2_mm"][: len(key_positions)]
    _settle(table, "length_mm", *columns)
    yams: dict[str, Yam] = {}
    for row in table.rows:
        name, length, weight = _identity(row)
        if name in yams:
            raise row.error(tr("the yam {name!r} is listed twice. Give each yam its own name.", name=name))
        # A yam that ends before a key position has no diameter there, and will be refused.
        read = row.optional_measure if length < max(key_positions) else row.measure
        least = 0 if length < max(key_positions) else 0.1
        yams[name] = Yam(
            name,
            length,
            weight,
            list(key_positions),
            [read(column, least=least, most=_DIAMETERS_MM[1]) or 0 for column in columns],
        )
    return list(yams.values())


def _settle(table: InputTable, *required_columns: str) -> None:
    """Closes the table's account."""
    measures = [*required_columns, "weight_g"]
    table.sort_rows(RowRules(["yam"], measures))
    if missing := [column for column in required_columns if column not in table.columns]:
        problem = tr(
            "{path} has no column {missing!r}. It needs yam, {columns}.",
            path=table.path,
            missing=missing[0],
            columns=", ".join(required_columns),
        )
        table.refuse(problem, missing[0])
    table.use("yam", *measures)
    table.ask_about_likely(["weight_g"])
    table.close()


def _identity(row: Row) -> tuple[str, float, float | None]:
    try:
        name = required(row.cells.get("yam", ""), tr("yam's name"))
    except InputError as error:
        raise row.error(shown_text(error)) from None
    weight = row.optional_measure("weight_g", least=_WEIGHTS_G[0], most=_WEIGHTS_G[1], thousands=True)
    return name, row.measure("length_mm", least=_LENGTHS_MM[0], most=_LENGTHS_MM[1]), weight


def _profiles(table: InputTable) -> list[Yam]:
    _settle(table, "length_mm", "position_mm", "diameter_mm")
    found: dict[str, tuple[float, float | None, dict[float, list[float]]]] = {}
    for row in table.rows:
        name, length, weight = _identity(row)
        known_length, known_weight, readings = found.get(name, (length, weight, {}))
        if length != known_length or (weight and known_weight and weight != known_weight):
            raise row.error(
                tr("the yam {name!r} has another length or weight in an earlier row. Correct one.", name=name)
            )
        found[name] = length, weight or known_weight, readings
        if (diameter := row.optional_measure("diameter_mm", least=0, most=_DIAMETERS_MM[1])) is not None:
            readings.setdefault(row.measure("position_mm", least=0, most=length), []).append(diameter)
    yams = []
    for name, (length, weight, readings) in found.items():
        if not readings:
            raise TableError(
                tr("{path}: the yam {name!r} has no diameter. Add some, or leave it out.", path=table.path, name=name)
            )
        yams.append(
            Yam(
                name,
                length,
                weight,
                sorted(readings),
                [sum(readings[at]) / len(readings[at]) for at in sorted(readings)],
            )
        )
    return yams
