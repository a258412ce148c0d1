"""The paper's predictors of a whole shape from one or two key diameters, and the search for their positions."""

from itertools import combinations

import numpy as np

from calibration.yam.geometry import interpolation
from calibration.yam.smoothing import Smoothed


def key_diameters(diameters: np.ndarray, lengths: np.ndarray, positions: np.ndarray) -> np.ndarray:
    return np.einsum("ikj,ij->ik", interpolation(positions / lengths[:, np.newaxis]), diameters)


def mse(predicted: np.ndarray, smoothed: Smoothed) -> float:
    return float(np.nanmean((predicted - smoothed.observed) ** 2))


def weighted_average(keys: np.ndarray, smoothed: Smoothed) -> tuple[np.ndarray, np.ndarray]:
    """WA. Like ``least_squares``, gives the intercept and slopes at each node, and each yam as the rest predict it."""
    sums = keys * smoothed.diameters / smoothed.variances
    weights = keys**2 / smoothed.variances
    ratio = sums.sum(axis=0) / weights.sum(axis=0)
    return np.array([0 * ratio, ratio]), keys * (sums.sum(axis=0) - sums) / (weights.sum(axis=0) - weights)


def least_squares(keys: np.ndarray, smoothed: Smoothed) -> tuple[np.ndarray, np.ndarray]:
    """S-RM with one key diameter, and M-RM with two."""
    design = np.column_stack([np.ones(len(keys)), keys])
    solver = np.linalg.pinv(design)
    coefficients = solver @ smoothed.diameters
    leverage = np.einsum("ik,ki->i", design, solver)[:, np.newaxis]
    return coefficients, smoothed.diameters - (smoothed.diameters - design @ coefficients) / np.maximum(
        1 - leverage, 1e-9
    )


def average_errors(keys: np.ndarray, smoothed: Smoothed) -> np.ndarray:
    """WA's in-sample MSE at each candidate position."""
    ratios = keys.T @ (smoothed.diameters / smoothed.variances) / ((keys**2).T @ (1 / smoothed.variances))
    return np.array([mse(np.outer(key, ratio), smoothed) for key, ratio in zip(keys.T, ratios, strict=True)])


def regression_errors(keys: np.ndarray, smoothed: Smoothed, count: int) -> np.ndarray:
    """The in-sample MSE at each candidate, or each pair of them. From sums of products, so no yam is predicted."""
    design = np.column_stack([np.ones(len(keys)), keys - keys.mean(axis=0)])
    seen = np.isfinite(smoothed.observed)
    values = np.nan_to_num(smoothed.observed)
    sets = np.array([(0, *chosen) for chosen in combinations(range(1, design.shape[1]), count)])
    block = sets[:, :, np.newaxis], sets[:, np.newaxis]
    coefficients = np.linalg.pinv((design.T @ design)[block], hermitian=True) @ (design.T @ smoothed.diameters)[sets]
    products = np.stack([design[rows].T @ design[rows] for rows in seen.T], axis=-1)[block]
    squares = np.einsum("saj,sabj,sbj->s", coefficients, products, coefficients)
    errors = np.full((keys.shape[1],) * count, np.inf)
    errors[tuple(sets[:, 1:].T - 1)] = (
        squares - 2 * (coefficients * (design.T @ values)[sets]).sum(axis=(1, 2)) + (values**2).sum()
    ) / seen.sum()
    return errors
