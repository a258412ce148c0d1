"""The two-binomial mixture of evaluators' votes, under uniform priors.

A share λ of the seeds is sound. An evaluator calls a sound seed unsound with chance p1, and an unsound
seed unsound with chance p2.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from station.xray.analysis.votes import VoteCounts

_CELLS = 32
_PAIRS, _PAIRS_WHILE_ADAPTING = 4181, 610  # Fibonacci numbers, for an even lattice.
_SHARES_PER_PAIR = 8
_GOLDEN = (5**0.5 - 1) / 2


class Constraint(StrEnum):
    HALF = "half"
    """p1 < 0.5 < p2: evaluators are right more often than not."""
    ORDERED = "ordered"
    """Only p1 < p2. On a very good or very bad lot, the two classes then describe the same seeds."""

    def allows(self, p1: np.ndarray, p2: np.ndarray) -> np.ndarray:
        return (p1 < 0.5) & (p2 > 0.5) if self is Constraint.HALF else p1 < p2

    @property
    def ranges(self) -> tuple[tuple[float, float], tuple[float, float]]:
        return ((0, 0.5), (0.5, 1)) if self is Constraint.HALF else ((0, 1), (0, 1))


@dataclass(frozen=True)
class MixturePosterior:
    """Points that broadcast to one shape. Without weights, they are a sampler's chains by draws."""

    share: np.ndarray
    p1: np.ndarray
    p2: np.ndarray
    weights: np.ndarray | None = None


def integrate(tally: VoteCounts, constraint: Constraint) -> MixturePosterior:
    """The posterior on a fixed lattice, with no random numbers.

    The lattice must crowd where the posterior is, however narrow a large lot makes it. So the counts are
    scaled down to about 30 seeds and raised threefold in steps, each step placing the next one's points.
    """
    levels = (1 - np.cos(np.linspace(0, np.pi, _CELLS + 1))) / 2
    edges = [np.linspace(low, high, _CELLS + 1) for low, high in constraint.ranges]
    steps = max(1, int(np.log(tally.total / 10) / np.log(3)))
    for step in range(steps, 0, -1):
        rough = _on_lattice(tally, 3.0**-step, edges, constraint, _PAIRS_WHILE_ADAPTING)
        assert rough.weights is not None
        for axis, p in zip(edges, (rough.p1[:, 0], rough.p2[:, 0]), strict=True):
            order = np.argsort(p)
            mass = rough.weights.sum(axis=1)[order] + 1e-9
            axis[1:-1] = np.interp(levels[1:-1], (np.cumsum(mass) - mass / 2) / mass.sum(), p[order])
    return _on_lattice(tally, 1, edges, constraint, _PAIRS)


def _on_lattice(
    tally: VoteCounts, power: float, edges: list[np.ndarray], constraint: Constraint, pairs: int
) -> MixturePosterior:
    index = np.arange(pairs)
    p = []
    log_weight = np.zeros(pairs)
    for axis, place in zip(edges, ((index + 0.5) / pairs, (index * _GOLDEN + 0.5 / pairs) % 1), strict=True):
        p.append(np.interp(place * _CELLS, np.arange(_CELLS + 1), axis))
        log_weight += np.log(np.diff(axis)[(place * _CELLS).astype(int)] + 1e-300)
    log_weight[~constraint.allows(*p)] = -np.inf

    seen = tally.seeds > 0
    seeds = tally.seeds[seen] * power
    if_sound, if_unsound = (tally.log_chances(chance)[:, seen] for chance in p)
    larger = np.maximum(if_sound, if_unsound)
    log_weight += larger @ seeds
    if_sound = np.exp(if_sound - larger)
    if_unsound = np.exp(if_unsound - larger)

    # Given p1 and p2 the density of λ is log-concave, so a logistic curve at its mode covers it.
    mode, scale = _mode_of_share(if_sound, if_unsound, seeds)
    first = _logistic(-mode / scale)
    last = _logistic((1 - mode) / scale)
    places = (np.arange(_SHARES_PER_PAIR) + (index[:, np.newaxis] * 2**0.5 + 0.3) % 1) / _SHARES_PER_PAIR
    quantile = np.clip(first + (last - first) * places, 1e-15, 1 - 1e-15)
    share = np.clip(mode + scale * np.log(quantile / (1 - quantile)), 1e-15, 1 - 1e-15)
    log_weights = log_weight[:, np.newaxis] + np.log(scale * (last - first) / (quantile * (1 - quantile)))
    for column in range(_SHARES_PER_PAIR):
        at = share[:, column, np.newaxis]
        log_weights[:, column] += np.log(at * if_sound + (1 - at) * if_unsound) @ seeds
    return MixturePosterior(share, p[0][:, np.newaxis], p[1][:, np.newaxis], np.exp(log_weights - log_weights.max()))


