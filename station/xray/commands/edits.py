"""The commands of ``seedlab xray`` that correct a sheet's seeds."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from station.core.errors import InputError
from station.core.language import tr
from station.core.text import parse_numbers
from station.ui.commands.common import By, LotCode, Reason, open_lab
from station.ui.commands.output import say

if TYPE_CHECKING:
    from station.core.lab import Lab

_Sheet = Annotated[int, typer.Argument(help="The sheet's number.")]
_Seed = Annotated[int, typer.Argument(help="The seed's number.")]
_Seeds = Annotated[str, typer.Argument(help="Seed numbers of one sheet, such as 4 or 4,7-9.")]
_Pixels = Annotated[float, typer.Argument(help="In pixels from the top left.")]


def _locate_all(lab: "Lab", lot: str, seeds: str) -> tuple[int, list[int]]:
    """The sheet that has these seeds, and their ids."""
    from station.xray.workflow import seed_edits

    places = [seed_edits.locate(lab, lot, number) for number in parse_numbers(seeds, tr("The list of seeds"))]
    sheets = {sheet for sheet, _ in places}
    if len(sheets) > 1:
        raise InputError(tr("Those seeds are on several sheets. Give one sheet's at a time."))
    return sheets.pop(), [seed_id for _, seed_id in places]


def add(lot: LotCode, sheet: _Sheet, x: _Pixels, y: _Pixels, reason: Reason = "", by: By = None) -> None:
    """Mark a seed that was missed."""
    from station.xray.workflow import seed_edits

    with open_lab(by) as lab:
        done = seed_edits.add(lab, lot, sheet, x, y, reason)
        say(tr("Added: {name}.", name=done))


def remove(lot: LotCode, seeds: _Seeds, reason: Reason = "", by: By = None) -> None:
    """Remove marks that are not seeds. Until the sheet is confirmed, later numbers close up."""
    from station.xray.workflow import seed_edits

    with open_lab(by) as lab:
        sheet, seed_ids = _locate_all(lab, lot, seeds)
        done = seed_edits.remove_all(lab, lot, sheet, seed_ids, reason)
        say(tr("Removed: {name}.", name=done))


def restore(lot: LotCode, sheet: _Sheet, x: _Pixels, y: _Pixels, reason: Reason = "", by: By = None) -> None:
    """Bring back the seed that was removed at a point."""
    from station.xray.workflow import seed_edits

    with open_lab(by) as lab:
        done = seed_edits.restore(lab, lot, sheet, x, y, reason)
        say(tr("Restored: {name}.", name=done))


def split(
    lot: LotCode,
    seed: _Seed,
    at: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="X Y", help="Where they touch. [default: the centre]"),
    ] = None,
    reason: Reason = "",
    by: By = None,
) -> None:
    """Split a mark that covers two seeds."""
    from station.xray.workflow import seed_edits

    with open_lab(by) as lab:
        sheet, seed_id = seed_edits.locate(lab, lot, seed)
        done = seed_edits.split(lab, lot, sheet, seed_id, at, reason)
        say(tr("Split: {name}.", name=done))


def move(lot: LotCode, seed: _Seed, x: _Pixels, y: _Pixels, reason: Reason = "", by: By = None) -> None:
    """Move a mark onto its seed."""
    from station.xray.workflow import seed_edits

    with open_lab(by) as lab:
        sheet, seed_id = seed_edits.locate(lab, lot, seed)
        done = seed_edits.move(lab, lot, sheet, seed_id, x, y, reason)
        say(tr("Moved: {name}.", name=done))


def merge(lot: LotCode, seeds: _Seeds, reason: Reason = "", by: By = None) -> None:
    """Make one seed of marks that are its parts."""
    from station.xray.workflow import seed_edits

    with open_lab(by) as lab:
        sheet, seed_ids = _locate_all(lab, lot, seeds)
        say(tr("Merged: {name}.", name=seed_edits.merge(lab, lot, sheet, seed_ids, reason)))


def search(
    lot: LotCode,
    sheet: _Sheet,
    region: Annotated[str, typer.Option(metavar="X,Y,WIDTH,HEIGHT", help="Search only there, in pixels.")] = "whole",
    model: Annotated[Path | None, typer.Option(help="From xray learn. [default: the species' finder]")] = None,
    by: By = None,
) -> None:
    """Find the seeds of an unconfirmed sheet anew. The region is remembered for the species' next sheet."""
    from station.xray.commands.searching import search_for
    from station.xray.workflow import seed_edits

    wanted = search_for(region, model)
    with open_lab(by) as lab:
        say(tr("Searched: {name}.", name=seed_edits.search_again(lab, lot, sheet, wanted.region, wanted.finder)))


def undo(lot: LotCode, sheet: _Sheet, reason: Reason = "", by: By = None) -> None:
    """Take back a sheet's last edit."""
    from station.xray.workflow import seed_edits

    with open_lab(by) as lab:
        say(tr("Undone: {name}.", name=seed_edits.undo(lab, lot, sheet, reason)))


def redo(lot: LotCode, sheet: _Sheet, reason: Reason = "", by: By = None) -> None:
    """Make the edit that was last undone again."""
    from station.xray.workflow import seed_edits

    with open_lab(by) as lab:
        say(tr("Redone: {name}.", name=seed_edits.redo(lab, lot, sheet, reason)))


COMMANDS = (add, remove, restore, split, merge, move, search, undo, redo)
