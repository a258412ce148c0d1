"""The record of each X-rayed seed, from its measurements and grades to its outcome."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from station.core.language import tr
from station.core.reports.model import (
    Cell,
    Number,
    Table,
    number,
)
from station.germination.results import GerminationState
from station.xray.records.grades import GivenGrade
from station.xray.results import SheetSeeds


def seed_records(
    sheets: Sequence[SheetSeeds], given: Sequence[GivenGrade], tests: Sequence[GerminationState]
) -> list[dict[str, Any]]:
    grades: dict[int, dict[str, str]] = defaultdict(dict)
    for grade in given:
        grades[grade.seed_id][grade.evaluator] = grade.grade
    outcomes = {seed_id: row for test in tests for seed_id, row in test.outcomes.items()}
    records = []
    for content in sheets:
        for seed in content.seeds:
            size = content.size(seed) if content.unit == "mm" else (None, None, None)
            result = outcomes.get(seed.id)
            records.append(
                {"number": seed.number, "sheet": content.sheet.number}
                | {name: getattr(seed, name) for name in ("row", "column", "x", "y", "density", "fill", "cut_by_frame")}
                | dict(zip(("length_mm", "width_mm", "area_mm2"), size, strict=True))
                | {
                    "grades": grades[seed.id],
                    "outcome": result and result.outcome,
                    "day": result and result.day,
                }
                | {"tetrazolium_viable": result and result.viable}
            )
    return sorted(records, key=lambda record: record["number"])


def seed_table(records: Sequence[dict[str, Any]], evaluators: Sequence[str]) -> Table:
    measures = {
        "length_mm": tr("Length, mm"),
        "width_mm": tr("Width, mm"),
        "area_mm2": tr("Area, mm²"),
        "density": tr("Density"),
        "fill": tr("Fill"),
    }
    stains = {True: tr("viable"), False: tr("not viable"), None: None}
    rows: list[list[Cell]] = [
        [
            *(seed[name] for name in ("number", "sheet", "row", "column")),
            *(Number(seed[name], 0) for name in ("x", "y")),
            *(number(seed[name], 3) for name in measures),
            tr("yes") if seed["cut_by_frame"] else tr("no"),
            *(seed["grades"].get(name) and tr(seed["grades"][name]) for name in evaluators),
            *(seed["outcome"] and tr(seed["outcome"]), seed["day"], stains[seed["tetrazolium_viable"]]),
        ]
        for seed in records
    ]
    columns = [
        tr("Seed"),
        tr("Sheet"),
        tr("Row"),
        tr("Column"),
        "x, px",
        "y, px",
        *measures.values(),
        tr("Cut by frame"),
    ]
    return Table(tr("Seeds"), [*columns, *evaluators, tr("Outcome"), tr("Day"), tr("Tetrazolium")], rows)
