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
from station.core.text import KnownNames, first_few, number_ranges, printable, reason_for, required, tidy
from station.germination.analysis.percentages import OUTCOMES
from station.germination.analysis.progress import CUT_TEST, STAINS, UNGERMINATED, Box, is_final
from station.germination.files.outcomes import CountEntry, read_outcomes
from station.germination.records.counts import GerminationRecords, ReplicateCount, SeedOutcome
from station.germination.workflow import results, sowing


class _Count:
    """Entries being checked against the test in force. Nothing is stored until all have passed."""

    def __init__(self, lab: Lab, records: Transaction, lot: Lot, reason: str) -> None:
        self._lab = lab
        self._records = records
        self._lot = lot
        self._reason = reason
        self.before = results.state_of(records, lot, sowing.in_force(records, lot))
        self._test = self.before.test
        self._final_day = self.before.test.count_days[-1]
        self._ids = {place.number: place.id for place in self.before.places}
        self._days = {box.name: dict(box.days) for box in self.before.boxes}
        self._outcomes: dict[int, SeedOutcome] = {}
        self._counts: list[ReplicateCount] = []
        self._corrections: list[str] = []

    @property
    def changes(self) -> int:
        return len(self._outcomes) + len(self._counts)

    def of_seed(self, number: int) -> SeedOutcome:
        if not self._test.sheets:
            raise InputError(tr("The test is counted by replicate, not seed by seed. Give the replicates' counts."))
        if number not in self._ids:
            raise InputError(
                tr(
                    "Seed {number} is not in the test. Its seeds are {ids}.",
                    number=number,
                    ids=number_ranges(self._ids),
                )
            )
        seed_id = self._ids[number]
        return self._outcomes.get(seed_id) or self.before.outcomes.get(seed_id) or SeedOutcome(seed_id)

    def set_outcome(self, number: int, day: int, outcome: str | None) -> None:
        if outcome not in (*OUTCOMES, None):
            raise InputError(
                tr(
                    "{outcome!r} is not an outcome. Use one of: {outcomes}.",
                    outcome=tr(outcome or ""),
                    outcomes=", ".join(OUTCOMES),
                )
            )
        sowing.check_day(self._lab, self._test.sown_on, day)
        old = self.of_seed(number)
        settled = is_final(old.outcome, old.day, self._final_day)
        if old.outcome == outcome and (outcome is None or old.day == day or (settled and day > (old.day or 0))):
            return
        if settled and old.day in self.before.finished_days:
            now = tr("{outcome} on day {day}", outcome=tr(outcome or ""), day=day) if outcome else tr("no outcome")
            self._correct(
                tr(
                    "seed {number}: {outcome} on day {day} → {now}",
                    number=number,
                    outcome=tr(old.outcome or ""),
                    day=old.day,
                    now=now,
                )
            )
        viable = old.viable if outcome in UNGERMINATED else None
        self._outcomes[old.seed_id] = SeedOutcome(old.seed_id, day if outcome else None, outcome, viable)

    def set_stain(self, number: int, viable: bool | None) -> None:
        old = self.of_seed(number)
        if old.viable == viable:
            return
        if old.outcome not in UNGERMINATED:
            raise InputError(
                tr(
                    "Seed {number} is {outcome}. Tetrazolium is for hard, fresh and dead seeds.",
                    number=number,
                    outcome=tr(old.outcome or "") or tr("not counted yet"),
                )
            )
        if old.viable is not None and old.day in self.before.finished_days:
            words = {True: tr("viable"), False: tr("not viable"), None: tr("not tested")}
            self._correct(tr("seed {number}: {old} → {new}", number=number, old=words[old.viable], new=words[viable]))
        self._outcomes[old.seed_id] = replace(old, viable=viable)

    def set_counts(self, replicate: str, day: int, counts: Mapping[str, int]) -> None:
        if self._test.sheets:
            raise InputError(tr("The test follows the X-rayed seeds one by one. Give each seed's outcome."))
        if replicate not in self._days:
            raise InputError(
                tr(
                    "The test has no replicate {replicate!r}. Its replicates are {days}.",
                    replicate=replicate,
                    days=", ".join(self._days),
                )
            )
        if min(counts.values(), default=0) < 0:
            raise InputError(tr("Replicate {replicate} has a count below zero. Correct it.", replicate=replicate))
        sowing.check_day(self._lab, self._test.sown_on, day)
        new = {name: counts.get(name, 0) for name in (*OUTCOMES, *STAINS)}
        old = self._days[replicate].get(day)
        cut_test = {name: counts.get(name, (old or {}).get(name, 0)) for name in CUT_TEST}
        if sum(cut_test.values()) > new["dead"]:
            raise InputError(
                tr(
                    "Replicate {replicate} would have fewer dead seeds than empty and infested ones.",
                    replicate=replicate,
                )
            )
        new |= {name: seeds for name, seeds in cut_test.items() if seeds}
        if new == old:
            return
        before = Counter(old)
        after = Counter(new)
        told = [
            f"{tr(name)} {before[name]} → {after[name]}"
            for name in (*OUTCOMES, *STAINS, *CUT_TEST)
            if old and before[name] != after[name] and (before[name] or name in OUTCOMES)
        ]
        if told:
            self._correct(
                tr("replicate {replicate}, day {day}: {told}", replicate=replicate, day=day, told=", ".join(told))
            )
        self._days[replicate][day] = new
        self._counts.append(ReplicateCount(replicate, day, new))

    def store(self, finished_days: Sequence[int] = ()) -> None:
        for name, sown in self._test.replicates.items():
            self._check_totals(Box(name, sown, self._days[name]))
        records = self._records
        reason = tidy(self._reason, tr("reason"))
        GerminationRecords(records).add_outcomes(self._test, self._outcomes.values(), reason)
        GerminationRecords(records).add_counts(self._test, self._counts, reason)
        whole = [row.day for row in self._counts if all(row.day in days for days in self._days.values())]
        for day in {*finished_days, *whole} - set(self.before.finished_days):
            GerminationRecords(records).finish_count(self._test, day)
        if self._corrections:
            records.lots.log(self._lot.id, phrase("Corrected a count"), first_few(self._corrections), reason)
        sowing.update_due(records, self._lot)

    def _correct(self, change: str) -> None:
        reason_for(tr("This changes a finished count ({change}).", change=change), self._reason)
        self._corrections.append(change)

    def _check_totals(self, box: Box) -> None:
        totals = box.totals(self._final_day)
        counted, tested = (sum(totals[name] for name in names) for names in (OUTCOMES, STAINS))
        if counted > box.sown:
            raise InputError(
                tr(
                    "Replicate {name} would have {counted} outcomes for {seeds}. Give only what is new at each count, "
                    "not the running total.",
                    name=box.name,
                    counted=counted,
                    seeds=plural(box.sown, "seed", "seeds"),
                )
            )
        if tested > (ungerminated := sum(totals[name] for name in UNGERMINATED)):
            raise InputError(
                tr(
                    "Replicate {name} would have {tested} tetrazolium results for {ungerminated} hard, fresh and dead "
                    "seeds. Correct the counts.",
                    name=box.name,
                    tested=tested,
                    ungerminated=ungerminated,
                )
            )


