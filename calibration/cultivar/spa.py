"""LDA on a few variables chosen by the successive projections algorithm.

From each variable a chain grows, always by the variable that is least explained by those in it. The chosen
subset is the start of a chain with the least risk of misclassification per degree of freedom.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from calibration.cultivar.rules import LinearRule, class_means

MAX_VARIABLES = 20
_BATCH_VALUES = 2_000_000


@dataclass(frozen=True)
class SpaFit:
    rule: LinearRule
    variables: list[int]
    discriminants: np.ndarray
    """From all variables to Fisher's discriminant scores: two of them, or one for two classes."""


def fit(x: np.ndarray, labels: np.ndarray, check: Callable[[], object] = lambda: None) -> SpaFit:
    means = class_means(x, labels)
    within = x - means[labels]
    covariance = within.T @ within / (len(x) - len(means))
    covariance[np.diag_indices_from(covariance)] += 1e-9 * x.var(axis=0).mean()
    longest = max(1, min(MAX_VARIABLES, x.shape[1], len(x) - len(means) - 1))
    batch = max(1, _BATCH_VALUES // (longest * max(x.shape[1], len(x) * len(means))))
    best: tuple[float, list[int]] = (np.inf, [0])
    for first in range(0, x.shape[1], batch):
        check()
        chains, triangles = grow_chains(covariance, np.arange(first, min(first + batch, x.shape[1])), longest)
        costs = _costs(x, labels, means, chains, triangles)
        chain, last = np.unravel_index(costs.argmin(), costs.shape)
        best = min(best, (float(costs[chain, last]), chains[chain, : last + 1].tolist()))

    variables = best[1]
    whitening = np.zeros((x.shape[1], len(variables)))
    whitening[variables] = np.linalg.inv(np.linalg.cholesky(covariance[np.ix_(variables, variables)])).T
    centres = means @ whitening
    axes = np.linalg.svd(centres - centres.mean(axis=0), full_matrices=False)[2][: min(2, len(means) - 1)]
    return SpaFit(LinearRule(whitening @ centres.T, -(centres**2).sum(axis=1) / 2), variables, whitening @ axes.T)


def grow_chains(covariance: np.ndarray, starts: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
    """Each chain, and the Cholesky factor of its covariance: the projections are that factorisation's steps."""
    each = np.arange(len(starts))
    chains = np.zeros((len(starts), length), int)
    factor = np.zeros((len(starts), length, len(covariance)))
    unexplained = np.tile(np.diag(covariance), (len(starts), 1))
    chosen = starts
    for step in range(length):
        chains[:, step] = chosen
        row = covariance[chosen] - (factor[each, :step, chosen][:, np.newaxis] @ factor[:, :step])[:, 0]
        factor[:, step] = row / np.sqrt(np.maximum(unexplained[each, chosen], 1e-300))[:, np.newaxis]
        unexplained -= factor[:, step] ** 2
        unexplained[each, chosen] = -np.inf
        chosen = unexplained.argmax(axis=1)
    return chains, np.tril(np.take_along_axis(factor, chains[:, np.newaxis], axis=2).transpose(0, 2, 1))


def _costs(
    x: np.ndarray, labels: np.ndarray, means: np.ndarray, chains: np.ndarray, triangles: np.ndarray
) -> np.ndarray:
    """For each chain and length: Σ (distance to the own mean / distance to the nearest other) / (N − L − C)."""
    inverses = np.linalg.inv(triangles)
    seeds = inverses @ x.T[chains]
    centres = inverses @ means.T[chains]
    own = np.zeros(seeds.shape)
    other = np.full(seeds.shape, np.inf)
    for label in range(len(means)):
        distances = np.cumsum((seeds - centres[..., label, np.newaxis]) ** 2, axis=1)
        np.copyto(own, distances, where=labels == label)
        np.minimum(other, distances, out=other, where=labels != label)
    # A bin that is empty in most seeds puts them at no distance from any mean, which is no merit.
    risk = ((own + 1e-9) / (other + 1e-9)).sum(axis=2)
    return risk / np.maximum(len(x) - len(means) - 1 - np.arange(chains.shape[1]), 1)
