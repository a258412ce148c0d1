"""The diameters between the readings, under the paper's smoothness prior.

The prior is a second-order random walk: second differences of the diameter have variance τ², and readings an error of
variance σ². With a diffuse start this gives the Kalman smoother's result. But after one eigendecomposition for each
yam, the likelihood of any σ² and τ² is a short sum, which makes maximising it cheap.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from calibration.yam.geometry import NODES, Yam

_TAU2_BOUNDS = (1e-6, 100)
_SIGMA2_BOUNDS = (1e-4, 100)
_LEAST_VARIANCE = 1e-9
_GRID_POINTS = 9
_GOLDEN_STEPS = 16
_GOLDEN_SHARE = 0.382

_RAMPS = np.maximum(np.arange(NODES)[:, np.newaxis] - np.arange(1, NODES - 1), 0.0)
"""What each second difference adds to the diameter at each node."""
_WALK_COVARIANCE = _RAMPS @ _RAMPS.T
"""Between the nodes, at τ² = 1."""
_LINE = np.column_stack([np.ones(NODES), np.arange(NODES)])
"""The design of a straight line, which the prior leaves free."""


@dataclass(frozen=True)
class Smoothed:
    """The posterior diameters of a set of yams, with the variances under which they were found."""

    observed: np.ndarray
    """Yams by nodes, like the next two. NaN where there was no reading."""
    diameters: np.ndarray
    variances: np.ndarray
    sigma2: float
    tau2: np.ndarray
    """One for each yam, like ``loglik``."""
    loglik: np.ndarray


def on_nodes(yam: Yam) -> np.ndarray:
    """The mean of the readings that are nearest to each node, and NaN at a node with none."""
    in_nodes = (NODES - 1) * np.array(yam.positions_mm) / yam.length_mm
    nearest = np.minimum(np.floor(in_nodes + 0.5).astype(int), NODES - 1)
    counts = np.bincount(nearest, minlength=NODES)
    sums = np.bincount(nearest, yam.diameters_mm, NODES)
    return np.where(counts, sums / np.maximum(counts, 1), np.nan)


class Smoother:
    """The smoother of a set of yams, which also estimates their variances by maximum likelihood.

    The likelihood is that of a yam's contrasts, as in REML: what is left of its readings once a straight line is taken
    out. In the eigenvectors of their prior covariance they are independent, each with variance σ² + τ² × its
    eigenvalue.
    """

    def __init__(self, yams: Sequence[Yam]) -> None:
        self._observed = np.array([on_nodes(yam) for yam in yams])
        most_contrasts = int(np.isfinite(self._observed).sum(axis=1).max()) - 2

        # A row for each yam, padded with zeros where it has fewer contrasts.
        self._eigenvalues = np.zeros((len(yams), most_contrasts))
        self._squared_contrasts = np.zeros((len(yams), most_contrasts))
        self._is_used = np.zeros((len(yams), most_contrasts))
        self._log_normaliser = np.zeros(len(yams))

        for index, readings in enumerate(self._observed):
            nodes = np.flatnonzero(np.isfinite(readings))
            basis, triangle = np.linalg.qr(_LINE[nodes], mode="complete")
            contrasts = basis[:, 2:]
            covariance = contrasts.T @ _WALK_COVARIANCE[np.ix_(nodes, nodes)] @ contrasts
            eigenvalues, eigenvectors = np.linalg.eigh(covariance)

            count = len(eigenvalues)
            self._eigenvalues[index, :count] = eigenvalues
            self._squared_contrasts[index, :count] = (readings[nodes] @ contrasts @ eigenvectors) ** 2
            self._is_used[index, :count] = 1
            line_determinant = abs(triangle[0, 0] * triangle[1, 1])
            self._log_normaliser[index] = len(nodes) / 2 * np.log(2 * np.pi) + np.log(line_determinant)

    def loglik(self, sigma2: float, tau2: float | np.ndarray) -> np.ndarray:
        """Each yam's diffuse log-likelihood."""
        variances = sigma2 + np.asarray(tau2)[..., np.newaxis] * self._eigenvalues
        deviances = self._is_used * np.log(variances) + self._squared_contrasts / variances
        return -deviances.sum(axis=-1) / 2 - self._log_normaliser

    def likeliest(self, *, pooled: bool = False) -> Smoothed:
        """Smooth with the maximum-likelihood variances: one σ² for all, and a τ² for each yam unless that is pooled."""

        def best_tau2(sigma2: float) -> np.ndarray:
            if pooled:
                return _maximise(lambda tau2: self.loglik(sigma2, tau2).sum(keepdims=True), _TAU2_BOUNDS)
            return _maximise(lambda tau2: self.loglik(sigma2, tau2), _TAU2_BOUNDS)

        def profile_loglik(sigma2: np.ndarray) -> np.ndarray:
            return self.loglik(sigma2.item(), best_tau2(sigma2.item())).sum(keepdims=True)

        sigma2 = _maximise(profile_loglik, _SIGMA2_BOUNDS).item()
        return self.smooth(sigma2, best_tau2(sigma2))

    def smooth(self, sigma2: float, tau2: float | np.ndarray) -> Smoothed:
        """Smooth with these variances."""
        tau2 = np.broadcast_to(tau2, len(self._observed))
        diameters = np.zeros(self._observed.shape)
        variances = np.zeros(self._observed.shape)
        for index, readings in enumerate(self._observed):
            diameters[index], variances[index] = _krige(readings, sigma2, tau2[index])
        return Smoothed(
            observed=self._observed,
            diameters=diameters,
            variances=np.maximum(variances, _LEAST_VARIANCE),
            sigma2=sigma2,
            tau2=tau2,
            loglik=self.loglik(sigma2, tau2),
        )


