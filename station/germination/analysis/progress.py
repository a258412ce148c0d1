"""Where a germination test stands, from the counts so far, and its verdict once it is complete."""

from collections import Counter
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
    """A seed that is hard or fresh before the final count may yet germinate."""
    return outcome is not None and (outcome not in ("hard", "fresh") or (day or 0) >= final_day)


class Verdict(StrEnum):
    IN_PROGRESS = "in progress"
    RETEST = "retest"
    TOO_FEW_SEEDS = "too few seeds"
    NO_MINIMUM = "no minimum"
    PASS = "pass"
    FAIL = "fail"


@dataclass(frozen=True)
class Box:
    name: str
    sown: int
    days: Mapping[int, Mapping[str, int]]
    """What was new at each count: seeds of each outcome, and of each tetrazolium result."""

    def totals(self, final_day: int) -> Counter[str]:
        totals: Counter[str] = Counter()
        for day, counts in self.days.items():
            totals.update({name: n for name, n in counts.items() if is_final(name, day, final_day)})
        return totals


@dataclass(frozen=True)
class GerminationSummary:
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
        """At 5% fresh seeds or more, their viability must be confirmed."""
        untested = not any(self.so_far[stain] for stain in STAINS)
        return self.result is not None and self.result.percentages["fresh"] >= 5 and untested

    def document(self) -> dict[str, Any]:
        return asdict(self) | {"by_day": [{"day": day, **counts} for day, counts in self.by_day.items()]}


def summarise(
    boxes: Sequence[Box], counted_days: Sequence[int], final_day: int, minimum_percent: int | None, seeds_required: int
) -> GerminationSummary:
    """``counted_days`` adds the counts at which nothing was new, which the speed indices need."""
    totals = [box.totals(final_day) for box in boxes]
    final = np.array([[total[outcome] for outcome in OUTCOMES] for total in totals], int).reshape(-1, len(OUTCOMES))
    sown = sum(box.sown for box in boxes)
    by_day = {
        day: {outcome: sum(box.days.get(day, {}).get(outcome, 0) for box in boxes) for outcome in OUTCOMES}
        for day in sorted({*counted_days, *(day for box in boxes for day in box.days)})
    }
    so_far = {name: sum(total[name] for total in totals) for name in (*OUTCOMES, *STAINS)}
    so_far |= {name: seeds for name in CUT_TEST if (seeds := sum(total[name] for total in totals))}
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
        so_far=so_far,
        result=result,
        speed=speed,
        minimum_percent=minimum_percent,
        seeds_required=seeds_required,
        verdict=_verdict(result, minimum_percent, seeds_required),
    )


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
    votes: int
    graded_by: int
    seeds: int
    outcomes: dict[str, int]
    tetrazolium_viable: int


def votes_against_outcomes(
    votes: Mapping[int, tuple[int, int]], outcomes: Mapping[int, tuple[str | None, bool | None]]
) -> list[VotesAndOutcomes]:
    """Both are by seed number: unsound votes and votes cast; outcome and tetrazolium result."""
    classes: dict[tuple[int, int], list[tuple[str | None, bool | None]]] = {}
    for seed, key in sorted(votes.items(), key=lambda item: (-item[1][1], item[1][0])):
        classes.setdefault(key, []).append(outcomes.get(seed, (None, None)))
    return [
        VotesAndOutcomes(
            *key,
            len(seeds),
            {name: sum(outcome == name for outcome, _ in seeds) for name in OUTCOMES},
            sum(viable is True for _, viable in seeds),
        )
        for key, seeds in classes.items()
    ]
