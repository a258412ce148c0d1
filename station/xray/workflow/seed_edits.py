"""The operator's corrections to the seeds that were found.

No edit can bring a grade or an outcome to another seed. Once a sheet's numbers are fixed, a removed
seed's number is retired, an added seed gets a new one, and so do both parts of a split.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from station.core.errors import InputError
from station.core.lab import Lab
from station.core.language import phrase, tr
from station.core.records.database import Transaction
from station.core.records.lots import Lot
from station.core.text import number_ranges, reason_for, tidy
from station.imaging import outlines
from station.xray.records.grades import GradeRecords
from station.xray.records.sheets import MeasuredSeed, Seed, SheetRecords
from station.xray.workflow import numbering, radiographs, sheets
from station.xray.workflow.changes import SeedMoving, SeedsChanged
from station.xray.workflow.numbering import find_sheet


def locate(lab: Lab, code: str, number: int) -> tuple[int, int]:
    """The sheet number and the id of the seed that has this number now."""
    with lab.viewing(code) as (records, lot):
        for place in SheetRecords(records).places(lot.id):
            if place.number == number:
                return place.sheet_number, place.id
    raise InputError(tr("The lot {code!r} has no seed {number}. Check the number.", code=lot.code, number=number))


def add(lab: Lab, code: str, sheet: int, x: float, y: float, reason: str = "") -> str:
    """Mark a seed that was missed. Like the other edits, it returns what it did, as the lot's history tells it."""
    with _editing(lab, code, sheet, phrase("Added a seed"), reason) as edit:
        edit.check_free(x, y)
        if len(edit.seeds) >= radiographs.MAX_SEEDS_PER_SHEET:
            raise InputError(
                tr(
                    "A sheet may hold {max_seeds_per_sheet} seeds. Radiograph fewer at a time.",
                    max_seeds_per_sheet=radiographs.MAX_SEEDS_PER_SHEET,
                )
            )
        others = [np.array(seed.outline) for seed in edit.seeds]
        edit.add(outlines.typical_at(x, y, others, min(edit.bright.shape)))
        edit.detail = tr("at {x:.0f}, {y:.0f}", x=x, y=y)
    return edit.detail


def remove(lab: Lab, code: str, sheet: int, seed_id: int, reason: str = "") -> str:
    with _editing(lab, code, sheet, phrase("Removed a seed"), reason) as edit:
        edit.remove(edit.seed(seed_id))
    return edit.detail


def restore(lab: Lab, code: str, sheet: int, x: float, y: float, reason: str = "") -> str:
    """Takes back the removal of the seed at a point. A fixed number returns with it, and its grades."""
    with _editing(lab, code, sheet, phrase("Restored a seed"), reason) as edit:
        removed = SheetRecords(edit.records).seeds(edit.sheet, removed=True)
        here = [seed for seed in removed if outlines.contains(np.array(seed.outline), x, y)]
        if not here:
            raise InputError(
                tr("No seed was removed at {x:.0f}, {y:.0f} on sheet {sheet}. Add one instead.", x=x, y=y, sheet=sheet)
            )
        seed = min(here, key=lambda seed: seed.id)
        for other in edit.seeds:
            if outlines.contains(np.array(seed.outline), other.x, other.y):
                raise InputError(tr("Seed {number} is marked there now. Remove it first.", number=other.number))
        SheetRecords(edit.records).change_seed(seed.id, removed=False)
        edit.detail = tr("at {x:.0f}, {y:.0f}", x=seed.x, y=seed.y)
        if seed.number is None:  # It was removed while its number was provisional.
            edit.added.append(seed.id)
    return edit.detail


def split(lab: Lab, code: str, sheet: int, seed_id: int, at: tuple[float, float] | None, reason: str = "") -> str:
    """Cuts one outline into two seeds, through a point or else through its centre."""
    with _editing(lab, code, sheet, phrase("Split a seed"), reason) as edit:
        seed = edit.seed(seed_id)
        outline = np.array(seed.outline)
        point = at or (seed.x, seed.y)
        parts = outlines.split(outline, *point) if outlines.contains(outline, *point) else None
        if parts is None:
            raise InputError(
                tr("Seed {number} cannot be split there. Point at where the two seeds touch.", number=seed.number)
            )
        edit.remove(seed)
        for part in parts:
            edit.add(part)
    return edit.detail


