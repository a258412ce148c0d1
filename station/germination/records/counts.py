"""Germination tests and their counts. A lot's last test is the one in force."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from datetime import date
from typing import Any

from sqlalchemy import Executable, func, select

from station.core.language import phrase, tr
from station.core.records.lots import Event
from station.core.records.repository import Repository
from station.germination.records import schema


@dataclass(frozen=True)
class Conditions:
    """How a test's seeds were kept, in the analyst's own words. None is not recorded."""

    substrate: str | None = None
    temperature: str | None = None
    """In °C, such as 25, or 20-30 where it alternates."""
    light: str | None = None
    pretreatment: str | None = None


@dataclass(frozen=True)
class GerminationTest:
    """One sowing of a lot: which seeds, when, and on which days they are counted."""

    id: int
    sown_on: date | None
    count_days: list[int]
    sheets: list[int]
    """The numbers of the X-rayed sheets whose seeds are followed one by one."""
    replicates: dict[str, int]
    """Or else, the seeds sown in each plain replicate."""
    next_count_on: date | None
    """Kept up to date by every change, so that the due counts of all lots can be found by index."""
    reason: str
    """Why the test was repeated."""
    conditions: Conditions
    withdrawn: bool
    """Its sowing was undone, so it is none of the lot's tests."""


@dataclass(frozen=True)
class SeedOutcome:
    """What became of one seed, and on which day after sowing that was seen."""

    seed_id: int
    """The extra seeds of a test, which were never X-rayed, have -1, -2 and so on."""
    day: int | None = None
    outcome: str | None = None
    viable: bool | None = None
    """By tetrazolium."""
    cut_test: str | None = None
    """Whether a dead seed proved empty or infested."""
    extra_in_sheet: int | None = None
    """The sheet in whose box an extra seed lies. None once that seed is taken back."""


@dataclass(frozen=True)
class ReplicateCount:
    """What was new in one plain replicate at one count."""

    replicate: str
    day: int
    counts: Mapping[str, int]
    """Empty where the count was taken back."""


@dataclass(frozen=True)
class FinishMark:
    """That a count is done: in one box, or else in the whole test."""

    day: int
    box: str | None = None
    withdrawn: bool = False


