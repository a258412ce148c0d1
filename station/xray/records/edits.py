"""The edits of each sheet, with what is needed to undo them."""

from dataclasses import dataclass
from enum import StrEnum

from pydantic import TypeAdapter
from sqlalchemy import select

from station.core.records.lots import Lot
from station.core.records.repository import Repository
from station.xray.records import schema
from station.xray.records.sheets import MeasuredSeed, Sheet, SheetSearch


class EditKind(StrEnum):
    """Whether a row is an edit, or takes one back or repeats it."""

    EDIT = "edit"
    UNDO = "undo"
    REDO = "redo"


@dataclass(frozen=True)
class SeedChange:
    """One seed before and after an edit. None where it was not on the sheet."""

    seed_id: int
    before: MeasuredSeed | None
    after: MeasuredSeed | None


@dataclass(frozen=True)
class SheetChange:
    """All that one edit changed."""

    action: str
    """As the lot's history calls it."""
    seeds: list[SeedChange]
    searches: tuple[SheetSearch, SheetSearch] | None
    """Before and after, where the sheet was searched anew."""

    def reversed(self) -> "SheetChange":
        seeds = [SeedChange(each.seed_id, before=each.after, after=each.before) for each in self.seeds]
        return SheetChange(self.action, seeds, self.searches and (self.searches[1], self.searches[0]))


@dataclass(frozen=True)
class EditStacks:
    """The ids of a sheet's edits that can be undone, and of those that can be redone. The next is the last."""

    done: list[int]
    undone: list[int]
    is_lots_last_change: bool
    """Whether nothing else has been recorded of the lot since the sheet's last edit."""


_CHANGE = TypeAdapter(SheetChange)


class EditRecords(Repository):
    """The edits. An undo or a redo is a further row, so the stacks are found by going through them."""

    def add(self, lot: Lot, sheet: Sheet, kind: EditKind, change: SheetChange) -> None:
        self._add(
            schema.sheet_edits,
            sheet_id=sheet.id,
            kind=kind.value,
            numbers_fixed=sheet.numbers_fixed,
            lot_revision=lot.revision + 1,
            change=_CHANGE.dump_python(change, mode="json"),
        )

    def stacks(self, lot: Lot, sheet: Sheet) -> EditStacks:
        """Edits from before the sheet's numbers were fixed are in neither."""
        edits = schema.sheet_edits
        query = select(*edits.c["id", "kind", "lot_revision"]).order_by(edits.c.id)
        query = query.where(edits.c.sheet_id == sheet.id, edits.c.numbers_fixed == sheet.numbers_fixed)
        rows = self._connection.execute(query).all()
        done: list[int] = []
        undone: list[int] = []
        for row in rows:
            if row.kind == EditKind.UNDO:
                undone.append(done.pop())
            elif row.kind == EditKind.REDO:
                done.append(undone.pop())
            else:
                done.append(row.id)
                undone.clear()
        return EditStacks(done, undone, is_lots_last_change=bool(rows) and rows[-1].lot_revision == lot.revision)

    def change(self, edit_id: int) -> SheetChange:
        edits = schema.sheet_edits
        return _CHANGE.validate_python(self._connection.scalar(select(edits.c.change).where(edits.c.id == edit_id)))
