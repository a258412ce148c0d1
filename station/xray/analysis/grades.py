"""Everything that a set of blind grades says about a lot and its evaluators."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from station.core.errors import InputError
from station.core.language import tr
from station.core.statistics.estimate import Estimate
from station.xray.analysis import agreement, viability
from station.xray.analysis.mixture import Constraint
from station.xray.analysis.viability import Viability
from station.xray.analysis.votes import MAX_EVALUATORS, NO_VOTE, SOUND, UNSOUND, VoteCounts


@dataclass(frozen=True)
class EvaluatorResult:
    graded: int
    grade_shares: dict[str, float]
    sensitivity: Estimate | None
    specificity: Estimate | None
    """None, like ``sensitivity``, without three evaluators to judge each other by."""


@dataclass(frozen=True)
class GradeAnalysis:
    tally: VoteCounts
    viability: Viability
    counts_as_sound: dict[str, bool]
    grade_shares: dict[str, float]
    """Each seed counts once, divided among the grades that it was given."""
    fleiss_kappa: float | None
    evaluators: dict[str, EvaluatorResult]
    votes: dict[Any, tuple[int, int]]
    """For each graded seed, its unsound votes and how many graded it."""

    @property
    def disputed(self) -> list[Any]:
        """The seeds that some call sound and others unsound."""
        return [seed for seed, (unsound, cast) in self.votes.items() if 0 < unsound < cast]

    def document(self) -> dict[str, Any]:
        return self.viability.document() | {
            "counts_as_sound": self.counts_as_sound,
            "grade_shares": self.grade_shares,
            "fleiss_kappa": self.fleiss_kappa,
            "evaluators": {name: asdict(result) for name, result in self.evaluators.items()},
        }


def analyse(
    grades: Mapping[tuple[Any, str], str],
    counts_as_sound: Mapping[str, bool],
    rng: np.random.Generator,
    constraint: Constraint = Constraint.HALF,
) -> GradeAnalysis:
    """From the grade of each seed and evaluator. The order in which they are given does not matter."""
    seeds = {seed: row for row, seed in enumerate(dict.fromkeys(seed for seed, _ in grades))}
    names = {name: column for column, name in enumerate(sorted({name for _, name in grades}, key=str.casefold))}
    if len(names) > MAX_EVALUATORS:
        raise InputError(
            tr(
                "There are {count} evaluators, and the limit is {max_evaluators}. Check their names.",
                count=len(names),
                max_evaluators=MAX_EVALUATORS,
            )
        )
    codes = {grade: code for code, grade in enumerate(counts_as_sound)}
    given = np.full((len(seeds), len(names)), -1)
    for (seed, name), grade in grades.items():
        given[seeds[seed], names[name]] = codes[grade]
    votes = np.array([SOUND if sound else UNSOUND for sound in counts_as_sound.values()] + [NO_VOTE])[given]

    tally = VoteCounts.from_votes(votes)
    accuracies = agreement.evaluator_accuracy(votes, rng) if viability.is_identified(tally) else None
    evaluators = {}
    for name, column in names.items():
        own = given[given[:, column] >= 0, column]
        evaluators[name] = EvaluatorResult(
            len(own),
            {grade: float(np.mean(own == code)) for grade, code in codes.items()},
            accuracies[column].sensitivity if accuracies else None,
            accuracies[column].specificity if accuracies else None,
        )
    cast = (votes != NO_VOTE).sum(axis=1)
    unsound = (votes == UNSOUND).sum(axis=1)
    return GradeAnalysis(
        tally,
        viability.estimate(tally, constraint),
        dict(counts_as_sound),
        {grade: float(np.mean((given == code).sum(axis=1) / cast)) for grade, code in codes.items()},
        agreement.fleiss_kappa(votes),
        evaluators,
        dict(zip(seeds, zip(unsound.tolist(), cast.tolist(), strict=True), strict=True)),
    )
