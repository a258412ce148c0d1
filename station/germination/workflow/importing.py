"""Importing a table of germination outcomes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from station.core.errors import InputError, ReasonNeededError, TableError
from station.core.lab import Lab
from station.core.language import phrase, plural, tr
from station.core.reading import reader_for
from station.core.records.database import Transaction
from station.core.records.lots import Lot
from station.core.tables.account import Reader
from station.core.tables.cells import Row
from station.core.text import KnownNames, printable, reason_for, required
from station.germination.analysis.percentages import OUTCOMES
from station.germination.analysis.progress import is_final, with_cut_test_as_dead
from station.germination.files.outcomes import CountEntry, Outcomes, SeedEntry, read_outcomes
from station.germination.files.seed_names import seed_name
from station.germination.records.counts import FinishMark, GerminationRecords
from station.germination.results import GerminationState
from station.germination.workflow import sowing, undoing
from station.germination.workflow.pending_count import PendingCount


@dataclass(frozen=True)
class ImportOptions:
    """What the user says of a table of outcomes, where the table itself does not."""

    day: int | None = None
    """For rows that give none."""
    sown_on: date | None = None
    replicate_seeds: int | None = None
    """With ``sown_on``, for a lot that has no test yet."""
    reason: str = ""


def import_table(lab: Lab, code: str, path: Path, options: ImportOptions, reader: Reader | None = None) -> int:
    """All rows or none. Starts the test if the lot has none. Returns how many entries were new or changed."""
    with lab.viewing(code) as (records, lot):
        sown_on = _sowing_date(records, lot, options)
    table = read_outcomes(path, reader or reader_for(lab.folder), lot.code, options.day, sown_on)
    with lab.changing(code) as (records, lot):
        if _sowing_date(records, lot, options) != sown_on:
            raise InputError(tr("The lot {code!r} changed meanwhile. Import the table again.", code=lot.code))
        with undoing.undoable(records, lot, tr("the import of {name}", name=printable(path.name))):
            return _store(lab, records, lot, table, path, options)


def _store(lab: Lab, records: Transaction, lot: Lot, table: Outcomes, path: Path, options: ImportOptions) -> int:
    tests = GerminationRecords(records).tests(lot.id)
    if not tests:
        sowing.start(lab, records, lot, options.sown_on, _sizes(table.counts, options.replicate_seeds))
    elif options.sown_on not in (None, tests[-1].sown_on):
        raise InputError(
            tr("The lot {code!r} has a test already. Change its sowing date apart from the import.", code=lot.code)
        )
    count = PendingCount(lab, records, lot, options.reason)
    _enter_seeds(count, table.seeds, options.reason)
    _enter_counts(count, table.counts)
    try:
        count.store(_finished_by(table.seeds, count.before))
    except InputError as error:
        raise TableError(tr("{path}: {error} Nothing was imported.", path=path, error=error)) from None
    if count.changes:
        records.lots.log(
            lot.id,
            phrase("Imported outcomes"),
            tr("{rows} from {name}", rows=plural(count.changes, "row", "rows"), name=printable(path.name)),
        )
    return count.changes


def _finished_by(entries: Sequence[SeedEntry], before: GerminationState) -> list[FinishMark]:
    """The table's counts are done in the boxes that it lists. Any other box stays due."""
    numbers = {entry.seed for entry in entries}
    listed = {str(seed.sheet_number) for seed in before.places if seed.number in numbers}
    marks = []
    for day in sorted({entry.day for entry in entries if entry.day}):
        if all(box.key in listed or box.is_done for box in before.progress(day)):
            marks.append(FinishMark(day))
        else:
            marks += [FinishMark(day, key) for key in sorted(listed)]
    return marks


def _enter_seeds(count: PendingCount, entries: Sequence[SeedEntry], reason: str) -> None:
    for entry in entries:
        with _naming_row(entry.row):
            if entry.seed < 0 and not count.has_seed(entry.seed):
                count.add_extra_seed(_box_of(entry, count.before), entry.seed)
            if entry.day is not None:
                if count.would_overwrite(entry.seed, entry.day, entry.outcome):
                    reason_for(tr("Seed {number} has another result already.", number=seed_name(entry.seed)), reason)
                count.set_outcome(entry.seed, entry.day, entry.outcome)
            if entry.viable is not None:
                count.set_stain(entry.seed, entry.viable)