def _krige(readings: np.ndarray, sigma2: float, tau2: float) -> tuple[np.ndarray, np.ndarray]:
    """One yam's posterior mean and variance at each node, by universal kriging with a linear trend."""
    nodes = np.flatnonzero(np.isfinite(readings))
    prior = tau2 * _WALK_COVARIANCE
    readings_covariance = prior[np.ix_(nodes, nodes)] + sigma2 * np.eye(len(nodes))
    system = np.block([[readings_covariance, _LINE[nodes]], [_LINE[nodes].T, np.zeros((2, 2))]])
    right_sides = np.vstack([prior[nodes], _LINE.T])
    weights = np.linalg.solve(system, right_sides)  # The last two rows are Lagrange multipliers.
    means = readings[nodes] @ weights[:-2]
    variances = np.diag(prior) - (weights * right_sides).sum(axis=0)
    return means, variances


def _maximise(function: Callable[[np.ndarray], np.ndarray], bounds: tuple[float, float]) -> np.ndarray:
    """Where each of many functions of one positive number is greatest.

    A coarse grid of the logarithm brackets each maximum, and a golden-section search narrows all brackets at once.
    """
    grid = np.log(np.geomspace(*bounds, _GRID_POINTS))
    heights = [function(np.exp([point])) for point in grid]
    best_on_grid = grid[np.argmax(heights, axis=0)]
    low = np.maximum(best_on_grid - (grid[1] - grid[0]), grid[0])
    high = np.minimum(best_on_grid + grid[1] - grid[0], grid[-1])

    best = low + _GOLDEN_SHARE * (high - low)
    best_height = function(np.exp(best))
    for _ in range(_GOLDEN_STEPS):
        below = best - low
        above = high - best
        probe = np.where(below > above, best - _GOLDEN_SHARE * below, best + _GOLDEN_SHARE * above)
        probe_height = function(np.exp(probe))

        is_better = probe_height > best_height
        loser = np.where(is_better, best, probe)
        best = np.where(is_better, probe, best)
        best_height = np.maximum(probe_height, best_height)
        low = np.where(loser < best, loser, low)
        high = np.where(loser > best, loser, high)
    return np.exp(best)
