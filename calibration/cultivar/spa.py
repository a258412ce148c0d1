"""SPA-LDA: linear discriminant analysis on a few variables chosen by the successive projections algorithm.

From each variable a chain grows, always by the variable that is least explained by those in it. The chosen
subset is the start of a chain with the least risk of misclassification per degree of freedom.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from calibration.cultivar.rules import LinearRule, class_means, whitening_of

MAX_VARIABLES = 20
_BATCH_VALUES = 2_000_000
"""Chains are tried in batches whose arrays hold about this many numbers."""


@dataclass(frozen=True)
class SpaFit:
    """An SPA-LDA model, with the variables that were chosen for it."""

    rule: LinearRule
    """Reads all the variables, with a weight of zero on those not chosen."""
    variables: list[int]
    discriminants: np.ndarray
    """From all variables to Fisher's discriminant scores: two of them, or one for two classes."""


def fit(x: np.ndarray, labels: np.ndarray, check: Callable[[], object] = lambda: None) -> SpaFit:
    """Choose the variables, and fit an LDA with equal priors to them. ``check`` may raise, to cancel.

    scikit-learn's LDA is not used because this one must have the very covariance by which the variables were chosen,
    and scikit-learn's own estimate gives other probabilities, as tests/benchmarks/learners.py measures.
    """
    means = class_means(x, labels)
    covariance = _pooled_covariance(x, labels, means)
    variables = _choose_variables(x, labels, means, covariance, check)

    whitening = np.zeros((x.shape[1], len(variables)))
    whitening[variables] = whitening_of(covariance[np.ix_(variables, variables)])
    centres = means @ whitening
    _, _, axes = np.linalg.svd(centres - centres.mean(axis=0), full_matrices=False)
    first_axes = axes[: min(2, len(means) - 1)]
    return SpaFit(
        rule=LinearRule.nearest_centre(whitening, centres), variables=variables, discriminants=whitening @ first_axes.T
    )


def _pooled_covariance(x: np.ndarray, labels: np.ndarray, means: np.ndarray) -> np.ndarray:
    """The covariance within classes, with a trace added to its diagonal for bins that vary within none."""
    residuals = x - means[labels]
    covariance = residuals.T @ residuals / (len(x) - len(means))
    covariance[np.diag_indices_from(covariance)] += 1e-9 * x.var(axis=0).mean()
    return covariance


def _choose_variables(
    x: np.ndarray, labels: np.ndarray, means: np.ndarray, covariance: np.ndarray, check: Callable[[], object]
) -> list[int]:
    seeds, variables = x.shape
    classes = len(means)
    longest = max(1, min(MAX_VARIABLES, variables, seeds - classes - 1))
    values_per_chain = longest * max(variables, seeds * classes)
    batch = max(1, _BATCH_VALUES // values_per_chain)

    best: tuple[float, list[int]] = (np.inf, [0])
    for first in range(0, variables, batch):
        check()
        starts = np.arange(first, min(first + batch, variables))
        chains, cholesky_factors = _grow_chains(covariance, starts, longest)
        costs = _costs(x, labels, means, chains, cholesky_factors)
        chain, last = np.unravel_index(costs.argmin(), costs.shape)
        best_of_batch = (float(costs[chain, last]), chains[chain, : last + 1].tolist())
        best = min(best, best_of_batch)
    _, chosen = best
    return chosen


def _grow_chains(covariance: np.ndarray, starts: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
    """Grow a chain from each start, and give with it the Cholesky factor of its variables' covariance.

    The successive projections are the steps of a pivoted Cholesky factorisation, so one pass gives both.
    """
    each_chain = np.arange(len(starts))
    chains = np.zeros((len(starts), length), int)
    factor = np.zeros((len(starts), length, len(covariance)))  # chains, steps, variables
    unexplained = np.tile(np.diag(covariance), (len(starts), 1))
    pivots = starts
    for step in range(length):
        chains[:, step] = pivots
        pivot_columns = factor[each_chain, :step, pivots][:, np.newaxis]
        explained = (pivot_columns @ factor[:, :step])[:, 0]
        pivot_sds = np.sqrt(np.maximum(unexplained[each_chain, pivots], 1e-300))
        factor[:, step] = (covariance[pivots] - explained) / pivot_sds[:, np.newaxis]
        unexplained -= factor[:, step] ** 2
        unexplained[each_chain, pivots] = -np.inf  # No variable is taken twice.
        pivots = unexplained.argmax(axis=1)
    upper_factors = np.take_along_axis(factor, chains[:, np.newaxis], axis=2)
    return chains, np.tril(upper_factors.transpose(0, 2, 1))


def _costs(
    x: np.ndarray, labels: np.ndarray, means: np.ndarray, chains: np.ndarray, cholesky_factors: np.ndarray
) -> np.ndarray:
    """The risk of misclassification per degree of freedom, for each chain cut at each length.

    For N seeds, L variables and C classes, in squared Mahalanobis distances, it is
    Σ (distance to the own mean / distance to the nearest other) / (N − L − C).
    """
    whitenings = np.linalg.inv(cholesky_factors)
    whitened = whitenings @ x.T[chains]  # chains, lengths, seeds
    centres = whitenings @ means.T[chains]
    to_own = np.zeros(whitened.shape)
    to_nearest_other = np.full(whitened.shape, np.inf)
    for label in range(len(means)):
        # The whitening is triangular, so each further variable only adds a term to the distance.
        distances = np.cumsum((whitened - centres[..., label, np.newaxis]) ** 2, axis=1)
        np.copyto(to_own, distances, where=labels == label)
        np.minimum(to_nearest_other, distances, out=to_nearest_other, where=labels != label)
    # A bin that is empty in most seeds puts them at no distance from any mean, which is no merit.
    risk = ((to_own + 1e-9) / (to_nearest_other + 1e-9)).sum(axis=2)
    lengths = np.arange(1, chains.shape[1] + 1)
    return risk / np.maximum(len(x) - lengths - len(means), 1)
