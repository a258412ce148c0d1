"""The operator's corrections to the seeds that were found.

No edit can bring a grade or an outcome to another seed. Once a sheet's numbers are fixed, a removed
seed's number is retired, an added seed gets a new one, and so do both parts of a split.
"""

from collections.abc import Sequence

import numpy as np

from calibration.suggestion import LearnedFinder
from station.core.errors import InputError
from station.core.lab import Lab
from station.core.language import phrase, plural, tr
from station.imaging import outlines
from station.imaging.region import Region
from station.xray.records.edits import EditKind, EditRecords
from station.xray.records.sheets import SheetRecords
from station.xray.workflow import finder_learning, radiographs, sheets
from station.xray.workflow.editing import editing, measurements_of


def locate(lab: Lab, code: str, number: int) -> tuple[int, int]:
    """The sheet number and the id of the seed that has this number now."""
    with lab.viewing(code) as (records, lot):
        for place in SheetRecords(records).places(lot.id):
            if place.number == number:
                return place.sheet_number, place.id
    raise InputError(tr("The lot {code!r} has no seed {number}. Check the number.", code=lot.code, number=number))


def add(lab: Lab, code: str, sheet: int, x: float, y: float, reason: str = "") -> str:
    """Mark a seed that was missed. Like the other edits, it returns what it did, as the lot's history tells it."""
    with editing(lab, code, sheet, phrase("Added a seed"), reason) as edit:
        edit.check_free(x, y)
        if len(edit.seeds) >= radiographs.MAX_SEEDS_PER_SHEET:
            raise InputError(
                tr(
                    "A sheet may hold {max_seeds_per_sheet} seeds. Radiograph fewer at a time.",
                    max_seeds_per_sheet=radiographs.MAX_SEEDS_PER_SHEET,
                )
            )
        others = [np.array(seed.outline) for seed in edit.seeds]
        seen = edit.passed_over_seed_at(x, y)
        edit.add(outlines.typical_at(x, y, others, min(edit.bright.shape)) if seen is None else seen)
        edit.detail = tr("at {x:.0f}, {y:.0f}", x=x, y=y)
    return edit.detail


def remove(lab: Lab, code: str, sheet: int, seed_id: int, reason: str = "") -> str:
    return remove_all(lab, code, sheet, [seed_id], reason)


def remove_all(lab: Lab, code: str, sheet: int, seed_ids: Sequence[int], reason: str = "") -> str:
    """Remove several marks as one edit."""
    action = phrase("Removed a seed") if len(seed_ids) == 1 else phrase("Removed seeds")
    with editing(lab, code, sheet, action, reason) as edit:
        edit.remove([edit.seed(seed_id) for seed_id in dict.fromkeys(seed_ids)])
    return edit.detail


def merge(lab: Lab, code: str, sheet: int, seed_ids: Sequence[int], reason: str = "") -> str:
    """Make one seed of several marks that are its parts."""
    with editing(lab, code, sheet, phrase("Merged seeds"), reason) as edit:
        parts = [edit.seed(seed_id) for seed_id in dict.fromkeys(seed_ids)]
        outline = outlines.merge([np.array(part.outline) for part in parts]) if len(parts) > 1 else None
        if outline is None:
            raise InputError(tr("Only two or more marks that lie together can be merged into one seed."))
        edit.remove(parts)
        edit.add(outline)
    return edit.detail


def search_again(lab: Lab, code: str, sheet: int, region: Region | None, finder: LearnedFinder | None = None) -> str:
    """Find a sheet's seeds anew, in a region or everywhere. They take the place of all its marks."""
    search = radiographs.Search(region=region, finder=finder or finder_learning.kept(lab, lab.lot(code).species))
    found = radiographs.survey(sheets.picture(lab, sheets.one(lab, code, sheet).sheet).grey, search)
    radiographs.check_size(found, tr("Sheet {number}", number=sheet))
    with editing(lab, code, sheet, phrase("Searched a sheet again"), "") as edit:
        if edit.sheet.numbers_fixed:
            raise InputError(
                tr("The numbers of sheet {number} are fixed, so it cannot be searched again.", number=sheet)
            )
        edit.remove(edit.seeds)
        for seed in found.seeds:
            edit.add_measured(measurements_of(seed))
        SheetRecords(edit.records).set_search(edit.sheet, radiographs.record_of(search, found))
        where = tr("region {region}", region=str(region)) if region else tr("the whole image")
        edit.detail = f"{where}, {plural(len(found.seeds), 'seed', 'seeds')}"
    return edit.detail


def undo(lab: Lab, code: str, sheet: int, reason: str = "") -> str:
    """Take back the sheet's last edit that is still in force."""
    with editing(lab, code, sheet, phrase("Undid an edit"), reason, EditKind.UNDO) as edit:
        if not edit.stacks.done:
            raise InputError(tr("Sheet {number} has no edit to undo.", number=sheet))
        edit.replay(EditRecords(edit.records).change(edit.stacks.done[-1]).reversed())
    return edit.detail


def redo(lab: Lab, code: str, sheet: int, reason: str = "") -> str:
    """Make the edit that was last undone again."""
    with editing(lab, code, sheet, phrase("Redid an edit"), reason, EditKind.REDO) as edit:
        if not edit.stacks.undone:
            raise InputError(tr("Sheet {number} has no edit to redo.", number=sheet))
        edit.replay(EditRecords(edit.records).change(edit.stacks.undone[-1]))
    return edit.detail


def restore(lab: Lab, code: str, sheet: int, x: float, y: float, reason: str = "") -> str:
    """Takes back the removal of the seed at a point. A fixed number returns with it, and its grades."""
    with editing(lab, code, sheet, phrase("Restored a seed"), reason) as edit:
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
        edit.bring_back(seed)
        edit.detail = tr("at {x:.0f}, {y:.0f}", x=seed.x, y=seed.y)
    return edit.detail


def split(lab: Lab, code: str, sheet: int, seed_id: int, at: tuple[float, float] | None, reason: str = "") -> str:
    """Cuts one outline into two seeds, through a point or else through its centre."""
    with editing(lab, code, sheet, phrase("Split a seed"), reason) as edit:
        seed = edit.seed(seed_id)
        outline = np.array(seed.outline)
        point = at or (seed.x, seed.y)
        parts = outlines.split(outline, *point) if outlines.contains(outline, *point) else None
        if parts is None:
            raise InputError(
                tr("Seed {number} cannot be split there. Point at where the two seeds touch.", number=seed.number)
            )
        edit.remove([seed])
        for part in parts:
            edit.add(part)
    return edit.detail


def move(lab: Lab, code: str, sheet: int, seed_id: int, x: float, y: float, reason: str = "") -> str:
    with editing(lab, code, sheet, phrase("Moved a seed"), reason) as edit:
        seed = edit.seed(seed_id)
        outline = np.array(seed.outline)
        edit.check_free(x, y, but=seed)
        edit.check_may_move(seed, x, y)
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
