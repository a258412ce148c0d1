"""Fitted rules. Each is plain arrays, and its scores are the log-odds of every cultivar up to a constant.

A model's file holds the names of these classes and of their fields. Applying a rule needs NumPy alone.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

_THRESHOLD_GRID_POINTS = 10_001


def squared_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The squared Euclidean distance from each row of ``first`` to each row of ``second``."""
    first_squares = (first**2).sum(axis=1)[:, np.newaxis]
    second_squares = (second**2).sum(axis=1)
    return np.maximum(first_squares + second_squares - 2 * first @ second.T, 0)


def class_means(x: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.array([x[labels == label].mean(axis=0) for label in range(labels.max() + 1)])


def whitening_of(covariance: np.ndarray) -> np.ndarray:
    """The matrix that turns Mahalanobis distances under this covariance into Euclidean ones."""
    return np.linalg.inv(np.linalg.cholesky(covariance)).T


def probabilities(scores: np.ndarray) -> np.ndarray:
    """The softmax of each row of scores."""
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def smoothed_targets(labels: np.ndarray, classes: int) -> np.ndarray:
    """One-hot labels with one seed's worth of doubt, so that a run with no mistake cannot make a rule certain."""
    one_hot = np.eye(classes)[labels]
    return (one_hot * len(labels) + 1 / classes) / (len(labels) + 1)


def log_loss(scores: np.ndarray, targets: np.ndarray) -> float:
    """The cross-entropy of the scores' probabilities against the targets, summed over the seeds."""
    return float(-(targets * np.log(probabilities(scores) + 1e-300)).sum())


def membership_log_odds(responses: np.ndarray, gaussians: np.ndarray) -> np.ndarray:
    """The log-odds that a PLS response is from a member of its class, by the ratio of two Gaussian densities.

    ``gaussians`` holds the mean and SD of the members' responses, then those of the other seeds'. Beyond either mean
    the odds go on rising or falling in a straight line, though the narrower Gaussian would turn them back.
    """
    mean_in, sd_in, mean_out, sd_out = gaussians
    between = np.clip(responses, np.minimum(mean_out, mean_in), np.maximum(mean_out, mean_in))
    z_in = (between - mean_in) / sd_in
    z_out = (between - mean_out) / sd_out
    log_odds_between = (z_out**2 - z_in**2) / 2 + np.log(sd_out / sd_in)
    beyond = (responses - between) * np.abs(mean_in - mean_out) / np.maximum(sd_in, sd_out) ** 2
    return log_odds_between + beyond


@dataclass(frozen=True)
class LinearRule:
    """A linear discriminant, with a column of weights and an offset for each cultivar."""

    weights: np.ndarray
    offsets: np.ndarray

    @classmethod
    def nearest_centre(cls, whitening: np.ndarray, centres: np.ndarray) -> Self:
        """LDA with equal priors. ``centres`` are the cultivars' means, whitened."""
        return cls(weights=whitening @ centres.T, offsets=-(centres**2).sum(axis=1) / 2)

    def scores(self, x: np.ndarray) -> np.ndarray:
        return x @ self.weights + self.offsets

    def times(self, factor: float) -> "LinearRule":
        """The rule whose scores are these times the factor."""
        return LinearRule(self.weights * factor, self.offsets * factor)


@dataclass(frozen=True)
class PlsRule:
    """A PLS-DA model: a regression for each cultivar, and the Gaussians that turn its response into a probability."""

    weights: np.ndarray
    offsets: np.ndarray
    gaussians: np.ndarray
    """As ``membership_log_odds`` takes them, with a column for each cultivar."""

    def scores(self, x: np.ndarray) -> np.ndarray:
        """The logarithm of each cultivar's posterior against all the others."""
        responses = x @ self.weights + self.offsets
        return -np.logaddexp(0, -membership_log_odds(responses, self.gaussians))

    @property
    def thresholds(self) -> np.ndarray:
        """The Bayesian thresholds: where each cultivar's two Gaussians cross between their means."""
        mean_in, _, mean_out, _ = self.gaussians
        grid = np.linspace(mean_out, mean_in, _THRESHOLD_GRID_POINTS)
        crossings = np.abs(membership_log_odds(grid, self.gaussians)).argmin(axis=0)
        return grid[crossings, np.arange(len(crossings))]


@dataclass(frozen=True)
class KernelRule:
    """A kernel ridge model: a weighted sum of Gaussian kernels, each centred on a reference seed."""

    scale: np.ndarray
    """Multiplies each feature. The kernel's width is folded into it."""
    landmarks: np.ndarray
    """The features of those reference seeds, already scaled."""
    weights: np.ndarray

    def scores(self, x: np.ndarray) -> np.ndarray:
        kernel = np.exp(-squared_distances(x * self.scale, self.landmarks))
        return kernel @ self.weights

    def times(self, factor: float) -> "KernelRule":
        """The rule whose scores are these times the factor."""
        return KernelRule(self.scale, self.landmarks, self.weights * factor)


Rule = LinearRule | PlsRule | KernelRule
