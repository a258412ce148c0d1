"""A lot's sheets, as report blocks."""

from collections.abc import Callable, Sequence
from functools import partial
from statistics import median

from station.core.language import figure, tr
from station.core.reports.model import (
    Cell,
    Figure,
    Gallery,
    Table,
    number,
    percent,
)
from station.core.text import number_ranges
from station.xray.results import SheetSeeds, XrayResults


def sheet_table(sheets: Sequence[SheetSeeds]) -> Table:
    rows = [_sheet_row(content) for content in sheets]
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


def _sheet_row(content: SheetSeeds) -> list[Cell]:
    sheet = content.sheet
    seeds = content.seeds
    return [
        sheet.number,
        sheet.file_name,
        len(seeds),
        number_ranges(seed.number for seed in seeds) or None,
        _median_size(content) if seeds else None,
        percent(median(seed.fill for seed in seeds), 0) if seeds else None,
        sheet.confirmed_by or tr("not confirmed"),
    ]


def _median_size(content: SheetSeeds) -> str:
    lengths, widths, _ = zip(*(content.size(seed) for seed in content.seeds), strict=True)
    length = figure(median(lengths), ".3g")
    width = figure(median(widths), ".3g")
    return f"{length} × {width} {content.unit}"


def sheet_sources(sheets: Sequence[SheetSeeds]) -> Table:
    rows: list[list[Cell]] = []
    for content in sheets:
        sheet = content.sheet
        rows.append(
            [
                sheet.number,
                sheet.file_name,
                sheet.frame + 1,
                sheet.sha256,
                number(sheet.column_mm, 5),
                sheet.scale_source or tr("unknown"),
                sheet.exposure,
                sheet.method,
            ]
        )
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


def pictures(results: XrayResults) -> Gallery:
    return Gallery([picture(content, results.numbered_picture) for content in results.sheets], columns=2, height_mm=74)


def picture(content: SheetSeeds, draw: Callable[[SheetSeeds], bytes]) -> Figure:
    numbers = number_ranges(seed.number for seed in content.seeds) or tr("none")
    caption = tr("Sheet {number}: seeds {numbers}", number=content.sheet.number, numbers=numbers)
    if not content.sheet.numbers_fixed:
        caption += tr(" (provisional)")
    return Figure(caption, partial(draw, content), "jpg")