def _logistic(x: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(x / 2)) / 2


def _mode_of_share(if_sound: np.ndarray, if_unsound: np.ndarray, seeds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of p1 and p2, the likeliest λ, by bisection of its logit, and the width of its peak."""
    total = seeds.sum() + 1
    step = np.log(total) + 3
    logit = np.zeros((len(if_sound), 1))
    difference = if_sound - if_unsound
    while True:
        mode = _logistic(logit)
        scores = difference / (if_unsound + mode * difference)
        slope = scores @ seeds
        if step < 0.4 / np.sqrt(total):
            return mode, 1 / (1 + np.sqrt(scores**2 @ seeds) + 0.7 * np.abs(slope))[:, np.newaxis]
        step /= 2
        logit += step * np.sign(slope)[:, np.newaxis]


def sample(
    tally: VoteCounts, constraint: Constraint, rng: np.random.Generator, progress: Callable[[float], None]
) -> MixturePosterior:
    """The paper's Gibbs sampler, in four chains from scattered starts, keeping every third draw.

    Seeds with the same votes are allocated by one binomial draw. A draw of p1 and p2 that breaks the
    constraint is rejected, which makes that step Metropolis-Hastings for the constrained posterior.
    """
    burn_in = 600
    thinning = 3
    kept = 4000
    share, p1, p2 = np.array([[0.2, 0.4, 0.6, 0.8], [0.05, 0.2, 0.1, 0.3], [0.7, 0.9, 0.8, 0.95]])
    votes = np.column_stack([tally.unsound, tally.cast - tally.unsound])
    draws = np.empty((burn_in + thinning * kept, 3, len(share)))
    for iteration in range(len(draws)):
        if iteration % 500 == 0:
            progress(iteration / len(draws))
        sound = rng.binomial(tally.seeds, tally.chance_sound(share, p1, p2))
        unsound = tally.seeds - sound
        seen = np.array([np.column_stack([sound.sum(axis=1), unsound.sum(axis=1)]), sound @ votes, unsound @ votes])
        share, new_p1, new_p2 = rng.beta(1 + seen[..., 0], 1 + seen[..., 1])
        p1 = np.where(constraint.allows(new_p1, p2), new_p1, p1)
        p2 = np.where(constraint.allows(p1, new_p2), new_p2, p2)
        draws[iteration] = share, p1, p2
    return MixturePosterior(*draws[burn_in::thinning].transpose(1, 2, 0))


def solve_moments(tally: VoteCounts, constraint: Constraint) -> tuple[float, float, float] | None:
    """The paper's relative-frequency solution for λ, p1 and p2, or None where it has no admissible one.

    The chances that one, two and three votes on a seed are all "unsound" are λ·p1^k + (1 − λ)·p2^k. With
    three evaluators these are the paper's equations, and p1 and p2 are the roots of a quadratic.
    """
    enough = tally.cast >= 3
    cast = tally.cast[enough]
    unsound = tally.unsound[enough]
    seeds = tally.seeds[enough]
    picks = np.arange(3)[:, np.newaxis]
    m1, m2, m3 = np.cumprod((unsound - picks) / (cast - picks), axis=0) @ seeds / seeds.sum()
    variance = m2 - m1**2
    if variance < 1e-12:
        return None
    root_sum = (m3 - m1 * m2) / variance
    half_gap = np.sqrt((root_sum / 2 - m1) ** 2 + variance)
    p1 = root_sum / 2 - half_gap
    p2 = root_sum / 2 + half_gap
    if p1 < -1e-9 or p2 > 1 + 1e-9 or not constraint.allows(p1, p2):
        return None
    return float((p2 - m1) / (p2 - p1)), max(float(p1), 0.0), min(float(p2), 1.0)
