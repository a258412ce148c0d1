"""Maximising a likelihood whose first parameters are SDs, and walking its profile for intervals and tests.

An SD may take either sign, so that zero is an ordinary point and no bound.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from station.core.statistics.estimate import Z

LEAST_SD = 1e-6
_ZERO_SD = 2e-3
_STEP = 1e-3


@dataclass(frozen=True)
class LikelihoodPoint:
    x: np.ndarray
    cost: float
    """The negative log-likelihood."""
    gradient: np.ndarray
    repeatability: float


Objective = Callable[[np.ndarray], LikelihoodPoint]


def curvature(objective: Objective, at: LikelihoodPoint) -> tuple[np.ndarray, np.ndarray]:
    """The inverse Hessian, made positive, and the slope of the repeatability."""
    near = [objective(at.x + step) for step in _STEP * np.eye(len(at.x))]
    hessian = np.nan_to_num([(point.gradient - at.gradient) / _STEP for point in near])
    values, vectors = np.linalg.eigh((hessian + hessian.T) / 2)
    slope = np.array([(point.repeatability - at.repeatability) / _STEP for point in near])
    return vectors / np.maximum(np.abs(values), 1e-3) @ vectors.T, slope


def descend(
    objective: Objective, at: LikelihoodPoint, inverse: np.ndarray, tolerance: float
) -> tuple[LikelihoodPoint, bool]:
    """BFGS, which stays in the directions that ``inverse`` spans. Also says whether it converged."""
    for _ in range(150):
        step = -inverse @ at.gradient
        if not (gain := -at.gradient @ step) > 2 * tolerance:
            return at, True
        share = min(1, max(1, np.abs(at.x).max() / 2) / np.abs(step).max())
        for _ in range(12):
            if (new := objective(at.x + share * step)).cost <= at.cost - 1e-4 * share * gain:
                break
            share /= 3
        else:  # Rounding hides what is left to gain.
            return at, gain < 0.01
        moved = new.x - at.x
        change = new.gradient - at.gradient
        at = new
        if (bend := moved @ change) > 0:
            turn = np.eye(len(moved)) - np.outer(moved, change) / bend
            inverse = turn @ inverse @ turn.T + np.outer(moved, moved) / bend
        else:
            inverse = 2 * inverse
    return at, False


def maximise(
    objective: Objective, start: LikelihoodPoint, sds: int, tolerance: float, inverse: np.ndarray | None = None
) -> tuple[LikelihoodPoint, bool]:
    best, converged = descend(
        objective, start, curvature(objective, start)[0] if inverse is None else inverse, tolerance
    )
    x = best.x.copy()
    x[:sds] = np.where(np.abs(x[:sds]) < _ZERO_SD, 0, np.abs(x[:sds]))
    return best if np.array_equal(x, best.x) else objective(x), converged


class Profile:
    def __init__(self, objective: Objective, best: LikelihoodPoint, most_sd: float) -> None:
        self._objective = objective
        self.best = best
        self._most = most_sd
        self.inverse, self._slope = curvature(objective, best)
        self._edge: list[LikelihoodPoint] = []

    def interval(self, index: int) -> tuple[float, float]:
        """Of an SD, at 95%."""
        direction = np.eye(len(self.best.x))[index]
        sd = self.best.x[index]
        low, high = (abs(float(self._walk(direction, room).x[index])) for room in (-sd, self._most - sd))
        return low * (low > LEAST_SD), high

    def repeatability(self) -> tuple[float, float]:
        """Its range on the edge of the likelihood region. Ask for the SDs' intervals first."""
        if self.best.repeatability > 0.01:
            for room in (-2 * self.best.repeatability, 1):
                self._walk(self._slope, room)
        values = [point.repeatability for point in (self.best, *self._edge)]
        return round(min(values), 6), max(values)

    def statistic(self, index: int, tolerance: float) -> float:
        """Of the likelihood-ratio test that an SD is zero."""
        x = self.best.x.copy()
        x[index] = 0
        start = self._objective(x)
        inverse = _across(curvature(self._objective, start)[0], np.eye(len(x))[index])
        return max(2 * float(descend(self._objective, start, inverse, tolerance)[0].cost - self.best.cost), 0)

    def _walk(self, direction: np.ndarray, room: float) -> LikelihoodPoint:
        """Moves ``direction @ x`` by up to ``room``, until the root of the deviance is ``Z``."""
        best = self.best
        variance = direction @ self.inverse @ direction
        across = _across(self.inverse, direction)
        path = self.inverse @ direction / variance * np.sign(room)
        at = best
        inside = 0.0
        outside = math.inf
        distance = min(Z * math.sqrt(variance), abs(room), 1 + abs(direction @ best.x))
        for _ in range(12 if room else 0):
            start = self._objective(best.x + distance * path)
            at = descend(self._objective, start, across, 0.01)[0] if math.isfinite(start.cost) else at
            root = math.sqrt(2 * max(at.cost - best.cost, 1e-9)) if math.isfinite(start.cost) else math.inf
            if abs(root - Z) < 0.02 or (root < Z and distance >= abs(room)):
                break
            inside, outside = (distance, outside) if root < Z else (inside, distance)
            path = (at.x - best.x) / distance if root < 2 * Z else path
            guess = distance + (Z - root) * root / max(at.gradient @ path, 1e-9)
            distance = min(guess if inside < guess < outside else (inside + outside) / 2, 3 * distance, abs(room))
        self._edge.append(at)
        return at


def _across(inverse: np.ndarray, direction: np.ndarray) -> np.ndarray:
    along = inverse @ direction
    return inverse - np.outer(along, along) / (direction @ along)
