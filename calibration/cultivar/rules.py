"""Fitted rules. Each is plain arrays, and gives the log-odds of every cultivar up to a constant."""

from dataclasses import dataclass

import numpy as np


def squared_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.maximum((first**2).sum(axis=1)[:, np.newaxis] + (second**2).sum(axis=1) - 2 * first @ second.T, 0)


def class_means(x: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.array([x[labels == label].mean(axis=0) for label in range(labels.max() + 1)])


def probabilities(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def log_odds_within(responses: np.ndarray, gaussians: np.ndarray) -> np.ndarray:
    """Of a response being a member's and not an outsider's. ``gaussians``: the mean and SD of each, in turn.

    Beyond either mean the odds go on rising or falling, though the narrower Gaussian would turn them back.
    """
    mean_in, sd_in, mean_out, sd_out = gaussians
    between = np.clip(responses, np.minimum(mean_out, mean_in), np.maximum(mean_out, mean_in))
    odds = (((between - mean_out) / sd_out) ** 2 - ((between - mean_in) / sd_in) ** 2) / 2 + np.log(sd_out / sd_in)
    return odds + (responses - between) * np.abs(mean_in - mean_out) / np.maximum(sd_in, sd_out) ** 2


@dataclass(frozen=True)
class LinearRule:
    weights: np.ndarray
    offsets: np.ndarray

    def scores(self, x: np.ndarray) -> np.ndarray:
        return x @ self.weights + self.offsets


@dataclass(frozen=True)
class PlsRule:
    weights: np.ndarray
    offsets: np.ndarray
    gaussians: np.ndarray

    def scores(self, x: np.ndarray) -> np.ndarray:
        """The logarithm of each cultivar's own posterior."""
        return -np.logaddexp(0, -log_odds_within(x @ self.weights + self.offsets, self.gaussians))

    @property
    def thresholds(self) -> np.ndarray:
        """The Bayesian thresholds: where each cultivar's two Gaussians cross between their means."""
        grid = np.linspace(self.gaussians[2], self.gaussians[0], 10_001)
        return grid[np.abs(log_odds_within(grid, self.gaussians)).argmin(axis=0), np.arange(grid.shape[1])]


@dataclass(frozen=True)
class KernelRule:
    scale: np.ndarray
    landmarks: np.ndarray
    weights: np.ndarray

    def scores(self, x: np.ndarray) -> np.ndarray:
        return np.exp(-squared_distances(x * self.scale, self.landmarks)) @ self.weights


Rule = LinearRule | PlsRule | KernelRule
