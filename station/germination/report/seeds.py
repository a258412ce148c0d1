"""The record of each X-rayed seed, from its measurements and grades to its outcome."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypedDict

from station.core.language import tr
from station.core.reports.model import (
    Cell,
    Number,
    Table,
    number,
)
from station.germination.records.counts import SeedOutcome
from station.germination.results import GerminationState
from station.xray.records.grades import GivenGrade
from station.xray.results import SheetSeeds


class SeedRecord(TypedDict):
    """One entry of ``seed_records`` in a report's JSON. The sizes are None where the scale is unknown."""

    number: int
    sheet: int
    row: int | None
    column: int | None
    x: float
    y: float
    density: float
    fill: float
    cut_by_frame: bool
    length_mm: float | None
    width_mm: float | None
    area_mm2: float | None
    grades: dict[str, str]
    """By evaluator."""
    outcome: str | None
    day: int | None
    tetrazolium_viable: bool | None
    cut_test: str | None


def seed_records(
    sheets: Sequence[SheetSeeds], given: Sequence[GivenGrade], tests: Sequence[GerminationState]
) -> list[SeedRecord]:
    grades: dict[int, dict[str, str]] = defaultdict(dict)
    for grade in given:
        grades[grade.seed_id][grade.evaluator] = grade.grade
    outcomes: dict[int, SeedOutcome] = {}
    for test in tests:
        outcomes |= test.outcomes
    records = []
    for content in sheets:
        for seed in content.seeds:
            length_mm, width_mm, area_mm2 = content.size(seed) if content.unit == "mm" else (None, None, None)
            result = outcomes.get(seed.id) or SeedOutcome(seed.id)
            records.append(
                SeedRecord(
                    number=seed.number,
                    sheet=content.sheet.number,
                    row=seed.row,
                    column=seed.column,
                    x=seed.x,
                    y=seed.y,
                    density=seed.density,
                    fill=seed.fill,
                    cut_by_frame=seed.cut_by_frame,
                    length_mm=length_mm,
                    width_mm=width_mm,
                    area_mm2=area_mm2,
                    grades=grades[seed.id],
                    outcome=result.outcome,
                    day=result.day,
                    tetrazolium_viable=result.viable,
                    cut_test=result.cut_test,
                )
            )
    return sorted(records, key=lambda record: record["number"])


def seed_table(records: Sequence[SeedRecord], evaluators: Sequence[str]) -> Table:
    stains = {True: tr("viable"), False: tr("not viable"), None: None}
    rows = []
    for seed in records:
        measures = (seed["length_mm"], seed["width_mm"], seed["area_mm2"], seed["density"], seed["fill"])
        row: list[Cell] = [seed["number"], seed["sheet"], seed["row"], seed["column"]]
        row += [Number(seed["x"], 0), Number(seed["y"], 0)]
        row += [number(measure, 3) for measure in measures]
        row.append(tr("yes") if seed["cut_by_frame"] else tr("no"))
        row += [_translated(seed["grades"].get(name)) for name in evaluators]
        row += [_translated(seed["outcome"]), seed["day"], stains[seed["tetrazolium_viable"]]]
        row.append(_translated(seed["cut_test"]))
        rows.append(row)
    columns = [
        tr("Seed"),
        tr("Sheet"),
        tr("Row"),
        tr("Column"),
        "x, px",
        "y, px",
        tr("Length, mm"),
        tr("Width, mm"),
        tr("Area, mm²"),
        tr("Density"),
        tr("Fill"),
        tr("Cut by frame"),
    ]
    return Table(
        tr("Seeds"), [*columns, *evaluators, tr("Outcome"), tr("Day"), tr("Tetrazolium"), tr("Cut test")], rows
    )


def _translated(word: str | None) -> str | None:
    return tr(word) if word else None
