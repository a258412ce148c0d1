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
    """The seeds that got the same votes, and the chance that one of them is sound."""

    votes: int
    """Unsound votes."""
    graded_by: int
    seeds: int
    p_sound: Estimate | None
    expected: Estimate | None
    """How many of these seeds are sound."""


@dataclass(frozen=True)
class Moments:
    """The relative-frequency solution: the mixture fitted by the method of moments."""

    sound_share: float
    p1: float
    p2: float
    p_sound: list[float]
    expected: list[float]
    """With ``p_sound``, one value for each class of votes."""


@dataclass(frozen=True)
class Viability:
    """The share of a lot that looks sound, and the evaluators' rates of error that it allows for."""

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
    """Whether enough seeds have the three grades without which the mixture has no single solution."""
    thrice_graded = tally.seeds[tally.cast >= 3].sum()
    return bool(thrice_graded >= min(THRICE_GRADED_NEEDED, tally.total / 2))


def estimate(
    tally: VoteCounts, constraint: Constraint = Constraint.HALF, posterior: MixturePosterior | None = None
) -> Viability:
    """Estimate the sound share from the given posterior, or else by direct integration."""
    if not is_identified(tally):
        return _plain_share(tally, constraint)

    posterior = posterior or mixture.integrate(tally, constraint)
    weights = posterior.weights
    pair_weights = None if weights is None else weights.sum(axis=1)
    chances = tally.chance_sound(posterior.share, posterior.p1, posterior.p2)
    by_votes = []
    for index, (votes, graded_by, seeds) in enumerate(tally.classes()):
        p_sound = from_draws(chances[..., index], weights, (0, 1))
        by_votes.append(VoteClass(votes, graded_by, seeds, p_sound=p_sound, expected=p_sound.times(seeds)))
    return Viability(
        seeds=tally.total,
        sound_share=from_draws(posterior.share, weights, (0, 1)),
        p1=from_draws(posterior.p1, pair_weights, constraint.ranges[0]),
        p2=from_draws(posterior.p2, pair_weights, constraint.ranges[1]),
        by_votes=by_votes,
        moments=_moments(tally, constraint),
        constraint=constraint,
    )


def _plain_share(tally: VoteCounts, constraint: Constraint) -> Viability:
    """The mean of each seed's share of sound grades, with no allowance for the evaluators' errors."""
    share = float(tally.seeds @ (1 - tally.unsound / tally.cast)) / tally.total
    by_votes = [
        VoteClass(votes, graded_by, seeds, p_sound=None, expected=None) for votes, graded_by, seeds in tally.classes()
    ]
    return Viability(
        seeds=tally.total,
        sound_share=from_share(share, tally.total),
        p1=None,
        p2=None,
        by_votes=by_votes,
        moments=None,
        constraint=constraint,
    )


def _moments(tally: VoteCounts, constraint: Constraint) -> Moments | None:
    solution = mixture.solve_moments(tally, constraint)
    if solution is None:
        return None
    share, p1, p2 = solution
    p_sound = tally.chance_sound(np.array(share), np.array(p1), np.array(p2))
    return Moments(sound_share=share, p1=p1, p2=p2, p_sound=p_sound.tolist(), expected=(p_sound * tally.seeds).tolist())
