"""How well evaluators agree, and how accurate each is judged against the others.

Accuracy comes from Dawid and Skene's latent-class model with two classes: a seed is sound or unsound, and given
that, the evaluators vote independently, each with a sensitivity and a specificity of their own.
"""

from dataclasses import dataclass

import numpy as np

from station.core.statistics.estimate import Estimate, from_draws
from station.xray.analysis.votes import NO_VOTE, SOUND, UNSOUND

_EM_ITERATIONS = 100
_EM_TOLERANCE = 1e-8
_BURN_IN = 40
_KEPT_DRAWS = 160
"""Of each chain."""


def fleiss_kappa(votes: np.ndarray) -> float | None:
    """Fleiss' kappa on sound against unsound, over seeds with two grades or more. None if all votes are the same."""
    comparable = votes[(votes != NO_VOTE).sum(axis=1) > 1]
    if not len(comparable):
        return None
    cast = (comparable != NO_VOTE).sum(axis=1)
    unsound = (comparable == UNSOUND).sum(axis=1)
    unsound_rate = float(np.mean(unsound / cast))
    if unsound_rate in (0, 1):
        return None
    observed_disagreement = float(np.mean(unsound * (cast - unsound) / (cast * (cast - 1))))
    chance_disagreement = unsound_rate * (1 - unsound_rate)
    return 1 - observed_disagreement / chance_disagreement


@dataclass(frozen=True)
class EvaluatorAccuracy:
    """How often one evaluator is right, on each kind of seed."""

    sensitivity: Estimate
    """The chance of calling an unsound seed unsound."""
    specificity: Estimate
    """The chance of calling a sound seed sound."""


@dataclass(frozen=True)
class LatentClasses:
    """The parameters of the latent-class model. Evaluators are the last axis, after any axis of chains."""

    unsound_share: np.ndarray
    sensitivity: np.ndarray
    specificity: np.ndarray


class VotePatterns:
    """Seeds grouped by who voted what, so that the work does not grow with the lot.

    ``seeds`` counts the seeds of each pattern. ``unsound`` and ``sound`` are patterns by evaluators, with 1 where
    the evaluator cast that vote.
    """

    def __init__(self, votes: np.ndarray) -> None:
        # Each row is viewed as one opaque value, which sorts far faster than rows do.
        rows = np.ascontiguousarray(votes, np.int8).view(f"V{votes.shape[1]}")
        distinct, self.seeds = np.unique(rows, return_counts=True)
        patterns = distinct.view(np.int8).reshape(len(distinct), -1)
        self.unsound = (patterns == UNSOUND).astype(float)
        self.sound = (patterns == SOUND).astype(float)

    def chance_unsound(self, fit: LatentClasses) -> np.ndarray:
        """P(unsound | votes) for each pattern, by Bayes' rule."""
        share = _off_the_bounds(fit.unsound_share)
        sensitivity = _off_the_bounds(fit.sensitivity)
        specificity = _off_the_bounds(fit.specificity)
        from_unsound_votes = np.log(sensitivity / (1 - specificity)) @ self.unsound.T
        from_sound_votes = np.log((1 - sensitivity) / specificity) @ self.sound.T
        prior_log_odds = np.log(share / (1 - share))[..., np.newaxis]
        log_odds = from_unsound_votes + from_sound_votes + prior_log_odds
        return (1 + np.tanh(log_odds / 2)) / 2  # The logistic function, in a form that cannot overflow.


def _off_the_bounds(chance: np.ndarray) -> np.ndarray:
    return np.clip(chance, 1e-12, 1 - 1e-12)


