"""Evaluators' votes, reduced to what the mixture model needs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from station.core.errors import InputError
from station.core.language import tr

# The entries of a vote matrix, which has a row for each seed and a column for each evaluator.
NO_VOTE = -1
SOUND = 0
UNSOUND = 1

MAX_EVALUATORS = 50
MAX_SEEDS = 10**9


@dataclass(frozen=True)
class VoteCounts:
    """Classes of seeds: ``seeds[i]`` of them were called unsound by ``unsound[i]`` of ``cast[i]`` evaluators."""

    cast: np.ndarray
    unsound: np.ndarray
    seeds: np.ndarray

    @classmethod
    def from_counts(cls, counts: Sequence[int]) -> "VoteCounts":
        """From how many seeds got 0, 1, ... n unsound votes."""
        if not 2 <= len(counts) <= MAX_EVALUATORS + 1:
            raise InputError(
                tr(
                    "List how many seeds got 0, 1, ... n unsound votes, for 1 to {max_evaluators} evaluators. For "
                    "three evaluators that is four counts, such as 303,30,13,54.",
                    max_evaluators=MAX_EVALUATORS,
                )
            )
        if min(counts) < 0 or not 0 < sum(counts) <= MAX_SEEDS:
            raise InputError(
                tr(
                    "The counts must be 0 or more, and add up to between 1 and {max_seeds:,} seeds.",
                    max_seeds=MAX_SEEDS,
                )
            )
        evaluators = len(counts) - 1
        return cls(cast=np.full(len(counts), evaluators), unsound=np.arange(len(counts)), seeds=np.array(counts))

    @classmethod
    def from_votes(cls, votes: np.ndarray) -> "VoteCounts":
        """From a vote matrix. Every class of the most-graded seeds comes first, then those with gaps that occur."""
        cast = (votes != NO_VOTE).sum(axis=1)
        unsound = (votes == UNSOUND).sum(axis=1)
        most_cast = int(cast.max())
        seeds = np.zeros((most_cast + 1, most_cast + 1), int)  # By missing votes and by unsound votes.
        np.add.at(seeds, (most_cast - cast, unsound), 1)

        listed = seeds > 0
        listed[0] = True  # No vote is missing.
        listed[most_cast] = False  # Nobody graded the seed.
        missing_votes, unsound_votes = np.nonzero(listed)
        return cls(cast=most_cast - missing_votes, unsound=unsound_votes, seeds=seeds[listed])

    def classes(self) -> list[tuple[int, int, int]]:
        """The unsound votes, the votes cast and the number of seeds of each class."""
        return list(zip(self.unsound.tolist(), self.cast.tolist(), self.seeds.tolist(), strict=True))

    @property
    def total(self) -> int:
        return int(self.seeds.sum())

    def log_chances(self, p: np.ndarray) -> np.ndarray:
        """The log chance of each class's votes, in one given order, if each is "unsound" with chance ``p``.

        The classes are a new last axis.
        """
        p = np.clip(p, 1e-300, 1 - 1e-16)[..., np.newaxis]
        return self.unsound * np.log(p) + (self.cast - self.unsound) * np.log1p(-p)

    def chance_sound(self, share: np.ndarray, p1: np.ndarray, p2: np.ndarray) -> np.ndarray:
        """P(sound | votes) for each class, by Bayes' rule."""
        odds_against = np.exp(np.clip(self.log_chances(p2) - self.log_chances(p1), -600, 600))
        share = share[..., np.newaxis]
        return share / (share + (1 - share) * odds_against)
