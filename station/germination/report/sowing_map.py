"""The sowing map, which shows where each X-rayed seed goes in its box."""

import math
from collections.abc import Callable, Mapping, Sequence

from station.core.language import plural, tr
from station.core.records.lots import Lot
from station.core.reports.model import (
    SIMULATED,
    Block,
    Gallery,
    Grid,
    Paragraph,
    Report,
    Section,
)
from station.germination.report import keys
from station.xray.report import sheets as sheet_report
from station.xray.results import SheetSeeds

_WIDEST_GRID = 16

Labels = Mapping[tuple[int, int], str | None]
"""By row and column, what is printed at each place of a box. None leaves it grey."""


def build(lab_name: str, lot: Lot, sheets: Sequence[SheetSeeds], draw: Callable[[SheetSeeds], bytes]) -> Report:
    sections: list[Section] = []
    for content in sheets:
        if not content.seeds:
            continue
        blocks: list[Block] = [
            Paragraph(
                tr(
                    "Lot {code}, {species}. Put each of the {seeds} where its number stands in the grid, and mark the "
                    "box's top left corner. At each count, note the day and a letter: {legend}.",
                    legend=keys.legend(),
                    code=lot.code,
                    species=lot.species,
                    seeds=plural(len(content.seeds), "seed", "seeds"),
                )
            ),
            Gallery([sheet_report.picture(content, draw)], 1, 112),
            *grids({(seed.box_row or 0, seed.box_column or 0): str(seed.number) for seed in content.seeds}),
        ]
        sections.append(Section(tr("Sheet {number}", number=content.sheet.number), blocks, new_page=bool(sections)))
    marks = [tr(SIMULATED)] if lot.simulated else []
    return Report(
        title=tr("Sowing map"), identifier=lot.code, lab_name=lab_name, lab_address="", marks=marks, sections=sections
    )


def height_mm(numbers: Labels) -> int:
    """About how high the grids of a box are printed."""
    rows = max(row for row, _ in numbers)
    strips = math.ceil(max(column for _, column in numbers) / _WIDEST_GRID)
    return strips * min(15 * rows, max(90, 9 * rows))


def grids(numbers: Labels) -> list[Block]:
    """The box as a grid of seed numbers. One too wide for the page is printed in strips."""
    rows = max(row for row, _ in numbers)
    columns = max(column for _, column in numbers)
    blocks: list[Block] = []
    for first in range(1, columns + 1, _WIDEST_GRID):
        strip = range(first, min(first + _WIDEST_GRID, columns + 1))
        if columns > _WIDEST_GRID:
            blocks.append(Paragraph(tr("Columns {first} to {last}", first=strip[0], last=strip[-1])))
        blocks.append(Grid([[numbers.get((row, column)) for column in strip] for row in range(1, rows + 1)]))
    return blocks
