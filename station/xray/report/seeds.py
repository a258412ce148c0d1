"""The sheets and their seeds: the report's tables of them, and the sowing map."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from statistics import median
from typing import Any

from languages import figure, tr
from station.core.reports.model import (
    SIMULATED,
    Block,
    Cell,
    Figure,
    Gallery,
    Grid,
    Number,
    Paragraph,
    Report,
    Section,
    Table,
    number,
    percent,
)
from station.core.text import number_ranges, plural
from station.lots.report.dossier import Dossier, SheetSeeds

_WIDEST_GRID = 16


def sheet_table(sheets: Sequence[SheetSeeds]) -> Table:
    rows: list[list[Cell]] = []
    for content in sheets:
        sheet, seeds = content.sheet, content.seeds
        sizes = [content.size(seed) for seed in seeds]
        sides = " × ".join(figure(median(size[side] for size in sizes), ".3g") for side in (0, 1) if seeds)
        size = f"{sides} {content.unit}" if seeds else None
        fill = percent(median(seed.fill for seed in seeds), 0) if seeds else None
        numbers = number_ranges(seed.number for seed in seeds) or None
        rows.append(
            [
                sheet.number,
                sheet.file_name,
                len(seeds),
                numbers,
                size,
                fill,
                sheet.confirmed_by or tr("not confirmed"),
            ]
        )
    cut = [seed.number for content in sheets for seed in content.seeds if seed.cut_by_frame]
    note = tr("Cut by the frame, and counted: seeds {cut}.", cut=number_ranges(cut)) if cut else ""
    if any(content.unit == "px" for content in sheets):
        note += tr(" Sizes are in pixels (px) where the scale is unknown.")
    return Table(
        tr("Sheets"),
        [
            tr("Sheet"),
            tr("File"),
            tr("Seeds"),
            tr("Numbers"),
            tr("Median size"),
            tr("Median fill, %"),
            tr("Confirmed by"),
        ],
        rows,
        note.strip(),
    )


def sheet_sources(sheets: Sequence[SheetSeeds]) -> Table:
    rows: list[list[Cell]] = [
        [
            s.number,
            s.file_name,
            s.frame + 1,
            s.sha256,
            number(s.column_mm, 5),
            s.scale_source or tr("unknown"),
            s.exposure,
            s.method,
        ]
        for s in (content.sheet for content in sheets)
    ]
    return Table(
        tr("Image files"),
        [
            tr("Sheet"),
            tr("File"),
            tr("Frame"),
            "SHA-256",
            tr("mm per pixel"),
            tr("Scale from"),
            tr("Exposure"),
            tr("Seeds found by"),
        ],
        rows,
    )


def pictures(dossier: Dossier) -> Gallery:
    return Gallery([_picture(dossier, content) for content in dossier.sheets], 2, 74)


def _picture(dossier: Dossier, content: SheetSeeds) -> Figure:
    numbers = number_ranges(seed.number for seed in content.seeds) or "none"
    caption = tr("Sheet {number}: seeds {numbers}", number=content.sheet.number, numbers=numbers) + (
        "" if content.sheet.numbers_fixed else tr(" (provisional)")
    )
    return Figure(caption, partial(dossier.numbered_picture, content), "jpg")


def seed_records(dossier: Dossier) -> list[dict[str, Any]]:
    grades: dict[int, dict[str, str]] = defaultdict(dict)
    for grade in dossier.grades:
        grades[grade.seed_id][grade.evaluator] = grade.grade
    outcomes = {seed_id: row for test in dossier.tests for seed_id, row in test.outcomes.items()}
    records = []
    for content in dossier.sheets:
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


def sowing_map(dossier: Dossier) -> Report:
    lot = dossier.lot
    sections: list[Section] = []
    for content in dossier.sheets:
        if not content.seeds:
            continue
        blocks: list[Block] = [
            Paragraph(
                tr(
                    "Lot {code}, {species}. Put each of the {seeds} where its number stands in the grid, and mark the "
                    "box's top left corner. At each count, note the day and N (normal), A (abnormal), H (hard), F "
                    "(fresh) or D (dead).",
                    code=lot.code,
                    species=lot.species,
                    seeds=plural(len(content.seeds), "seed"),
                )
            ),
            Gallery([_picture(dossier, content)], 1, 112),
            *_grids(content),
        ]
        sections.append(Section(tr("Sheet {number}", number=content.sheet.number), blocks, new_page=bool(sections)))
    marks = [tr(SIMULATED)] if lot.simulated else []
    return Report(tr("Sowing map"), lot.code, dossier.lab.name, "", marks, sections)


def _grids(content: SheetSeeds) -> list[Block]:
    """A box too wide for the page is printed in strips."""
    numbers = {(seed.box_row or 0, seed.box_column or 0): str(seed.number) for seed in content.seeds}
    rows, columns = (max(place[axis] for place in numbers) for axis in range(2))
    blocks: list[Block] = []
    for first in range(1, columns + 1, _WIDEST_GRID):
        strip = range(first, min(first + _WIDEST_GRID, columns + 1))
        if columns > _WIDEST_GRID:
            blocks.append(Paragraph(tr("Columns {first} to {last}", first=strip[0], last=strip[-1])))
        blocks.append(Grid([[numbers.get((row, column)) for column in strip] for row in range(1, rows + 1)]))
    return blocks
