"""The default predictor: a Gaussian process over the shapes of the training yams.

A yam's shape is normal about a mean that follows its length and, on a line with a balance, its weight. Any
number of diameters then narrows that down.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from calibration.yam.geometry import GRID, THINNEST_MM, cumulative_cm3, interpolation

PIECES = 8
"""The error of a piece's weight is that of a yam cut into this many."""
_MOST_YAMS_AVERAGED = 60
_LEAST_SIGMA2 = 0.05
_BULGE_SHARE = 0.005
_BULGE_WIDTH = 0.1
_BULGES = _BULGE_SHARE * np.exp(-(((GRID[:, np.newaxis] - GRID) / _BULGE_WIDTH) ** 2) / 2)
"""A squared-exponential kernel. It allows for a little of any smooth bulge, also one that no training yam had."""


@dataclass(frozen=True)
class _ReadingsPrior:
    """What the process expects of one yam, before its diameters are read."""

    mean_shape: np.ndarray
    to_readings: np.ndarray
    """The matrix that takes diameters at the nodes to those at the positions of the readings."""
    covariance: np.ndarray
    """Of the readings, with their error."""

    def residuals(self, readings: np.ndarray) -> np.ndarray:
        return readings - self.to_readings @ self.mean_shape


@dataclass(frozen=True)
class ShapeProcess:
    """A normal distribution of the diameters at the nodes, with a regression for its mean.

    Lengths are in mm and volumes in cm³. One that was fitted with volumes must be given a volume, and only such a one.
    """

    coefficients: np.ndarray
    """Of the mean at each node: the intercept, the slope on length and, with volumes, that on girth."""
    covariance: np.ndarray
    sigma2: float
    """The variance of a reading's error."""

    @classmethod
    def fit(cls, diameters: np.ndarray, lengths: np.ndarray, volumes: np.ndarray | None, sigma2: float) -> Self:
        """Fit the mean by least squares, and the covariance to its residuals. ``diameters`` is yams by nodes."""
        design = _design(lengths, volumes)
        coefficients = np.linalg.lstsq(design, diameters)[0]
        residuals = diameters - design @ coefficients
        degrees_of_freedom = len(design) - design.shape[1]
        covariance = residuals.T @ residuals / degrees_of_freedom
        sd = np.sqrt(np.diag(covariance)) + 1e-6
        return cls(
            coefficients=coefficients,
            covariance=covariance + np.outer(sd, sd) * _BULGES,
            sigma2=max(sigma2, _LEAST_SIGMA2),
        )

    def predict(
        self, length: float, volume: float | None, positions: np.ndarray, readings: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The posterior diameter at each node, and its SD. With a volume, the shape is scaled to have it."""
        prior = self._prior(length, volume, positions)
        cross_covariance = prior.to_readings @ self.covariance
        gain = np.linalg.solve(prior.covariance, cross_covariance)
        diameters = np.maximum(prior.mean_shape + prior.residuals(readings) @ gain, THINNEST_MM)
        variances = np.diag(self.covariance) - (gain * cross_covariance).sum(axis=0)
        sd = np.sqrt(np.maximum(variances, 0))
        if volume is None:
            return diameters, sd
        scale = np.sqrt(volume / cumulative_cm3(diameters, length)[-1])
        return scale * diameters, scale * sd

    def distance_and_loglik(
        self, length: float, volume: float | None, positions: np.ndarray, readings: np.ndarray
    ) -> tuple[float, float]:
        """The readings' squared Mahalanobis distance from the mean, and their log-likelihood without its 2π term."""
        prior = self._prior(length, volume, positions)
        residuals = prior.residuals(readings)
        distance = float(residuals @ np.linalg.solve(prior.covariance, residuals))
        log_determinant = float(np.linalg.slogdet(prior.covariance)[1])
        return distance, -(distance + log_determinant) / 2

    def log_volume(self, length: float, positions: np.ndarray, readings: np.ndarray) -> tuple[float, float]:
        """The log of the expected volume, and its SD by the delta method. For a process without volumes."""
        diameters, sd = self.predict(length, None, positions, readings)
        expected_volume = cumulative_cm3(np.hypot(diameters, sd), length)[-1]

        prior = self._prior(length, None, positions)
        gradient = 2 * diameters / (diameters**2).sum()
        cross_covariance = prior.to_readings @ self.covariance @ gradient
        explained = cross_covariance @ np.linalg.solve(prior.covariance, cross_covariance)
        variance = gradient @ self.covariance @ gradient - explained
        return float(np.log(expected_volume)), float(np.sqrt(max(variance, 0)))

    def piece_errors(self, lengths: np.ndarray, volumes: np.ndarray | None, candidates: np.ndarray) -> np.ndarray:
        """For each pair of candidate positions, the expected relative SD of even pieces' weights, over these yams.

        Each pair is in the upper triangle, and the rest is infinite. Of many yams, a sample of all lengths is taken.
        """
        stride = 1 + len(lengths) // _MOST_YAMS_AVERAGED
        sample = np.argsort(lengths)[::stride]
        total = np.zeros((len(candidates), len(candidates)))
        for index in sample:
            volume = None if volumes is None else volumes[index]
            total += self._piece_variances(lengths[index], volume, candidates)
        errors = np.sqrt(np.abs(total) / len(sample) / PIECES)
        is_pair = np.triu(np.ones(total.shape), 1)
        return np.where(is_pair, errors, np.inf)

    def _piece_variances(self, length: float, volume: float | None, candidates: np.ndarray) -> np.ndarray:
        """For each pair of candidates, the posterior variances of one yam's relative piece weights, summed."""
        prior = self._prior(length, volume, candidates)
        gradients = _piece_gradients(prior.mean_shape)
        if volume is not None:  # The whole weight is known, so only the differences between pieces are in doubt.
            gradients -= gradients.mean(axis=0)
        prior_variance = np.trace(gradients @ self.covariance @ gradients.T)

        # Two readings explain the trace of S⁻¹ P, with their 2 × 2 blocks S of the covariance and P of the products.
        # The inverse is written out, so that all pairs are done at once.
        cross_covariance = gradients @ self.covariance @ prior.to_readings.T
        products = cross_covariance.T @ cross_covariance
        squares = np.diag(products)
        variances = np.diag(prior.covariance)
        numerators = np.outer(squares, variances) + np.outer(variances, squares) - 2 * products * prior.covariance
        determinants = np.outer(variances, variances) - prior.covariance**2
        return prior_variance - numerators / np.maximum(determinants, 1e-300)

    def _prior(self, length: float, volume: float | None, positions: np.ndarray) -> _ReadingsPrior:
        design = _design(np.array([length]), None if volume is None else np.array([volume]))
        mean_shape = np.maximum(design @ self.coefficients, THINNEST_MM)[0]
        to_readings = interpolation(positions / length)
        covariance = to_readings @ self.covariance @ to_readings.T + self.sigma2 * np.eye(len(to_readings))
        return _ReadingsPrior(mean_shape, to_readings, covariance)


def _design(lengths: np.ndarray, volumes: np.ndarray | None) -> np.ndarray:
    """The design matrix of the mean: a constant, the length and, with volumes, the girth √(volume / length)."""
    columns = [np.ones(len(lengths)), lengths]
    if volumes is not None:
        columns.append(np.sqrt(volumes / lengths))
    return np.column_stack(columns)


def _piece_gradients(shape: np.ndarray) -> np.ndarray:
    """The derivative of each even piece's relative weight by the diameter at each node."""
    weight_shares = shape**2 / (shape**2).sum()
    shares_before = weight_shares.cumsum() - weight_shares / 2
    piece_of_node = np.minimum(shares_before * PIECES, PIECES - 1).astype(int)
    is_in_piece = piece_of_node == np.arange(PIECES)[:, np.newaxis]
    return is_in_piece * PIECES * weight_shares * 2 / shape
