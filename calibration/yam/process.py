"""The default predictor: a Gaussian process over the shapes of the training yams.

A yam's shape is normal about a mean that follows its length and, on a line with a balance, its weight. Any
number of diameters then narrows that down.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from calibration.yam.geometry import GRID, cumulative_cm3, interpolation

_PIECES = 8
_BULGES = 0.005 * np.exp(-(((GRID[:, np.newaxis] - GRID) / 0.1) ** 2) / 2)
"""A little of any smooth bulge is allowed for, also of those that no training yam had."""


def _design(lengths: np.ndarray, volumes: np.ndarray | None) -> np.ndarray:
    return np.column_stack([np.ones(len(lengths)), lengths, *([] if volumes is None else [np.sqrt(volumes / lengths)])])


@dataclass(frozen=True)
class Process:
    coefficients: np.ndarray
    covariance: np.ndarray
    sigma2: float

    @classmethod
    def fit(cls, diameters: np.ndarray, lengths: np.ndarray, volumes: np.ndarray | None, sigma2: float) -> Self:
        design = _design(lengths, volumes)
        coefficients = np.linalg.lstsq(design, diameters)[0]
        residuals = diameters - design @ coefficients
        covariance = residuals.T @ residuals / (len(design) - design.shape[1])
        sd = np.sqrt(np.diag(covariance)) + 1e-6
        return cls(coefficients, covariance + np.outer(sd, sd) * _BULGES, max(sigma2, 0.05))

    def _prior(
        self, length: float, volume: float | None, positions: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The mean shape, the interpolation at the positions, and the covariance of readings there."""
        mean = np.maximum(
            _design(np.array([length]), None if volume is None else np.array([volume])) @ self.coefficients, 0.5
        )[0]
        at = interpolation(positions / length)
        return mean, at, at @ self.covariance @ at.T + self.sigma2 * np.eye(len(at))

    def predict(
        self, length: float, volume: float | None, positions: np.ndarray, readings: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The diameter at each node, and its SD. With a volume, the shape is scaled to have it."""
        mean, at, spread = self._prior(length, volume, positions)
        gain = np.linalg.solve(spread, at @ self.covariance)
        diameters = np.maximum(mean + (readings - at @ mean) @ gain, 0.5)
        sd = np.sqrt(np.maximum(np.diag(self.covariance) - (gain * (at @ self.covariance)).sum(axis=0), 0))
        scale = 1 if volume is None else np.sqrt(volume / cumulative_cm3(diameters, length)[-1])
        return scale * diameters, scale * sd

    def surprise(
        self, length: float, volume: float | None, positions: np.ndarray, readings: np.ndarray
    ) -> tuple[float, float]:
        """The readings' squared Mahalanobis distance from what is expected, and their log-likelihood."""
        mean, at, spread = self._prior(length, volume, positions)
        away = readings - at @ mean
        distance = float(away @ np.linalg.solve(spread, away))
        return distance, -(distance + float(np.linalg.slogdet(spread)[1])) / 2

    def log_volume(self, length: float, positions: np.ndarray, readings: np.ndarray) -> tuple[float, float]:
        """For a process without weights: the expected log of the volume in cm³, and its SD by the delta method."""
        diameters, sd = self.predict(length, None, positions, readings)
        _, at, spread = self._prior(length, None, positions)
        slopes = 2 * diameters / (diameters**2).sum()
        links = at @ self.covariance @ slopes
        variance = slopes @ self.covariance @ slopes - links @ np.linalg.solve(spread, links)
        volume = cumulative_cm3(np.hypot(diameters, sd), length)[-1]
        return float(np.log(volume)), float(np.sqrt(max(variance, 0)))

    def piece_errors(self, lengths: np.ndarray, volumes: np.ndarray | None, candidates: np.ndarray) -> np.ndarray:
        """For each pair of positions, the expected relative SD of even pieces' weights, over these yams."""
        total = np.zeros((len(candidates),) * 2)
        picked = np.argsort(lengths)[:: 1 + len(lengths) // 60]
        for index in picked:
            mean, at, spread = self._prior(lengths[index], None if volumes is None else volumes[index], candidates)
            mass = mean**2 / (mean**2).sum()
            piece = np.minimum((mass.cumsum() - mass / 2) * _PIECES, _PIECES - 1).astype(int)
            slopes = (piece == np.arange(_PIECES)[:, np.newaxis]) * _PIECES * mass * 2 / mean
            if volumes is not None:
                slopes -= slopes.mean(axis=0)
            links = slopes @ self.covariance @ at.T
            gains = links.T @ links
            own = np.diag(spread)
            explained = np.outer(np.diag(gains), own) + np.outer(own, np.diag(gains)) - 2 * gains * spread
            total += np.trace(slopes @ self.covariance @ slopes.T) - explained / np.maximum(
                np.outer(own, own) - spread**2, 1e-300
            )
        return np.where(np.triu(np.ones(total.shape), 1), np.sqrt(np.abs(total) / len(picked) / _PIECES), np.inf)