@contextmanager
def _counting(lab: Lab, code: str, reason: str) -> Iterator[_Count]:
    with lab.changing(code) as (records, lot):
        count = _Count(lab, records, lot, reason)
        yield count
        count.store()


def record_outcome(lab: Lab, code: str, seeds: Sequence[int], day: int, outcome: str | None, reason: str = "") -> None:
    """None takes the outcome back."""
    with _counting(lab, code, reason) as count:
        for number in seeds:
            count.set_outcome(number, day, outcome)


def record_tetrazolium(lab: Lab, code: str, seeds: Sequence[int], viable: bool | None, reason: str = "") -> None:
    with _counting(lab, code, reason) as count:
        for number in seeds:
            count.set_stain(number, viable)


def record_counts(lab: Lab, code: str, day: int, counts: Mapping[str, Mapping[str, int]], reason: str = "") -> None:
    """By replicate, what is new at this count."""
    with _counting(lab, code, reason) as count:
        for replicate, row in counts.items():
            count.set_counts(replicate, day, row)


def finish(lab: Lab, code: str, day: int) -> None:
    """Marks a count as done, so that it is no longer due and a change to it needs a reason."""
    with lab.changing(code) as (records, lot):
        count = _Count(lab, records, lot, "")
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
        count = _Count(lab, records, lot, options.reason)
        for seed in table.seeds:
            with _naming(seed.row):
                if seed.day is not None:
                    count.set_outcome(seed.seed, seed.day, seed.outcome)
                if seed.viable is not None:
                    count.set_stain(seed.seed, seed.viable)
        for entry in _in_the_tests_terms(table.counts, count.before.test.replicates):
            with _naming(entry.row):
                count.set_counts(entry.replicate, entry.day, entry.counts)
                if entry.sown not in (None, sown := count.before.test.replicates[entry.replicate]):
                    raise InputError(
                        tr(
                            "Replicate {replicate} was sown with {sown} seeds, not {sown2}.",
                            replicate=entry.replicate,
                            sown=sown,
                            sown2=entry.sown,
                        )
                    )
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


def _sowing_date(records: Transaction, lot: Lot, options: ImportOptions) -> date | None:
    """The date from which a table's dates are counted."""
    tests = GerminationRecords(records).tests(lot.id)
    return tests[-1].sown_on if tests else options.sown_on


def _in_the_tests_terms(entries: Sequence[CountEntry], sown: Mapping[str, int]) -> Iterator[CountEntry]:
    """With each replicate spelled as it was sown, and its empty and infested seeds among the dead.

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
    """Never taken from the sum of the counts, which would turn seeds not yet counted into germinated ones."""
    stated = {entry.replicate: entry.sown for entry in entries if entry.sown is not None}
    sizes = {}
    for entry in entries:
        with _naming(entry.row):
            size = stated.get(required(entry.replicate, tr("replicate's name"), 40), default)
            if size is None:
                raise InputError(
                    tr("The number of seeds sown is missing. Add a column named seeds, or sow the lot first.")
                )
            sizes[entry.replicate] = size
    return sizes


@contextmanager
def _naming(row: Row) -> Iterator[None]:
    try:
        yield
    except ReasonNeededError as error:
        raise ReasonNeededError(
            tr("{path}, row {number}: {error}", path=row.path, number=row.number, error=error)
        ) from None
    except InputError as error:
        raise row.error(str(error)) from None