def expectation_maximisation(patterns: VotePatterns, iterations: int) -> LatentClasses:
    """The maximum-likelihood fit by EM, started from the share of unsound votes on each seed."""
    cast = patterns.unsound + patterns.sound
    chance_unsound = patterns.unsound.sum(axis=1) / np.maximum(cast.sum(axis=1), 1)
    for _ in range(iterations):
        unsound_seeds = patterns.seeds * chance_unsound
        sound_seeds = patterns.seeds * (1 - chance_unsound)
        # The small terms give a rate of about 0.9 to an evaluator who saw no seed of a class.
        fit = LatentClasses(
            unsound_share=unsound_seeds.sum() / patterns.seeds.sum(),
            sensitivity=(unsound_seeds @ patterns.unsound + 1e-9) / (unsound_seeds @ cast + 1.1e-9),
            specificity=(sound_seeds @ patterns.sound + 1e-9) / (sound_seeds @ cast + 1.1e-9),
        )
        previous = chance_unsound
        chance_unsound = patterns.chance_unsound(fit)
        if np.abs(chance_unsound - previous).max() < _EM_TOLERANCE:
            break
    return fit


def evaluator_accuracy(votes: np.ndarray, rng: np.random.Generator) -> list[EvaluatorAccuracy]:
    """Each evaluator's posterior accuracy under uniform priors, by Gibbs sampling from the EM estimate.

    As in the mixture, the panel is held to be right more often than not, on sound and on unsound seeds.
    One evaluator may still be worse than that.
    """
    patterns = VotePatterns(votes)
    start = expectation_maximisation(patterns, _EM_ITERATIONS)
    chains = int(np.clip(1500 // len(patterns.seeds), 2, 48))  # The fewer the patterns, the cheaper a chain.
    state = LatentClasses(
        unsound_share=np.full(chains, start.unsound_share),
        sensitivity=_starting_rates(start.sensitivity, chains),
        specificity=_starting_rates(start.specificity, chains),
    )
    states = []
    for _ in range(_BURN_IN + _KEPT_DRAWS):
        state = _gibbs_sweep(patterns, state, rng)
        states.append(state)

    sensitivities = np.array([state.sensitivity for state in states[_BURN_IN:]])
    specificities = np.array([state.specificity for state in states[_BURN_IN:]])
    return [
        EvaluatorAccuracy(
            sensitivity=from_draws(sensitivities[..., evaluator], bounds=(0, 1)),
            specificity=from_draws(specificities[..., evaluator], bounds=(0, 1)),
        )
        for evaluator in range(votes.shape[1])
    ]


def _starting_rates(fitted: np.ndarray, chains: int) -> np.ndarray:
    """The fitted rates for every chain, or 0.9 where the fit has the panel wrong more often than not."""
    rates = fitted if fitted.mean() > 0.5 else np.full_like(fitted, 0.9)
    return np.tile(rates, (chains, 1))


def _gibbs_sweep(patterns: VotePatterns, state: LatentClasses, rng: np.random.Generator) -> LatentClasses:
    """Draw how many seeds of each pattern are unsound, and then the parameters given those."""
    unsound_seeds = rng.binomial(patterns.seeds, patterns.chance_unsound(state))
    sound_seeds = patterns.seeds - unsound_seeds
    unsound_share = rng.beta(1 + unsound_seeds.sum(axis=1), 1 + sound_seeds.sum(axis=1))
    sensitivity = rng.beta(1 + unsound_seeds @ patterns.unsound, 1 + unsound_seeds @ patterns.sound)
    specificity = rng.beta(1 + sound_seeds @ patterns.sound, 1 + sound_seeds @ patterns.unsound)
    return LatentClasses(
        unsound_share=unsound_share,
        sensitivity=_accept_if_mostly_right(sensitivity, state.sensitivity),
        specificity=_accept_if_mostly_right(specificity, state.specificity),
    )


def _accept_if_mostly_right(proposed: np.ndarray, current: np.ndarray) -> np.ndarray:
    """For each chain, the proposed rates if their mean over the panel is above a half, and else the current ones."""
    return np.where(proposed.mean(axis=1, keepdims=True) > 0.5, proposed, current)
