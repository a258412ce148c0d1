"""How many axes to keep. Each number is fitted as the paper's model, which has no remainder."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from station.trials.analysis.stability.classic import Axes
from station.trials.analysis.stability.sampler import Chains
from station.trials.analysis.stability.yields import Yields

_CHAINS = 4
_WARM_UP = 40
_DRAWS = 80
_MOST_AXES = 10


@dataclass(frozen=True)
class Criteria:
    axes: int
    aic: float
    aicc: float
    """The AIC for small samples. The plain one finds an axis in a fifth of the trials that have none."""
    bic: float


def compare(yields: Yields, scale: float, tick: Callable[[], None], *, separate: bool) -> list[Criteria]:
    """Of yields that were divided by ``scale``. It goes two axes past the best."""
    found: list[Criteria] = []
    (genotypes, environments) = yields.shape
    plots = len(yields.values)
    for axes in range(min(yields.most_axes, _MOST_AXES) + 1):
        means = genotypes - 1 + axes * (genotypes + environments - 2 - axes)
        count = means + int(yields.block.max()) + 1 + (environments if separate else 1)
        if found and (axes > best(found) + 2 or means + environments > (yields.counts > 0).sum() or count > plots - 2):
            break
        fit = _least_deviance(yields, axes, tick, separate) + 2 * plots * math.log(scale)
        small = plots / max(plots - count - 1, 1)
        found.append(Criteria(axes, fit + 2 * count, fit + 2 * count * small, fit + math.log(plots) * count))
    return found


def best(criteria: list[Criteria]) -> int:
    return min(criteria, key=lambda each: each.aicc).axes


def aicm(
    yields: Yields, scale: float, axes: int, rng: np.random.Generator, tick: Callable[[], None], *, separate: bool
) -> float:
    """Raftery's, from the mean and variance of the deviance in a short run."""
    chains = Chains(yields, axes, _CHAINS, rng, remainder=False, separate=separate)
    deviances = []
    for _ in range(_WARM_UP + _DRAWS):
        tick()
        chains.step()
        deviances.append(_deviance(chains.squares, chains.error_sd**2, yields.counts.sum(axis=0)))
    drawn = np.array(deviances[_WARM_UP:])
    return float(np.median(drawn.mean(axis=0) + drawn.var(axis=0) / 2)) + 2 * len(yields.values) * math.log(scale)


def _least_deviance(yields: Yields, axes: int, tick: Callable[[], None], separate: bool) -> float:
    """Each round moves the table towards the residuals by no more than its best-known cell allows."""
    table = np.zeros(yields.shape)
    residuals = yields.values
    plots = yields.counts.sum(axis=0)
    last = math.inf
    variances = np.ones(len(plots))
    while True:
        tick()
        moved = table + yields.by_cell(residuals) / variances / (yields.counts / variances).max()
        table = (whole := Axes.of(moved)).table(whole.values[:axes])
        residuals = yields.values - table.ravel()[yields.cell]
        residuals -= (np.bincount(yields.block, residuals) / np.bincount(yields.block))[yields.block]
        squares = np.bincount(yields.environment, residuals**2)
        pooled = max(squares.sum() / plots.sum(), 1e-12)
        variances = np.maximum(squares / plots, pooled / 100) if separate else np.full(len(plots), pooled)
        if (deviance := float(_deviance(squares, variances, plots))) > last - 0.01:
            return deviance
        last = deviance


def _deviance(squares: np.ndarray, variances: np.ndarray, plots: np.ndarray) -> np.ndarray:
    return (plots * np.log(2 * np.pi * variances) + squares / variances).sum(axis=-1)