def move(lab: Lab, code: str, sheet: int, seed_id: int, x: float, y: float, reason: str = "") -> str:
    with _editing(lab, code, sheet, phrase("Moved a seed"), reason) as edit:
        seed = edit.seed(seed_id)
        outline = np.array(seed.outline)
        edit.check_free(x, y, but=seed)
        if edit.sheet.numbers_fixed:
            refusal = InputError(
                tr(
                    "That could bring the number {number} and its results to another seed. Remove seed {number} and "
                    "add one in the right place, which gets a new number.",
                    number=seed.number,
                )
            )
            was_graded = GradeRecords(edit.records).last(edit.lot.id, seed_id=seed.id) is not None
            if was_graded or not outlines.contains(outline, x, y):
                raise refusal
            lab.announce(SeedMoving(edit.records, edit.lot, seed.id, refusal))
        shift = np.subtract((x, y), (seed.x, seed.y))
        SheetRecords(edit.records).move_seed(seed.id, edit.describe(outline + shift))
        edit.detail = tr(
            "seed {number} from {x:.0f}, {y:.0f} to {x2:.0f}, {y2:.0f}",
            number=seed.number,
            x=seed.x,
            y=seed.y,
            x2=x,
            y2=y,
        )
    return edit.detail


class _Edit:
    """One correction to a sheet, within its transaction. ``detail`` is what the lot's history will say of it."""

    def __init__(self, records: Transaction, lot: Lot, number: int, grey: np.ndarray) -> None:
        self.records = records
        self.lot = lot
        self.sheet = find_sheet(records, lot, number)
        self.seeds = SheetRecords(records).seeds(self.sheet)
        self.bright = -grey if self.sheet.dark_seeds else grey
        self.added: list[int] = []
        self.detail = ""

    def seed(self, seed_id: int) -> Seed:
        for seed in self.seeds:
            if seed.id == seed_id:
                return seed
        raise InputError(
            tr("That seed is no longer on sheet {number}. Look at the sheet again.", number=self.sheet.number)
        )

    def check_free(self, x: float, y: float, but: Seed | None = None) -> None:
        """Refuse a point that is outside the image, or on any seed but the given one."""
        height, width = self.bright.shape
        if not (0 <= x < width and 0 <= y < height):
            raise InputError(
                tr(
                    "{x:g}, {y:g} is outside the image of {width} × {height} pixels. Choose a point in it.",
                    x=x,
                    y=y,
                    width=width,
                    height=height,
                )
            )
        for seed in self.seeds:
            if seed is not but and outlines.contains(np.array(seed.outline), x, y):
                raise InputError(
                    tr("Seed {number} is already there. If it is really two seeds, split it.", number=seed.number)
                )

    def describe(self, outline: np.ndarray) -> MeasuredSeed:
        inside = np.clip(outline, 0, np.array(self.bright.shape[::-1]) - 1)
        return radiographs.describe(self.bright, inside, self.sheet.tissue_level, self.sheet.field_box)

    def add(self, outline: np.ndarray) -> None:
        seed_id = SheetRecords(self.records).add_seed(self.lot.id, self.sheet.id, self.describe(outline))
        self.added.append(seed_id)

    def remove(self, seed: Seed) -> None:
        SheetRecords(self.records).remove_seeds(self.sheet, [seed.id])
        self.detail = tr("seed {number} at {x:.0f}, {y:.0f}", number=seed.number, x=seed.x, y=seed.y)

    def renumber(self) -> None:
        """Number the added seeds of a fixed sheet, or all the seeds of a provisional one."""
        sheets = SheetRecords(self.records)
        if self.sheet.numbers_fixed:
            order = self.added
            for seed_id in order:
                box_row, box_column = sheets.spare_box_place(self.sheet, numbering.BOX_COLUMNS)
                sheets.change_seed(seed_id, row=None, column=None, box_row=box_row, box_column=box_column)
        else:
            seeds = sheets.seeds(self.sheet)
            order = []
            for index, row, column in radiographs.arrange([(seed.x, seed.y) for seed in seeds]):
                sheets.change_seed(seeds[index].id, row=row, column=column)
                order.append(seeds[index].id)
        numbering.renumber(self.records, self.lot, self.sheet, order)
        if self.added:
            numbers = number_ranges(seed.number for seed in sheets.seeds(self.sheet) if seed.id in self.added)
            self.detail += tr(", now numbered {numbers}", numbers=numbers)


@contextmanager
def _editing(lab: Lab, code: str, number: int, action: str, reason: str) -> Iterator[_Edit]:
    """Open a sheet for one edit. Afterwards, renumber its seeds and log the edit, which may need a reason."""
    with lab.viewing(code) as (records, lot):
        sheet = find_sheet(records, lot, number)
    grey = sheets.picture(lab, sheet).grey
    with lab.changing(code) as (records, lot):
        edit = _Edit(records, lot, number, grey)
        yield edit
        if edit.sheet.numbers_fixed:
            reason_for(
                tr(
                    "The numbers of sheet {number} are fixed. A seed that is removed or split takes its grades out of "
                    "the result, and a new seed gets a new number.",
                    number=number,
                ),
                reason,
            )
        edit.renumber()
        lab.announce(SeedsChanged(records, lot))
        edit.detail = tr("sheet {number}, {detail}", number=number, detail=edit.detail)
        records.lots.log(lot.id, action, edit.detail, tidy(reason, tr("reason")))
