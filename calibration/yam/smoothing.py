"""The diameters between the readings, under the paper's smoothness prior.

Second differences of the diameter have variance τ², and readings an error of variance σ². With a diffuse start
this is the Kalman smoother's result. But after one eigendecomposition for each yam, the likelihood of any σ²
and τ² is a short sum, which makes maximising it cheap.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from calibration.yam.geometry import NODES, Yam

_TAU2_BOUNDS = (1e-6, 100)
_SIGMA2_BOUNDS = (1e-4, 100)
_STEPS = np.maximum(np.arange(NODES)[:, np.newaxis] - np.arange(1, NODES - 1), 0.0)
_PRIOR = _STEPS @ _STEPS.T
_LINE = np.column_stack([np.ones(NODES), np.arange(NODES)])


@dataclass(frozen=True)
class Smoothed:
    observed: np.ndarray
    """Yams by nodes, like the next two. NaN where there was no reading."""
    diameters: np.ndarray
    variances: np.ndarray
    sigma2: float
    tau2: np.ndarray
    loglik: np.ndarray


def on_nodes(yam: Yam) -> np.ndarray:
    nodes = np.minimum(np.floor(100 * np.array(yam.positions_mm) / yam.length_mm + 0.5).astype(int), NODES - 1)
    counts = np.bincount(nodes, minlength=NODES)
    return np.where(counts, np.bincount(nodes, yam.diameters_mm, NODES) / np.maximum(counts, 1), np.nan)


class Smoother:
    def __init__(self, yams: Sequence[Yam]) -> None:
        self._observed = np.array([on_nodes(yam) for yam in yams])
        width = int(np.isfinite(self._observed).sum(axis=1).max()) - 2
        self._values, self._squares, self._used = np.zeros((3, len(yams), width))
        self._constant = np.zeros(len(yams))
        for index, row in enumerate(self._observed):
            nodes = np.flatnonzero(np.isfinite(row))
            basis, triangle = np.linalg.qr(_LINE[nodes], mode="complete")
            values, vectors = np.linalg.eigh(basis[:, 2:].T @ _PRIOR[np.ix_(nodes, nodes)] @ basis[:, 2:])
            self._values[index, : len(values)] = values
            self._used[index, : len(values)] = 1
            self._squares[index, : len(values)] = (row[nodes] @ basis[:, 2:] @ vectors) ** 2
            self._constant[index] = len(nodes) / 2 * np.log(2 * np.pi) + np.log(abs(triangle[0, 0] * triangle[1, 1]))

    def loglik(self, sigma2: float, tau2: float | np.ndarray) -> np.ndarray:
        total = sigma2 + np.asarray(tau2)[..., np.newaxis] * self._values
        return -(self._used * np.log(total) + self._squares / total).sum(axis=-1) / 2 - self._constant

    def likeliest(self, *, pooled: bool = False) -> Smoothed:
        """One σ² for all, and a τ² for each yam unless that is pooled too."""

        def best_tau2(sigma2: float) -> np.ndarray:
            if pooled:
                return _maximise(lambda tau2: self.loglik(sigma2, tau2).sum(keepdims=True), _TAU2_BOUNDS)
            return _maximise(lambda tau2: self.loglik(sigma2, tau2), _TAU2_BOUNDS)

        def profile(sigma2: np.ndarray) -> np.ndarray:
            return self.loglik(sigma2.item(), best_tau2(sigma2.item())).sum(keepdims=True)

        sigma2 = _maximise(profile, _SIGMA2_BOUNDS).item()
        return self.smooth(sigma2, best_tau2(sigma2))

    def smooth(self, sigma2: float, tau2: float | np.ndarray) -> Smoothed:
        tau2 = np.broadcast_to(tau2, len(self._observed))
        diameters, variances = np.zeros((2, *self._observed.shape))
        for index, row in enumerate(self._observed):
            nodes = np.flatnonzero(np.isfinite(row))
            prior = tau2[index] * _PRIOR
            system = np.block(
                [
                    [prior[np.ix_(nodes, nodes)] + sigma2 * np.eye(len(nodes)), _LINE[nodes]],
                    [_LINE[nodes].T, np.zeros((2, 2))],
                ]
            )
            links = np.vstack([prior[nodes], _LINE.T])
            weights = np.linalg.solve(system, links)
            diameters[index] = row[nodes] @ weights[:-2]
            variances[index] = np.diag(prior) - (weights * links).sum(axis=0)
        return Smoothed(self._observed, diameters, np.maximum(variances, 1e-9), sigma2, tau2, self.loglik(sigma2, tau2))


def _maximise(function: Callable[[np.ndarray], np.ndarray], bounds: tuple[float, float]) -> np.ndarray:
    """Many functions of one positive number at once: a coarse grid of its logarithm, then golden sections."""
    grid = np.log(np.geomspace(*bounds, 9))
    best = grid[np.argmax([function(np.exp([point])) for point in grid], axis=0)]
    low = np.maximum(best - (grid[1] - grid[0]), grid[0])
    high = np.minimum(best + grid[1] - grid[0], grid[-1])
    inner = low + 0.382 * (high - low)
    height = function(np.exp(inner))
    for _ in range(16):
        probe = np.where(inner - low > high - inner, inner - 0.382 * (inner - low), inner + 0.382 * (high - inner))
        new = function(np.exp(probe))
        inner, loser, height = (
            np.where(new > height, probe, inner),
            np.where(new > height, inner, probe),
            np.maximum(new, height),
        )
        low = np.where(loser < inner, loser, low)
        high = np.where(loser > inner, loser, high)
    return np.exp(inner)
