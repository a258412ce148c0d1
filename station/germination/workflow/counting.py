"""Recording germination counts, seed by seed or by replicate, typed or from a table."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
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
from station.core.text import KnownNames, printable, required
from station.germination.analysis.percentages import OUTCOMES
from station.germination.analysis.progress import CUT_TEST, is_final
from station.germination.files.outcomes import CountEntry, SeedEntry, read_outcomes
from station.germination.records.counts import GerminationRecords
from station.germination.workflow import sowing
from station.germination.workflow.pending_count import PendingCount


@contextmanager
def _counting(lab: Lab, code: str, reason: str) -> Iterator[PendingCount]:
    with lab.changing(code) as (records, lot):
        count = PendingCount(lab, records, lot, reason)
        yield count
        count.store()


def record_outcome(lab: Lab, code: str, seeds: Sequence[int], day: int, outcome: str | None, reason: str = "") -> None:
    """Record one outcome for some seeds, by their numbers. None takes the outcome back."""
    with _counting(lab, code, reason) as count:
        for number in seeds:
            count.set_outcome(number, day, outcome)


def record_tetrazolium(lab: Lab, code: str, seeds: Sequence[int], viable: bool | None, reason: str = "") -> None:
    with _counting(lab, code, reason) as count:
        for number in seeds:
            count.set_stain(number, viable)


def record_counts(lab: Lab, code: str, day: int, counts: Mapping[str, Mapping[str, int]], reason: str = "") -> None:
    """Record, by replicate, what is new at this count."""
    with _counting(lab, code, reason) as count:
        for replicate, row in counts.items():
            count.set_counts(replicate, day, row)


def finish(lab: Lab, code: str, day: int) -> None:
    """Marks a count as done, so that it is no longer due and a change to it needs a reason."""
    with lab.changing(code) as (records, lot):
        count = PendingCount(lab, records, lot, "")
        test = count.before.test
        waiting = count.before.summary.waiting
        sowing.check_day(lab, test.sown_on, day)
        if day >= test.count_days[-1] and waiting:
            raise InputError(
                tr(
                    "This is the final count, and {seeds} still lack an outcome. Enter them first.",
                    seeds=plural(waiting, "seed", "seeds"),
                )
            )
        count.store([day])
        records.lots.log(lot.id, phrase("Finished a count"), tr("day {day}", day=day))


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
        tests = GerminationRecords(records).tests(lot.id)
        if not tests:
            sowing.start(lab, records, lot, options.sown_on, _sizes(table.counts, options.replicate_seeds))
        elif options.sown_on not in (None, tests[-1].sown_on):
            raise InputError(
                tr("The lot {code!r} has a test already. Change its sowing date apart from the import.", code=lot.code)
            )
        count = PendingCount(lab, records, lot, options.reason)
        _enter_seeds(count, table.seeds)
        _enter_counts(count, table.counts)
        try:
            count.store([seed.day for seed in table.seeds if seed.day])
        except InputError as error:
            raise TableError(tr("{path}: {error} Nothing was imported.", path=path, error=error)) from None
        if count.changes:
            records.lots.log(
                lot.id,
                phrase("Imported outcomes"),
                tr("{rows} from {name}", rows=plural(count.changes, "row", "rows"), name=printable(path.name)),
            )
        return count.changes


def _enter_seeds(count: PendingCount, entries: Sequence[SeedEntry]) -> None:
    for entry in entries:
        with _naming_row(entry.row):
            if entry.day is not None:
                count.set_outcome(entry.seed, entry.day, entry.outcome)
            if entry.viable is not None:
                count.set_stain(entry.seed, entry.viable)


def _enter_counts(count: PendingCount, entries: Sequence[CountEntry]) -> None:
    replicates = count.before.test.replicates
    for entry in _in_the_tests_terms(entries, replicates):
        with _naming_row(entry.row):
            count.set_counts(entry.replicate, entry.day, entry.counts)
            sown = replicates[entry.replicate]
            if entry.sown not in (None, sown):
                raise InputError(
                    tr(
                        "Replicate {replicate} was sown with {sown} seeds, not {sown2}.",
                        replicate=entry.replicate,
                        sown=sown,
                        sown2=entry.sown,
                    )
                )


def _sowing_date(records: Transaction, lot: Lot, options: ImportOptions) -> date | None:
    """The date from which a table's dates are counted."""
    tests = GerminationRecords(records).tests(lot.id)
    return tests[-1].sown_on if tests else options.sown_on


def _in_the_tests_terms(entries: Sequence[CountEntry], sown: Mapping[str, int]) -> Iterator[CountEntry]:
    """The entries with each replicate spelled as it was sown, and its empty and infested seeds among the dead.

    They are there already if the replicate's other counts come to all its seeds.
    """
    names = KnownNames(sown)
    counted: Counter[str] = Counter()
    last_day = max((entry.day for entry in entries), default=0)
    for entry in entries:
        counted[entry.replicate] += sum(entry.counts[name] for name in OUTCOMES if is_final(name, entry.day, last_day))
    for entry in entries:
        replicate = names.spell(entry.replicate)
        cut_open = sum(entry.counts[name] for name in CUT_TEST)
        are_among_dead = counted[entry.replicate] == sown.get(replicate) and cut_open <= entry.counts["dead"]
        dead = entry.counts["dead"] + (0 if are_among_dead else cut_open)
        yield replace(entry, replicate=replicate, counts=entry.counts | {"dead": dead})


def _sizes(entries: Sequence[CountEntry], default: int | None) -> dict[str, int]:
    """The seeds sown in each replicate, as the table or the user states them.

    They are never taken from the sum of the counts, which would turn seeds not yet counted into germinated ones.
    """
    stated = {entry.replicate: entry.sown for entry in entries if entry.sown is not None}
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
