"""Undo and redo of anything done at the germination bench. Both add rows, and delete none."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import datetime

from station.core.errors import InputError
from station.core.lab import Lab
from station.core.language import phrase, tr
from station.core.records.database import Transaction
from station.core.records.lots import Lot
from station.core.text import reason_for, tidy
from station.germination.records.counts import GerminationRecords, GerminationTest, ReplicateCount, SeedOutcome
from station.germination.records.edits import Edit, EditKind, EditRecords, Entries, Setup
from station.germination.workflow import schedule


@dataclass(frozen=True)
class Reversal:
    """What an undo or a redo changed, so that the window can go there."""

    description: str
    day: int | None
    seed_ids: list[int]
    box: str | None


@contextmanager
def undoable(records: Transaction, lot: Lot, description: str) -> Iterator[None]:
    """Make whatever the block changes in the lot's last test, or the test that it starts, one step to undo."""
    germination = GerminationRecords(records)
    earlier = germination.tests(lot.id)
    before = _entries(germination, earlier[-1]) if earlier else Entries()
    events_before = len(records.lots.events(lot))
    yield
    tests = germination.tests(lot.id)
    test = tests[-1]
    if len(tests) > len(earlier):
        before = Entries(setup=_setup(replace(test, withdrawn=True)), sizes=test.replicates)
    replaced = _replaced(before, _entries(germination, test))
    if replaced != Entries():
        is_in_history = len(records.lots.events(lot)) > events_before
        EditRecords(records).add(lot, test.id, EditKind.CHANGE, description, replaced, is_in_history=is_in_history)


def undo(lab: Lab, code: str, reason: str = "") -> Reversal:
    """Take back the lot's last change that still stands."""
    return _reverse(lab, code, EditKind.UNDO, reason)


def redo(lab: Lab, code: str, reason: str = "") -> Reversal:
    """Make the change that was last undone again, unless another was made since."""
    return _reverse(lab, code, EditKind.REDO, reason)


def _reverse(lab: Lab, code: str, kind: EditKind, reason: str) -> Reversal:
    reason = tidy(reason, tr("reason"))
    with lab.changing(code) as (records, lot):
        edit = EditRecords(records).to_reverse(lot, kind)
        if edit is None and kind is EditKind.UNDO:
            raise InputError(tr("There is nothing to undo in the germination test of {code}.", code=lot.code))
        if edit is None:
            raise InputError(tr("There is nothing to redo in the germination test of {code}.", code=lot.code))
        germination = GerminationRecords(records)
        test = germination.test(edit.test_id)
        _check_allowed(lab, lot, test, edit, reason)

        before = _entries(germination, test)
        _record(germination, test, edit.replaced, reason or kind.value)
        schedule.update_due(records, lot)
        replaced = _replaced(before, _entries(germination, germination.test(test.id)))

        is_in_history = edit.is_in_history or bool(reason)
        EditRecords(records).add(lot, test.id, kind, edit.description, replaced, is_in_history=is_in_history)
        if is_in_history:
            action = phrase("Undid a change") if kind is EditKind.UNDO else phrase("Redid a change")
            records.lots.log(lot.id, action, edit.description, reason)
        return _reversal(edit, replaced)


def _check_allowed(lab: Lab, lot: Lot, test: GerminationTest, edit: Edit, reason: str) -> None:
    """One's own slip of today goes without a reason. Anything else is a correction."""
    setup = edit.replaced.setup
    is_reported = lot.reported_revision is not None and edit.lot_revision < lot.reported_revision
    if setup and setup.withdrawn != test.withdrawn and is_reported:
        raise InputError(tr("A report was issued since, so the sowing cannot be changed. Start a retest instead."))
    if setup and not setup.withdrawn and (test.withdrawn or setup.sown_on != test.sown_on):
        schedule.check_sowing_date(lab, lot, setup.sown_on)
    if is_reported:
        reason_for(tr("A report was issued after this change ({change}).", change=edit.description), reason)
    made_on = datetime.fromisoformat(edit.recorded_at).date()
    if (edit.recorded_by, made_on) != (lab.operator, lab.today()):
        told = tr(
            "This reverses what {name} did on {date} ({change}).",
            name=edit.recorded_by,
            date=made_on,
            change=edit.description,
        )
        reason_for(told, reason)


def _setup(test: GerminationTest) -> Setup:
    return Setup(test.sown_on, test.count_days, test.conditions, test.withdrawn)


def _entries(germination: GerminationRecords, test: GerminationTest) -> Entries:
    """All that is in force of a test."""
    counts = [ReplicateCount(replicate, day, row) for (replicate, day), row in germination.counts(test).items()]
    return Entries(
        setup=_setup(test),
        outcomes=list(germination.outcomes(test).values()),
        counts=counts,
        sizes=germination.sizes(test),
        marks=germination.marks(test),
    )


def _replaced(before: Entries, after: Entries) -> Entries:
    """The entries which, recorded on top of ``after``, give ``before`` again."""
    old_outcomes = {seed.seed_id: seed for seed in before.outcomes}
    outcomes = []
    for seed in after.outcomes:
        old = old_outcomes.get(seed.seed_id) or SeedOutcome(seed.seed_id)
        if old != seed:
            outcomes.append(old)

    had_counts = {(row.replicate, row.day) for row in before.counts}
    counts = [row for row in before.counts if row not in after.counts]
    counts += [replace(row, counts={}) for row in after.counts if (row.replicate, row.day) not in had_counts]

    marks = [mark for mark in before.marks if mark not in after.marks]
    marks += [replace(mark, withdrawn=True) for mark in after.marks if mark not in before.marks]
    return Entries(
        setup=before.setup if before.setup != after.setup else None,
        outcomes=outcomes,
        counts=counts,
        sizes={name: seeds for name, seeds in before.sizes.items() if seeds != after.sizes[name]},
        marks=marks,
    )


def _record(germination: GerminationRecords, test: GerminationTest, entries: Entries, reason: str) -> None:
    if entries.setup:
        germination.change_test(test, next_count_on=None, **asdict(entries.setup))
    germination.add_outcomes(test, entries.outcomes, reason)
    germination.add_counts(test, entries.counts, reason)
    germination.add_sizes(test, entries.sizes, reason)
    germination.add_marks(test, entries.marks)


def _reversal(edit: Edit, replaced: Entries) -> Reversal:
    """``replaced`` is what the reversal itself replaced. Between them, the two know the day of each seed."""
    restored = edit.replaced
    days = [seed.day for seed in (*replaced.outcomes, *restored.outcomes) if seed.day]
    days += [row.day for row in restored.counts]
    days += [mark.day for mark in restored.marks]
    boxes = [row.replicate for row in restored.counts]
    boxes += list(restored.sizes)
    boxes += [mark.box for mark in restored.marks if mark.box]
    return Reversal(
        description=edit.description,
        day=max(days, default=None),
        seed_ids=[seed.seed_id for seed in restored.outcomes],
        box=next(iter(boxes), None),
    )
