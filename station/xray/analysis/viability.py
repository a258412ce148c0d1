"""The share of a lot that looks sound on X-ray. It is not the lot's germination."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from station.core.language import tr
from station.core.statistics.estimate import Estimate, from_draws, from_share
from station.xray.analysis import mixture
from station.xray.analysis.mixture import Constraint, MixturePosterior
from station.xray.analysis.votes import VoteCounts

THRICE_GRADED_NEEDED = 30
"""The mixture needs this many seeds with three grades, or half the seeds of a smaller sample."""


@dataclass(frozen=True)
class VoteClass:
    votes: int
    """Unsound votes."""
    graded_by: int
    seeds: int
    p_sound: Estimate | None
    expected: Estimate | None
    """How many of these seeds are sound."""


@dataclass(frozen=True)
class Moments:
    sound_share: float
    p1: float
    p2: float
    p_sound: list[float]
    expected: list[float]
    """With ``p_sound``, one value for each class of votes."""


@dataclass(frozen=True)
class Viability:
    seeds: int
    sound_share: Estimate
    p1: Estimate | None
    """None, like ``p2``, where the grades do not identify the mixture and the share is the plain one."""
    p2: Estimate | None
    by_votes: list[VoteClass]
    moments: Moments | None
    constraint: Constraint

    @property
    def note(self) -> str:
        """What the figure is, in words that go wherever the figure goes."""
        meaning = tr("This is the share that looks sound on X-ray. It is not germination, and passes no lot.")
        if self.p1 is not None:
            return meaning
        return tr(
            "{meaning} It is the plain share of sound grades: with fewer than three evaluators to a seed the mixture "
            "is not identified, so the evaluators' own errors cannot be estimated or allowed for.",
            meaning=meaning,
        )

    def document(self) -> dict[str, Any]:
        method = "plain share" if self.p1 is None else "two-binomial mixture"
        return asdict(self) | {"method": method, "note": self.note}


def is_identified(tally: VoteCounts) -> bool:
    return bool(tally.seeds[tally.cast >= 3].sum() >= min(THRICE_GRADED_NEEDED, tally.total / 2))


def estimate(
    tally: VoteCounts, constraint: Constraint = Constraint.HALF, posterior: MixturePosterior | None = None
) -> Viability:
    """From the given posterior, or else by direct integration."""
    classes = list(zip(tally.unsound.tolist(), tally.cast.tolist(), tally.seeds.tolist(), strict=True))
    if not is_identified(tally):
        plain = float(tally.seeds @ (1 - tally.unsound / tally.cast)) / tally.total
        by_votes = [VoteClass(*row, None, None) for row in classes]
        return Viability(tally.total, from_share(plain, tally.total), None, None, by_votes, None, constraint)

    posterior = posterior or mixture.integrate(tally, constraint)
    weights = posterior.weights
    pair_weights = None if weights is None else weights.sum(axis=1)
    chances = np.moveaxis(tally.chance_sound(posterior.share, posterior.p1, posterior.p2), -1, 0)
    p_sound = [from_draws(chance, weights, (0, 1)) for chance in chances]
    return Viability(
        seeds=tally.total,
        sound_share=from_draws(posterior.share, weights, (0, 1)),
        p1=from_draws(posterior.p1, pair_weights, constraint.ranges[0]),
        p2=from_draws(posterior.p2, pair_weights, constraint.ranges[1]),
        by_votes=[VoteClass(*row, p, p.times(row[2])) for row, p in zip(classes, p_sound, strict=True)],
        moments=_moments(tally, constraint),
        constraint=constraint,
    )


def _moments(tally: VoteCounts, constraint: Constraint) -> Moments | None:
    solution = mixture.solve_moments(tally, constraint)
    if solution is None:
        return None
    chances = tally.chance_sound(*map(np.array, solution))
    return Moments(*solution, chances.tolist(), (chances * tally.seeds).tolist())
