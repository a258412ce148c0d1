"""Where a lot's germination test stands, as the workflows hand it to the report and the window."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from pydantic import Field

from station.core.language import phrase
from station.core.premises import Premises
from station.germination.analysis.progress import SEEDS_THAT_MAY_BE_LOST, Box, GerminationSummary, Verdict
from station.germination.records.counts import GerminationTest, SeedOutcome
from station.xray.records.sheets import SeedPlace


class GerminationPremises(Premises):
    """What a verdict on germination rests on, beside the counts. ``run`` counts the lot's tests."""

    key: ClassVar[str] = "germination"

    minimum_percent: int | None = Field(title=phrase("minimum germination"))
    seeds_required: int = Field(title=phrase("seeds required"))
    specification: str = Field(title=phrase("specification"))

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
        }
        return self.model_copy(update=reported)


@dataclass(frozen=True)
class GerminationState:
    """A germination test with its counts so far, and what they amount to."""

    test: GerminationTest
    places: list[SeedPlace]
    outcomes: dict[int, SeedOutcome]
    """By seed id. Like ``places``, empty for a test of plain replicates."""
    boxes: list[Box]
    finished_days: list[int]
    summary: GerminationSummary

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