class GerminationRecords(Repository):
    """The tests and their counts. A correction is a new row, which takes the place of the earlier one."""

    def add_test(
        self,
        lot_id: int,
        *,
        sown_on: date | None,
        count_days: list[int],
        sheets: list[int],
        replicates: dict[str, int],
        reason: str,
        conditions: Conditions,
    ) -> None:
        self._add(
            schema.germination_tests,
            lot_id=lot_id,
            sown_on=sown_on,
            count_days=count_days,
            sheets=sheets,
            replicates=replicates,
            reason=reason,
            conditions=asdict(conditions),
        )

    def change_test(self, test: GerminationTest, **values: Any) -> None:
        self._change(schema.germination_tests, test.id, **values)

    def tests(self, lot_id: int) -> list[GerminationTest]:
        tests = schema.germination_tests
        return self._tests(select(tests).where(tests.c.lot_id == lot_id, ~tests.c.withdrawn).order_by(tests.c.id))

    def test(self, test_id: int) -> GerminationTest:
        """One test, even if it is withdrawn."""
        tests = schema.germination_tests
        return self._tests(select(tests).where(tests.c.id == test_id))[0]

    def newest_tests(self, limit: int) -> list[GerminationTest]:
        """Those of all lots, the newest first."""
        tests = schema.germination_tests
        return self._tests(select(tests).where(~tests.c.withdrawn).order_by(tests.c.id.desc()).limit(limit))

    def _tests(self, query: Executable) -> list[GerminationTest]:
        tests = []
        for row in self._connection.execute(query).mappings():
            values = {field.name: row[field.name] for field in fields(GerminationTest)}
            values["conditions"] = Conditions(**(row["conditions"] or {}))
            tests.append(GerminationTest(**values))
        return tests

    def lots_due(self, day: date) -> list[int]:
        """The ids of the lots with a count due by that day."""
        tests = schema.germination_tests
        return list(self._connection.scalars(select(tests.c.lot_id).where(tests.c.next_count_on <= day)))

    def was_counted(self, lot_id: int, seed_id: int) -> bool:
        """Whether the seed ever had an outcome."""
        outcomes = schema.outcomes
        tests = schema.germination_tests
        query = select(outcomes.c.id).join(tests).where(tests.c.lot_id == lot_id, outcomes.c.seed_id == seed_id)
        return self._connection.scalar(query.limit(1)) is not None

    def add_outcomes(self, test: GerminationTest, outcomes: Iterable[SeedOutcome], reason: str) -> None:
        of_xrayed = []
        of_extra = []
        for seed in outcomes:
            row = asdict(seed) | {"test_id": test.id, "reason": reason}
            sheet = row.pop("extra_in_sheet")
            if seed.seed_id > 0:
                of_xrayed.append(row)
            else:
                del row["seed_id"]
                of_extra.append(row | {"number": -seed.seed_id, "sheet": sheet})
        self._add_all(schema.outcomes, of_xrayed)
        self._add_all(schema.extra_seeds, of_extra)

    def outcomes(self, test: GerminationTest) -> dict[int, SeedOutcome]:
        """The outcomes in force, by seed id, with those of the extra seeds."""
        if not test.sheets:
            return {}
        xrayed = schema.outcomes.c
        extra = schema.extra_seeds.c
        of_xrayed = select(xrayed.seed_id, xrayed.day, xrayed.outcome, xrayed.viable, xrayed.cut_test)
        of_extra = select(-extra.number, extra.day, extra.outcome, extra.viable, extra.cut_test, extra.sheet)
        outcomes = {}
        for query, columns in ((of_xrayed, xrayed), (of_extra, extra)):
            for row in self._connection.execute(query.where(columns.test_id == test.id).order_by(columns.id)):
                outcomes[row[0]] = SeedOutcome(*row)
        return outcomes

    def add_counts(self, test: GerminationTest, counts: Iterable[ReplicateCount], reason: str) -> None:
        self._add_all(schema.replicate_counts, (asdict(row) | {"test_id": test.id, "reason": reason} for row in counts))

    def counts(self, test: GerminationTest) -> dict[tuple[str, int], Mapping[str, int]]:
        """The counts in force, by replicate and day."""
        table = schema.replicate_counts
        rows = self._load(ReplicateCount, select(table).where(table.c.test_id == test.id).order_by(table.c.id))
        latest = {(row.replicate, row.day): row.counts for row in rows}
        return {key: counts for key, counts in latest.items() if counts}

    def add_sizes(self, test: GerminationTest, sizes: Mapping[str, int], reason: str) -> None:
        rows = [{"replicate": name, "seeds": seeds} for name, seeds in sizes.items()]
        self._add_all(schema.replicate_sizes, (row | {"test_id": test.id, "reason": reason} for row in rows))

    def sizes(self, test: GerminationTest) -> dict[str, int]:
        """The seeds that each replicate really holds: those sown, unless some were found lost or extra."""
        table = schema.replicate_sizes
        query = select(table.c.replicate, table.c.seeds).where(table.c.test_id == test.id).order_by(table.c.id)
        return test.replicates | {row.replicate: row.seeds for row in self._connection.execute(query)}

    def entries(self, test: GerminationTest) -> list[Event]:
        """Who entered each count, and when they last added to it."""
        table = schema.outcomes if test.sheets else schema.replicate_counts
        query = select(func.max(table.c.recorded_at), table.c.recorded_by, table.c.day)
        query = query.where(table.c.test_id == test.id, table.c.day.is_not(None))
        rows = self._connection.execute(query.group_by(table.c.recorded_by, table.c.day))
        return [Event(at, by, phrase("Entered a count"), tr("day {day}", day=day)) for at, by, day in rows]

    def add_marks(self, test: GerminationTest, marks: Iterable[FinishMark]) -> None:
        self._add_all(schema.finished_counts, (asdict(mark) | {"test_id": test.id} for mark in marks))

    def marks(self, test: GerminationTest) -> list[FinishMark]:
        """The marks in force."""
        table = schema.finished_counts
        rows = self._load(FinishMark, select(table).where(table.c.test_id == test.id).order_by(table.c.id))
        latest = {(mark.day, mark.box): mark for mark in rows}
        return [mark for mark in latest.values() if not mark.withdrawn]
