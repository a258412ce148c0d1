"""Where a germination test stands, from the counts so far, and its verdict once it is complete."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from station.germination.analysis import percentages
from station.germination.analysis.percentages import OUTCOMES, Germination, Speed

UNGERMINATED = ("hard", "fresh", "dead")
"""The outcomes that a tetrazolium test may follow."""
STAINS = ("tetrazolium_viable", "tetrazolium_not_viable")
SEEDS_THAT_MAY_BE_LOST = 5
"""Of those that a specification requires."""
CUT_TEST = ("empty", "infested")
"""What cutting open may show of dead seeds. These are counted among the dead as well."""


def is_final(outcome: str | None, day: int | None, final_day: int) -> bool:
    """Whether an outcome settles its seed. One that is hard or fresh before the final count may yet germinate."""
    if outcome in ("hard", "fresh"):
        return (day or 0) >= final_day
    return outcome is not None


class Verdict(StrEnum):
    """Whether a germination test passes the lot, or why it cannot say."""

    IN_PROGRESS = "in progress"
    RETEST = "retest"
    TOO_FEW_SEEDS = "too few seeds"
    NO_MINIMUM = "no minimum"
    PASS = "pass"
    FAIL = "fail"


@dataclass(frozen=True)
class Box:
    """Seeds that were sown and counted together: those of one sheet, or one plain replicate."""

    name: str
    sown: int
    days: Mapping[int, Mapping[str, int]]
    """What was new at each count: seeds of each outcome, and of each tetrazolium result."""

    def totals(self, final_day: int) -> Counter[str]:
        """The sums over all counts, without the outcomes that are not final."""
        totals: Counter[str] = Counter()
        for day, counts in self.days.items():
            totals.update({name: seeds for name, seeds in counts.items() if is_final(name, day, final_day)})
        return totals


@dataclass(frozen=True)
class GerminationSummary:
    """The counts of a test so far. Once no seed is waiting, it has a result and a speed too."""

    sown: int
    waiting: int
    """Seeds with no final outcome yet."""
    by_day: dict[int, dict[str, int]]
    so_far: dict[str, int]
    """Seeds of each outcome and each tetrazolium result, and any that were found empty or infested."""
    result: Germination | None
    speed: Speed | None
    minimum_percent: int | None
    seeds_required: int
    verdict: Verdict

    @property
    def needs_tetrazolium(self) -> bool:
        """Whether tetrazolium must still confirm that the fresh seeds are viable, as it must at 5% or more."""
        untested = not any(self.so_far[stain] for stain in STAINS)
        return self.result is not None and self.result.percentages["fresh"] >= 5 and untested

    def document(self) -> dict[str, Any]:
        return asdict(self) | {"by_day": [{"day": day, **counts} for day, counts in self.by_day.items()]}


def summarise(
    boxes: Sequence[Box], counted_days: Sequence[int], final_day: int, minimum_percent: int | None, seeds_required: int
) -> GerminationSummary:
    """Sum up a test. ``counted_days`` adds the counts at which nothing was new, which the speed indices need."""
    box_totals = [box.totals(final_day) for box in boxes]
    final = np.zeros((len(boxes), len(OUTCOMES)), int)
    for row, totals in enumerate(box_totals):
        final[row] = [totals[outcome] for outcome in OUTCOMES]
    by_day = _new_by_day(boxes, counted_days)
    sown = sum(box.sown for box in boxes)
    waiting = sown - int(final.sum())
    result = None
    speed = None
    if sown and not waiting:
        result = percentages.summarise(final)
        speed = percentages.speed(list(by_day), [counts["normal"] for counts in by_day.values()], sown)
    return GerminationSummary(
        sown=sown,
        waiting=waiting,
        by_day=by_day,
        so_far=_so_far(box_totals),
        result=result,
        speed=speed,
        minimum_percent=minimum_percent,
        seeds_required=seeds_required,
        verdict=_verdict(result, minimum_percent, seeds_required),
    )


def _new_by_day(boxes: Sequence[Box], counted_days: Sequence[int]) -> dict[int, dict[str, int]]:
    """The seeds of each outcome that were new at each count, over all boxes."""
    days = set(counted_days)
    for box in boxes:
        days.update(box.days)
    by_day = {}
    for day in sorted(days):
        box_counts = [box.days.get(day, {}) for box in boxes]
        by_day[day] = {outcome: sum(counts.get(outcome, 0) for counts in box_counts) for outcome in OUTCOMES}
    return by_day


def _so_far(box_totals: Sequence[Counter[str]]) -> dict[str, int]:
    """The totals over all boxes. Empty and infested seeds are listed only where there are some."""
    so_far = {}
    for name in (*OUTCOMES, *STAINS, *CUT_TEST):
        seeds = sum(totals[name] for totals in box_totals)
        if seeds or name not in CUT_TEST:
            so_far[name] = seeds
    return so_far


def _verdict(result: Germination | None, minimum_percent: int | None, seeds_required: int) -> Verdict:
    if result is None:
        return Verdict.IN_PROGRESS
    if result.tolerance and not result.tolerance.within:
        return Verdict.RETEST
    if result.seeds < seeds_required - SEEDS_THAT_MAY_BE_LOST:
        return Verdict.TOO_FEW_SEEDS
    if minimum_percent is None:
        return Verdict.NO_MINIMUM
    return Verdict.PASS if result.percentages["normal"] >= minimum_percent else Verdict.FAIL


@dataclass(frozen=True)
class VotesAndOutcomes:
    """What became of the seeds that got ``votes`` unsound votes from ``graded_by`` evaluators."""

    votes: int
    graded_by: int
    seeds: int
    outcomes: dict[str, int]
    tetrazolium_viable: int


def votes_against_outcomes(
    votes: Mapping[int, tuple[int, int]], outcomes: Mapping[int, tuple[str | None, bool | None]]
) -> list[VotesAndOutcomes]:
    """Cross-tabulate X-ray votes and outcomes, with the most-graded and the soundest seeds first.

    Both are by seed number: unsound votes and votes cast; outcome and tetrazolium result.
    """
    seeds_by_votes: dict[tuple[int, int], list[int]] = defaultdict(list)
    for seed, (unsound, cast) in votes.items():
        seeds_by_votes[cast, unsound].append(seed)

    rows = []
    for (cast, unsound), seeds in seeds_by_votes.items():
        counted = [outcomes[seed] for seed in seeds if seed in outcomes]
        tally = Counter(outcome for outcome, _ in counted)
        rows.append(
            VotesAndOutcomes(
                votes=unsound,
                graded_by=cast,
                seeds=len(seeds),
                outcomes={name: tally[name] for name in OUTCOMES},
                tetrazolium_viable=sum(viable is True for _, viable in counted),
            )
        )
    return sorted(rows, key=lambda row: (-row.graded_by, row.votes))
