"""Evaluators' votes, reduced to what the mixture model needs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from station.core.errors import InputError
from station.core.language import tr

NO_VOTE, SOUND, UNSOUND = -1, 0, 1
"""The entries of a vote matrix, which has a row for each seed and a column for each evaluator."""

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
        return cls(np.full(len(counts), len(counts) - 1), np.arange(len(counts)), np.array(counts))

    @classmethod
    def from_votes(cls, votes: np.ndarray) -> "VoteCounts":
        """Every class of the most-graded seeds comes first, then those classes with gaps that occur."""
        cast = (votes != NO_VOTE).sum(axis=1)
        unsound = (votes == UNSOUND).sum(axis=1)
        panel = int(cast.max())
        table = np.zeros((panel + 1, panel + 1), int)
        np.add.at(table, (panel - cast, unsound), 1)
        listed = table > 0
        listed[0] = True
        listed[panel] = False
        gaps, unsound = np.nonzero(listed)
        return cls(panel - gaps, unsound, table[listed])

    @property
    def total(self) -> int:
        return int(self.seeds.sum())

    def log_chances(self, p: np.ndarray) -> np.ndarray:
        """Of each class's votes, in one order, if each is "unsound" with chance ``p``. Classes are last."""
        p = np.clip(p, 1e-300, 1 - 1e-16)[..., np.newaxis]
        return self.unsound * np.log(p) + (self.cast - self.unsound) * np.log1p(-p)

    def chance_sound(self, share: np.ndarray, p1: np.ndarray, p2: np.ndarray) -> np.ndarray:
        """P(sound | votes) for each class, by Bayes' rule."""
        odds_against = np.exp(np.clip(self.log_chances(p2) - self.log_chances(p1), -600, 600))
        share = share[..., np.newaxis]
        return share / (share + (1 - share) * odds_against)
