"""The changes made at the germination bench, each with what it replaced, so that it can be undone."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from pydantic import BaseModel
from sqlalchemy import select

from station.core.records.lots import Lot
from station.core.records.repository import Repository
from station.germination.records import schema
from station.germination.records.counts import Conditions, FinishMark, ReplicateCount, SeedOutcome


class EditKind(StrEnum):
    """Whether an edit is a new change, or reverses an earlier one."""

    CHANGE = "change"
    UNDO = "undo"
    REDO = "redo"


@dataclass(frozen=True)
class Setup:
    """What can be corrected of a test itself."""

    sown_on: date | None
    count_days: list[int]
    conditions: Conditions
    withdrawn: bool


class Entries(BaseModel):
    """Some or all of what is recorded of one test."""

    setup: Setup | None = None
    outcomes: list[SeedOutcome] = []
    counts: list[ReplicateCount] = []
    sizes: dict[str, int] = {}
    marks: list[FinishMark] = []


@dataclass(frozen=True, kw_only=True)
class Edit:
    """One stored change to a test."""

    test_id: int
    description: str
    replaced: Entries
    """Recording these again reverses it."""
    lot_revision: int
    """Just before it."""
    is_in_history: bool
    """Whether the lot's history tells of it, and so must tell of its reversal."""
    recorded_at: str
    recorded_by: str


class EditRecords(Repository):
    """Each lot's edits. An undo or a redo is one more edit, so none is ever deleted."""

    def add(
        self, lot: Lot, test_id: int, kind: EditKind, description: str, replaced: Entries, *, is_in_history: bool
    ) -> None:
        self._add(
            schema.germination_edits,
            lot_id=lot.id,
            test_id=test_id,
            kind=kind.value,
            description=description,
            replaced=replaced.model_dump(mode="json"),
            lot_revision=lot.revision,
            is_in_history=is_in_history,
        )

    def to_reverse(self, lot: Lot, by: EditKind) -> Edit | None:
        """The edit that an undo, or a redo, would now reverse."""
        table = schema.germination_edits
        done: list[int] = []
        undone: list[int] = []
        query = select(table.c.id, table.c.kind).where(table.c.lot_id == lot.id).order_by(table.c.id)
        for edit_id, kind in self._connection.execute(query):
            if kind == EditKind.UNDO:
                done.pop()
                undone.append(edit_id)
            elif kind == EditKind.REDO:
                undone.pop()
                done.append(edit_id)
            else:
                undone.clear()
                done.append(edit_id)
        candidates = done if by is EditKind.UNDO else undone
        return self._edit(candidates[-1]) if candidates else None

    def _edit(self, edit_id: int) -> Edit:
        table = schema.germination_edits
        row = self._connection.execute(select(table).where(table.c.id == edit_id)).one()
        return Edit(
            test_id=row.test_id,
            description=row.description,
            replaced=Entries.model_validate(row.replaced),
            lot_revision=row.lot_revision,
            is_in_history=row.is_in_history,
            recorded_at=row.recorded_at,
            recorded_by=row.recorded_by,
        )
