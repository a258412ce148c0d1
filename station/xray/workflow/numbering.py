"""Seed numbers: provisional while a sheet is being checked, then fixed for good.

Provisional numbers run on from the last fixed one, sheet by sheet, and close up after an edit. Numbers
are fixed before anything can refer to them: a grade, an outcome, a sowing map or a report.
"""

from collections.abc import Sequence

from station.core.errors import InputError
from station.core.language import tr
from station.core.records.database import Transaction
from station.core.records.lots import Lot
from station.xray.records.sheets import Sheet, SheetRecords

BOX_COLUMNS = 10
"""Seeds to a row of the germination box, for a sheet on which they lie loose."""


def find_sheet(records: Transaction, lot: Lot, number: int) -> Sheet:
    for sheet in SheetRecords(records).of_lot(lot.id):
        if sheet.number == number:
            return sheet
    raise InputError(tr("The lot {code!r} has no sheet {number}. Check the number.", code=lot.code, number=number))


def renumber(records: Transaction, lot: Lot, edited: Sheet | None = None, order: Sequence[int] = ()) -> None:
    """Give the numbers after the last fixed one to the seeds that have no fixed number.

    ``order`` holds seed ids of the edited sheet: all those of a provisional sheet, or the new ones of a fixed sheet.
    """
    sheets = SheetRecords(records)
    seed_ids = list(order) if edited and edited.numbers_fixed else []
    for sheet in sheets.of_lot(lot.id):
        if sheet.numbers_fixed:
            continue
        if edited and sheet.id == edited.id:
            seed_ids += order
        else:
            seed_ids += [seed.id for seed in sheets.seeds(sheet)]
    first = sheets.last_fixed_number(lot.id) + 1
    sheets.set_numbers({seed_id: number for number, seed_id in enumerate(seed_ids, start=first)})


def fix(records: Transaction, sheet: Sheet) -> None:
    """Fix a sheet's numbers, and give each seed its place in the germination box, which mirrors a sheet's grid."""
    if sheet.numbers_fixed:
        return
    for index, seed in enumerate(SheetRecords(records).seeds(sheet)):
        row, column = divmod(index, BOX_COLUMNS)
        SheetRecords(records).change_seed(seed.id, box_row=seed.row or row + 1, box_column=seed.column or column + 1)
    SheetRecords(records).change(sheet, numbers_fixed=True)


def fix_all(records: Transaction, lot: Lot) -> None:
    for sheet in SheetRecords(records).of_lot(lot.id):
        fix(records, sheet)
