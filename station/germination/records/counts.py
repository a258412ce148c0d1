"""Germination tests and their counts. A lot's last test is the one in force."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from datetime import date
from typing import Any

from sqlalchemy import func, select

from station.core.language import phrase, tr
from station.core.records.lots import Event
from station.core.records.repository import Repository
from station.germination.records import schema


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


@dataclass(frozen=True)
class SeedOutcome:
    """What became of one X-rayed seed, and on which day after sowing that was seen."""

    seed_id: int
    day: int | None = None
    outcome: str | None = None
    viable: bool | None = None
    """By tetrazolium."""


@dataclass(frozen=True)
class ReplicateCount:
    """What was new in one plain replicate at one count."""

    replicate: str
    day: int
    counts: Mapping[str, int]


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
    ) -> None:
        self._add(
            schema.germination_tests,
            lot_id=lot_id,
            sown_on=sown_on,
            count_days=count_days,
            sheets=sheets,
            replicates=replicates,
            reason=reason,
        )

    def change_test(self, test: GerminationTest, **values: Any) -> None:
        self._change(schema.germination_tests, test.id, **values)

    def tests(self, lot_id: int) -> list[GerminationTest]:
        tests = schema.germination_tests
        return self._load(GerminationTest, select(tests).where(tests.c.lot_id == lot_id).order_by(tests.c.id))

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
        self._add_all(schema.outcomes, (asdict(row) | {"test_id": test.id, "reason": reason} for row in outcomes))

    def outcomes(self, test: GerminationTest) -> dict[int, SeedOutcome]:
        """The outcomes in force, by seed id."""
        table = schema.outcomes
        rows = self._load(SeedOutcome, select(table).where(table.c.test_id == test.id).order_by(table.c.id))
        return {row.seed_id: row for row in rows}

    def add_counts(self, test: GerminationTest, counts: Iterable[ReplicateCount], reason: str) -> None:
        self._add_all(schema.replicate_counts, (asdict(row) | {"test_id": test.id, "reason": reason} for row in counts))

    def counts(self, test: GerminationTest) -> dict[tuple[str, int], Mapping[str, int]]:
        """The counts in force, by replicate and day."""
        table = schema.replicate_counts
        rows = self._load(ReplicateCount, select(table).where(table.c.test_id == test.id).order_by(table.c.id))
        return {(row.replicate, row.day): row.counts for row in rows}

    def entries(self, test: GerminationTest) -> list[Event]:
        """Who entered each count, and when they last added to it."""
        table = schema.outcomes if test.sheets else schema.replicate_counts
        query = select(func.max(table.c.recorded_at), table.c.recorded_by, table.c.day)
        query = query.where(table.c.test_id == test.id, table.c.day.is_not(None))
        rows = self._connection.execute(query.group_by(table.c.recorded_by, table.c.day))
        return [Event(at, by, phrase("Entered a count"), tr("day {day}", day=day)) for at, by, day in rows]

    def finish_count(self, test: GerminationTest, day: int) -> None:
        self._add(schema.finished_counts, test_id=test.id, day=day)

    def finished_days(self, test: GerminationTest) -> list[int]:
        table = schema.finished_counts
        return sorted(set(self._connection.scalars(select(table.c.day).where(table.c.test_id == test.id))))
