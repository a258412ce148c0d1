"""The paper's predictors of a whole shape from one or two key diameters, and the search for their positions.

WA is a weighted average, S-RM a simple regression and M-RM a multiple one. ``keys`` is always yams by
positions, and a yam is left out of a fit in closed form, with no fit done again.
"""

from itertools import combinations

import numpy as np

from calibration.yam.geometry import interpolation
from calibration.yam.smoothing import Smoothed


def key_diameters(diameters: np.ndarray, lengths: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Each yam's diameter at each position, from its diameters at the nodes."""
    shares = positions / lengths[:, np.newaxis]
    return np.einsum("ikj,ij->ik", interpolation(shares), diameters)


def mse(predicted: np.ndarray, smoothed: Smoothed) -> float:
    """The mean squared error against the readings themselves, not against the smoothed diameters."""
    return float(np.nanmean((predicted - smoothed.observed) ** 2))


def with_intercept(keys: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(keys)), keys])


def weighted_average(keys: np.ndarray, smoothed: Smoothed) -> tuple[np.ndarray, np.ndarray]:
    """Fit WA: at each node, the inverse-variance weighted mean of the diameter's ratio to the key diameter.

    Gives what ``least_squares`` gives, with an intercept of zero.
    """
    weights = keys**2 / smoothed.variances
    weighted_ratios = keys * smoothed.diameters / smoothed.variances
    ratio = weighted_ratios.sum(axis=0) / weights.sum(axis=0)
    others_ratios = weighted_ratios.sum(axis=0) - weighted_ratios
    others_weights = weights.sum(axis=0) - weights
    return np.array([0 * ratio, ratio]), keys * others_ratios / others_weights


def least_squares(keys: np.ndarray, smoothed: Smoothed) -> tuple[np.ndarray, np.ndarray]:
    """Fit S-RM to one key diameter, or M-RM to two, by ordinary least squares at each node.

    Gives the intercept and slopes at each node, and each yam's leave-one-out prediction, from its PRESS residuals.
    """
    design = with_intercept(keys)
    pseudoinverse = np.linalg.pinv(design)
    coefficients = pseudoinverse @ smoothed.diameters
    residuals = smoothed.diameters - design @ coefficients
    leverage = np.einsum("ik,ki->i", design, pseudoinverse)[:, np.newaxis]
    press_residuals = residuals / np.maximum(1 - leverage, 1e-9)
    return coefficients, smoothed.diameters - press_residuals


def average_errors(keys: np.ndarray, smoothed: Smoothed) -> np.ndarray:
    """WA's in-sample MSE at each candidate position."""
    weighted_ratios = keys.T @ (smoothed.diameters / smoothed.variances)
    weights = (keys**2).T @ (1 / smoothed.variances)
    ratios = weighted_ratios / weights
    return np.array([mse(np.outer(key, ratio), smoothed) for key, ratio in zip(keys.T, ratios, strict=True)])


def regression_errors(keys: np.ndarray, smoothed: Smoothed, count: int) -> np.ndarray:
    """The regression's in-sample MSE at each candidate position or, with a ``count`` of 2, at each pair of them.

    This is a best-subset search on sums of products, so no yam is predicted. What is no rising pair is infinite.
    """
    design = with_intercept(keys - keys.mean(axis=0))
    key_columns = range(1, design.shape[1])
    subsets = np.array([(0, *chosen) for chosen in combinations(key_columns, count)])
    blocks = (subsets[:, :, np.newaxis], subsets[:, np.newaxis])

    # The normal equations of all subsets. Coefficients are by subset, term and node.
    inverses = np.linalg.pinv((design.T @ design)[blocks], hermitian=True)
    coefficients = inverses @ (design.T @ smoothed.diameters)[subsets]

    # Σ (predicted − read)² = Σ predicted² − 2 Σ predicted × read + Σ read², over the yams that were read at each node.
    was_read = np.isfinite(smoothed.observed)
    readings = np.nan_to_num(smoothed.observed)
    products_by_node = np.stack([design[yams].T @ design[yams] for yams in was_read.T], axis=-1)
    predicted_squares = np.einsum("saj,sabj,sbj->s", coefficients, products_by_node[blocks], coefficients)
    cross_products = (coefficients * (design.T @ readings)[subsets]).sum(axis=(1, 2))
    squared_errors = predicted_squares - 2 * cross_products + (readings**2).sum()

    errors = np.full((keys.shape[1],) * count, np.inf)
    candidates_of_subsets = tuple(subsets[:, 1:].T - 1)
    errors[candidates_of_subsets] = squared_errors / was_read.sum()
    return errors
