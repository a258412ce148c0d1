"""Where a lot's germination test stands, as the workflows hand it to the report and the window."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, ClassVar, Self

from pydantic import Field

from station.core.language import phrase, tr
from station.core.premises import Premises
from station.core.records.lots import Lot
from station.germination.analysis.progress import (
    LOST,
    SEEDS_THAT_MAY_BE_LOST,
    Box,
    GerminationSummary,
    Verdict,
    is_final,
)
from station.germination.records.counts import FinishMark, GerminationTest, SeedOutcome


class GerminationPremises(Premises):
    """What a verdict on germination rests on, beside the counts. ``run`` counts the lot's tests."""

    key: ClassVar[str] = "germination"

    minimum_percent: int | None = Field(title=phrase("minimum germination"))
    seeds_required: int = Field(title=phrase("seeds required"))
    specification: str = Field(title=phrase("specification"))
    tetrazolium_decides: bool = False
    """Whether fresh seeds that tetrazolium finds not viable count as dead."""
    scales_replicates: bool = False
    """Whether replicates that were entered with sizes such as 99 and 101 count as hundreds with seeds lost or extra."""

    def as_reported_in(self, report: Mapping[str, Any]) -> Self | None:
        """The premises of an early report, which asked for no number of seeds and cited its specification in words."""
        test = report["germination"]
        is_this_run = len(report["earlier_germination_tests"]) + 1 == self.run
        if not test or not is_this_run or test["verdict"] in (Verdict.IN_PROGRESS, Verdict.RETEST):
            return None
        had_enough = test["sown"] >= self.seeds_required - SEEDS_THAT_MAY_BE_LOST
        is_cited = any(self.specification in finding["text"] for finding in report["findings"])
        reported = {
            "species": report["species"],
            "minimum_percent": test["minimum_percent"],
            "seeds_required": self.seeds_required if had_enough else test["sown"],
            "specification": self.specification if is_cited or test["minimum_percent"] is None else "",
            "tetrazolium_decides": False,
            "scales_replicates": False,
        }
        return self.model_copy(update=reported)


@dataclass(frozen=True)
class BoxSeed:
    """A seed at its place in a germination box. An extra seed's id and number are below zero."""

    id: int
    number: int
    sheet_number: int
    box_row: int
    box_column: int


@dataclass(frozen=True, kw_only=True)
class BoxProgress:
    """How far one count has come in a box on the bench: that of a sheet, or a plain replicate."""

    key: str
    """The sheet's number, or the replicate's name."""
    name: str
    seeds: int
    left: int
    """Seeds with no final outcome."""
    has_entries: bool
    is_done: bool

    @property
    def is_unopened(self) -> bool:
        return not (self.has_entries or self.is_done)


@dataclass(frozen=True, kw_only=True)
class GerminationState:
    """A germination test with its counts so far, and what they amount to."""

    test: GerminationTest
    places: list[BoxSeed]
    outcomes: dict[int, SeedOutcome]
    """By seed id, as they count: after tetrazolium. Like ``places``, empty for a test of plain replicates."""
    boxes: list[Box]
    """A plain replicate's counts are as they were entered."""
    marks: list[FinishMark]
    fresh_not_viable: int
    """Seeds that were entered as fresh, and that tetrazolium found not viable."""
    tetrazolium_decides: bool
    """Whether those count as dead."""
    summary: GerminationSummary

    @property
    def finished_days(self) -> list[int]:
        return sorted(mark.day for mark in self.marks if mark.box is None)

    @property
    def final_day(self) -> int:
        return self.test.count_days[-1]

    @property
    def due_on(self) -> date | None:
        """The date of the next count."""
        day = self.next_day
        return self.test.sown_on + timedelta(day) if self.test.sown_on and day else None

    @property
    def day_in_hand(self) -> int | None:
        """The day under which the next count is entered: its own, unless it was begun on a later one."""
        due = self.next_day
        if due is None:
            return None
        begun = {*self.summary.by_day, *(mark.day for mark in self.marks)}
        return max(due, *begun) if begun else due

    def is_left(self, seed: BoxSeed) -> bool:
        """Whether the seed has no final outcome yet."""
        result = self.outcomes.get(seed.id)
        return result is None or not is_final(result.outcome, result.day, self.final_day)

    def progress(self, day: int) -> list[BoxProgress]:
        """Each box at the count of this day. At the final count, a box is done only when no seed is left."""
        boxes = []
        for key, seeds, left, has_entries in self._sheet_tallies(day) + self._replicate_tallies(day):
            is_marked = FinishMark(day, key) in self.marks or day in self.finished_days
            is_counted = is_marked or (has_entries and not self.test.sheets)
            boxes.append(
                BoxProgress(
                    key=key,
                    name=box_name(self.test, key),
                    seeds=seeds,
                    left=left,
                    has_entries=has_entries,
                    is_done=not left or (is_counted and day < self.final_day),
                )
            )
        return boxes

    def _sheet_tallies(self, day: int) -> list[tuple[str, int, int, bool]]:
        """For each sheet: its key, its seeds, how many are left, and whether it has an entry of this day."""
        tallies = []
        for sheet in sorted({seed.sheet_number for seed in self.places}):
            seeds = [seed for seed in self.places if seed.sheet_number == sheet]
            results = [self.outcomes[seed.id] for seed in seeds if seed.id in self.outcomes]
            held = len(seeds) - sum(result.outcome == LOST for result in results)
            has_entries = any(result.day == day for result in results)
            tallies.append((str(sheet), held, sum(map(self.is_left, seeds)), has_entries))
        return tallies

    def _replicate_tallies(self, day: int) -> list[tuple[str, int, int, bool]]:
        replicates = [] if self.test.sheets else self.boxes
        return [(box.name, box.sown, box.waiting(self.final_day), day in box.days) for box in replicates]

    @property
    def next_day(self) -> int | None:
        """The count that is due next. The final one stays due until every seed has its outcome."""
        if not self.summary.waiting:
            return None
        last = max(self.finished_days, default=0)
        return next((day for day in self.test.count_days if day > last), self.test.count_days[-1])

    @property
    def has_counts(self) -> bool:
        return bool(self.summary.sown and self.summary.by_day)

    @property
    def has_result(self) -> bool:
        """Whether the counts are complete and valid."""
        return self.summary.verdict not in (Verdict.IN_PROGRESS, Verdict.RETEST)

    def by_number(self) -> dict[int, SeedOutcome]:
        return {place.number: self.outcomes[place.id] for place in self.places if place.id in self.outcomes}


def box_name(test: GerminationTest, key: str) -> str:
    return tr("Sheet {number}", number=key) if test.sheets else tr("Replicate {name}", name=key)


@dataclass(frozen=True)
class DueCount:
    """A lot's count that is due, with the day under which it is entered."""

    lot: Lot
    state: GerminationState
    due_on: date
    day: int
    boxes: list[BoxProgress]
    """Those still to count. If all are done, the last one, from which the count is finished."""


@dataclass(frozen=True, kw_only=True)
class GerminationResults:
    """All of a lot's germination tests, beside the X-ray votes on their seeds."""

    tests: list[GerminationState]
    """The last is in force."""
    specification: str
    votes: Mapping[int, tuple[int, int]]
    """By seed number, its unsound votes and how many graded it."""

    @property
    def current(self) -> GerminationState | None:
        return self.tests[-1] if self.tests else None