def _box_of(extra_seed: SeedEntry, state: GerminationState) -> str:
    if extra_seed.sheet is not None:
        return str(extra_seed.sheet)
    if len(state.test.sheets) == 1:
        return str(state.test.sheets[0])
    raise InputError(tr("An extra seed needs its box. Give the sheet's number in a column named sheet."))


def _enter_counts(count: PendingCount, entries: Sequence[CountEntry]) -> None:
    sown = count.before.test.replicates
    names = KnownNames(sown)
    entries = [replace(entry, replicate=names.spell(entry.replicate)) for entry in entries]
    for replicate in dict.fromkeys(entry.replicate for entry in entries):
        rows = sorted((entry for entry in entries if entry.replicate == replicate), key=lambda entry: entry.day)
        with _naming_row(rows[-1].row):
            held = count.size_of(replicate)
            stated = _true_size(rows, sown[replicate])
            count.set_size(replicate, held if stated is None else stated)
        counted = sum(row.counts[name] for row in rows for name in OUTCOMES if is_final(name, row.day, rows[-1].day))
        for row in rows:
            with _naming_row(row.row):
                counts = with_cut_test_as_dead(row.counts, all_counted=counted == count.size_of(replicate))
                count.set_counts(replicate, row.day, counts)


def _true_size(rows: Sequence[CountEntry], sown: int) -> int | None:
    """The seeds that a replicate's rows say it holds. None if they only repeat the number sown.

    Seeds in the columns ``lost`` and ``extra`` are not taken off, or added, again where ``seeds`` allows for them.
    """
    stated = [row.sown for row in rows if row.sown is not None]
    if stated and stated[-1] != sown:
        return stated[-1]
    if any(row.lost or row.extra for row in rows):
        return sown + sum(row.extra - row.lost for row in rows)
    return None


def _sowing_date(records: Transaction, lot: Lot, options: ImportOptions) -> date | None:
    """The date from which a table's dates are counted."""
    tests = GerminationRecords(records).tests(lot.id)
    return tests[-1].sown_on if tests else options.sown_on


def _sizes(entries: Sequence[CountEntry], default: int | None) -> dict[str, int]:
    """The seeds sown in each replicate, as the table or the user states them.

    They are never taken from the sum of the counts, which would turn seeds not yet counted into germinated ones.
    """
    earliest_last = sorted(entries, key=lambda entry: -entry.day)
    stated = {entry.replicate: _as_sown(entry, entries) for entry in earliest_last if entry.sown is not None}
    sizes = {}
    for entry in entries:
        with _naming_row(entry.row):
            size = stated.get(required(entry.replicate, tr("replicate's name"), 40), default)
            if size is None:
                raise InputError(
                    tr("The number of seeds sown is missing. Add a column named seeds, or sow the lot first.")
                )
            sizes[entry.replicate] = size
    return sizes


def _as_sown(first: CountEntry, entries: Sequence[CountEntry]) -> int:
    """The seeds that a replicate was sown with. Its first row may state those left after some were lost."""
    assert first.sown is not None
    rows = [entry for entry in entries if entry.replicate == first.replicate]
    last_day = max(row.day for row in rows)
    counted = sum(row.counts[name] for row in rows for name in OUTCOMES if is_final(name, row.day, last_day))
    if counted == first.sown:
        return first.sown + sum(row.lost - row.extra for row in rows)
    return first.sown


@contextmanager
def _naming_row(row: Row) -> Iterator[None]:
    """Name the table's row in any error about it."""
    try:
        yield
    except ReasonNeededError as error:
        raise ReasonNeededError(
            tr("{path}, row {number}: {error}", path=row.path, number=row.number, error=error)
        ) from None
    except InputError as error:
        raise row.error(str(error)) from None
