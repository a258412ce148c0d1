"""How well evaluators agree, and how accurate each is judged against the others."""

from dataclasses import dataclass

import numpy as np

from station.core.statistics.estimate import Estimate, from_draws
from station.xray.analysis.votes import NO_VOTE, SOUND, UNSOUND


def fleiss_kappa(votes: np.ndarray) -> float | None:
    """On sound against unsound, over the seeds with two grades or more. None if all votes are the same."""
    cast = (votes != NO_VOTE).sum(axis=1)
    unsound = (votes == UNSOUND).sum(axis=1)
    cast, unsound = cast[cast > 1], unsound[cast > 1]
    rate = float(np.mean(unsound / cast)) if cast.size else 0
    if rate in (0, 1):
        return None
    return 1 - float(np.mean(unsound * (cast - unsound) / (cast * (cast - 1)))) / (rate * (1 - rate))


@dataclass(frozen=True)
class EvaluatorAccuracy:
    sensitivity: Estimate
    """The chance of calling an unsound seed unsound."""
    specificity: Estimate
    """The chance of calling a sound seed sound."""


@dataclass(frozen=True)
class LatentClasses:
    unsound_share: np.ndarray
    sensitivity: np.ndarray
    specificity: np.ndarray


class _Patterns:
    """Seeds grouped by who voted what, so that the work does not grow with the lot."""

    def __init__(self, votes: np.ndarray) -> None:
        rows = np.ascontiguousarray(votes, np.int8).view(f"V{votes.shape[1]}")
        distinct, self.seeds = np.unique(rows, return_counts=True)
        patterns = distinct.view(np.int8).reshape(len(distinct), -1)
        self.unsound = (patterns == UNSOUND).astype(float)
        self.sound = (patterns == SOUND).astype(float)

    def chance_unsound(self, fit: LatentClasses) -> np.ndarray:
        share, hit, passed = (
            np.clip(p, 1e-12, 1 - 1e-12) for p in (fit.unsound_share, fit.sensitivity, fit.specificity)
        )
        log_odds = np.log(hit / (1 - passed)) @ self.unsound.T + np.log((1 - hit) / passed) @ self.sound.T
        return (1 + np.tanh((log_odds + np.log(share / (1 - share))[..., np.newaxis]) / 2)) / 2


def likeliest_classes(votes: np.ndarray, iterations: int = 1000) -> LatentClasses:
    """Dawid and Skene's model by EM, from the share of unsound votes on each seed."""
    return _expectation_maximisation(_Patterns(votes), iterations)


def _expectation_maximisation(patterns: _Patterns, iterations: int) -> LatentClasses:
    cast = patterns.unsound + patterns.sound
    chance = patterns.unsound.sum(axis=1) / np.maximum(cast.sum(axis=1), 1)
    for _ in range(iterations):
        unsound = patterns.seeds * chance
        sound = patterns.seeds * (1 - chance)
        fit = LatentClasses(
            unsound.sum() / patterns.seeds.sum(),
            (unsound @ patterns.unsound + 1e-9) / (unsound @ cast + 1.1e-9),
            (sound @ patterns.sound + 1e-9) / (sound @ cast + 1.1e-9),
        )
        previous = chance
        chance = patterns.chance_unsound(fit)
        if np.abs(chance - previous).max() < 1e-8:
            break
    return fit


def evaluator_accuracy(votes: np.ndarray, rng: np.random.Generator) -> list[EvaluatorAccuracy]:
    """The posterior of that model under uniform priors, by Gibbs sampling from the EM estimate.

    As in the mixture, the panel is held to be right more often than not, on sound and on unsound seeds.
    One evaluator may still be worse than that.
    """
    patterns = _Patterns(votes)
    start = _expectation_maximisation(patterns, 100)
    chains = int(np.clip(1500 // len(patterns.seeds), 2, 48))
    burn_in = 40
    kept = 160
    rates = [
        np.tile(rate if rate.mean() > 0.5 else np.full_like(rate, 0.9), (chains, 1))
        for rate in (start.sensitivity, start.specificity)
    ]
    share = np.full(chains, start.unsound_share)
    draws = np.empty((burn_in + kept, 2, chains, votes.shape[1]))
    for iteration in range(len(draws)):
        unsound = rng.binomial(patterns.seeds, patterns.chance_unsound(LatentClasses(share, *rates)))
        sound = patterns.seeds - unsound
        share = rng.beta(1 + unsound.sum(axis=1), 1 + sound.sum(axis=1))
        proposals = (
            rng.beta(1 + unsound @ patterns.unsound, 1 + unsound @ patterns.sound),
            rng.beta(1 + sound @ patterns.sound, 1 + sound @ patterns.unsound),
        )
        for rate, proposal in zip(rates, proposals, strict=True):
            np.copyto(rate, proposal, where=proposal.mean(axis=1, keepdims=True) > 0.5)
        draws[iteration] = rates
    return [
        EvaluatorAccuracy(*(from_draws(draws[burn_in:, rate, :, evaluator], bounds=(0, 1)) for rate in range(2)))
        for evaluator in range(votes.shape[1])
    ]
