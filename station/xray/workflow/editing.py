"""What all edits of a sheet share: their checks, the renumbering, and the record by which they are undone."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields

import numpy as np

from station.core.errors import InputError
from station.core.lab import Lab
from station.core.language import tr
from station.core.records.database import Transaction
from station.core.records.lots import Lot
from station.core.text import number_ranges, reason_for, tidy
from station.imaging import outlines
from station.imaging.finder import Why
from station.xray.records.edits import EditKind, EditRecords, SeedChange, SheetChange
from station.xray.records.grades import GradeRecords
from station.xray.records.sheets import MeasuredSeed, Seed, SheetRecords
from station.xray.workflow import numbering, radiographs, sheets
from station.xray.workflow.changes import SeedMoving, SeedsChanged
from station.xray.workflow.numbering import find_sheet


def measurements_of(seed: Seed | MeasuredSeed) -> MeasuredSeed:
    """A seed's outline and measurements, without its number or place."""
    return MeasuredSeed(**{field.name: getattr(seed, field.name) for field in fields(MeasuredSeed)})


class SheetEdit:
    """One correction to a sheet, within its transaction. ``detail`` is what the lot's history will say of it."""

    def __init__(self, lab: Lab, records: Transaction, lot: Lot, number: int, grey: np.ndarray) -> None:
        self._lab = lab
        self.records = records
        self.lot = lot
        self.sheet = find_sheet(records, lot, number)
        self.seeds = SheetRecords(records).seeds(self.sheet)
        self.stacks = EditRecords(records).stacks(lot, self.sheet)
        self._search = SheetRecords(records).search_of(self.sheet)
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

    def check_may_move(self, seed: Seed, x: float, y: float) -> None:
        """Refuse a move that could bring a fixed number to another seed."""
        if not self.sheet.numbers_fixed:
            return
        refusal = InputError(
            tr(
                "That could bring the number {number} and its results to another seed. Remove seed {number} and "
                "add one in the right place, which gets a new number.",
                number=seed.number,
            )
        )
        was_graded = GradeRecords(self.records).last(self.lot.id, seed_id=seed.id) is not None
        if was_graded or not outlines.contains(np.array(seed.outline), x, y):
            raise refusal
        self._lab.announce(SeedMoving(self.records, self.lot, seed.id, refusal))

    def passed_over_seed_at(self, x: float, y: float) -> np.ndarray | None:
        """The outline at a point that the finder saw, and that may be one seed."""
        for skipped in self._search.skipped:
            outline = np.array(skipped.outline)
            if skipped.why in (Why.UNLIKE, Why.OUTSIDE) and outlines.contains(outline, x, y):
                return outline
        return None

    def add(self, outline: np.ndarray) -> None:
        self.add_measured(self.describe(outline))

    def add_measured(self, seed: MeasuredSeed) -> None:
        self.added.append(SheetRecords(self.records).add_seed(self.lot.id, self.sheet.id, seed))

    def remove(self, seeds: Sequence[Seed]) -> None:
        SheetRecords(self.records).remove_seeds(self.sheet, [seed.id for seed in seeds])
        self.detail = tr("seeds {numbers}", numbers=number_ranges(seed.number for seed in seeds))
        if len(seeds) == 1:
            self.detail = tr("seed {number} at {x:.0f}, {y:.0f}", number=seeds[0].number, x=seeds[0].x, y=seeds[0].y)

    def bring_back(self, seed: Seed) -> None:
        SheetRecords(self.records).change_seed(seed.id, removed=False)
        if seed.number is None:  # It was removed while its number was provisional.
            self.added.append(seed.id)

    def replay(self, change: SheetChange) -> None:
        """Give the seeds and the search of a recorded change their values after it."""
        sheet_records = SheetRecords(self.records)
        removed = {seed.id: seed for seed in sheet_records.seeds(self.sheet, removed=True)}
        for each in change.seeds:
            if each.after is None:
                sheet_records.remove_seeds(self.sheet, [each.seed_id])
            elif each.before is None:
                self.bring_back(removed[each.seed_id])
            else:
                self.check_may_move(self.seed(each.seed_id), each.after.x, each.after.y)
                sheet_records.move_seed(each.seed_id, each.after)
        if change.searches:
            sheet_records.set_search(self.sheet, change.searches[1])
        self.detail = f"“{tr(change.action)}”"

    def change(self, action: str) -> SheetChange:
        """How the sheet now differs from what it was when the edit began."""
        sheet_records = SheetRecords(self.records)
        before = {seed.id: measurements_of(seed) for seed in self.seeds}
        after = {seed.id: measurements_of(seed) for seed in sheet_records.seeds(self.sheet)}
        changed = [seed_id for seed_id in before | after if before.get(seed_id) != after.get(seed_id)]
        search = sheet_records.search_of(find_sheet(self.records, self.lot, self.sheet.number))
        return SheetChange(
            action,
            seeds=[SeedChange(seed_id, before.get(seed_id), after.get(seed_id)) for seed_id in changed],
            searches=None if search == self._search else (self._search, search),
        )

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
        if 0 < len(self.added) < len(sheets.seeds(self.sheet)):
            numbers = number_ranges(seed.number for seed in sheets.seeds(self.sheet) if seed.id in self.added)
            self.detail += tr(", now numbered {numbers}", numbers=numbers)


@contextmanager
def editing(
    lab: Lab, code: str, number: int, action: str, reason: str, kind: EditKind = EditKind.EDIT
) -> Iterator[SheetEdit]:
    """Open a sheet for one edit. Afterwards, renumber its seeds and log the edit, which may need a reason."""
    with lab.viewing(code) as (records, lot):
        sheet = find_sheet(records, lot, number)
    grey = sheets.picture(lab, sheet).grey
    with lab.changing(code) as (records, lot):
        edit = SheetEdit(lab, records, lot, number, grey)
        yield edit
        takes_back_a_slip = kind is not EditKind.EDIT and edit.stacks.is_lots_last_change
        if edit.sheet.numbers_fixed and not takes_back_a_slip:
            reason_for(
                tr(
                    "The numbers of sheet {number} are fixed. A seed that is removed or split takes its grades out of "
                    "the result, and a new seed gets a new number.",
                    number=number,
                ),
                reason,
            )
        edit.renumber()
        EditRecords(records).add(lot, edit.sheet, kind, edit.change(action))
        lab.announce(SeedsChanged(records, lot))
        edit.detail = tr("sheet {number}, {detail}", number=number, detail=edit.detail)
        records.lots.log(lot.id, action, edit.detail, tidy(reason, tr("reason")))
