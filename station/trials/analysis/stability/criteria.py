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
    """The information criteria of the model with a number of axes. Lower is better."""

    axes: int
    aic: float
    aicc: float
    """The AIC for small samples. The plain one finds an axis in a fifth of the trials that have none."""
    bic: float


def compare(yields: Yields, scale: float, tick: Callable[[], None], *, separate: bool) -> list[Criteria]:
    """The criteria from no axes up to two past the best. The yields were divided by ``scale``; the criteria are not."""
    genotypes, environments = yields.shape
    plots = len(yields.values)
    observed_cells = (yields.counts > 0).sum()
    blocks = int(yields.block.max()) + 1  # These take in the environments' means.
    error_variances = environments if separate else 1
    found: list[Criteria] = []
    for axes in range(min(yields.most_axes, _MOST_AXES) + 1):
        table_parameters = genotypes - 1 + axes * (genotypes + environments - 2 - axes)
        parameters = table_parameters + blocks + error_variances
        is_saturated = table_parameters + environments > observed_cells or parameters > plots - 2
        if found and (is_saturated or axes > best(found) + 2):
            break
        deviance = _least_deviance(yields, axes, tick, separate) + 2 * plots * math.log(scale)
        small_sample_factor = plots / max(plots - parameters - 1, 1)
        found.append(
            Criteria(
                axes=axes,
                aic=deviance + 2 * parameters,
                aicc=deviance + 2 * parameters * small_sample_factor,
                bic=deviance + math.log(plots) * parameters,
            )
        )
    return found


def best(criteria: list[Criteria]) -> int:
    """The number of axes with the lowest AICc."""
    return min(criteria, key=lambda each: each.aicc).axes


def aicm(
    yields: Yields, scale: float, axes: int, rng: np.random.Generator, tick: Callable[[], None], *, separate: bool
) -> float:
    """Raftery's AICM, from the mean and variance of the deviance in a short run: the median over the chains."""
    chains = Chains(yields, axes, _CHAINS, rng, remainder=False, separate=separate)
    deviances = []
    for _ in range(_WARM_UP + _DRAWS):
        tick()
        chains.step()
        deviances.append(_deviance(chains.residual_squares, chains.error_sd**2, yields.counts.sum(axis=0)))
    drawn = np.array(deviances[_WARM_UP:])
    by_chain = drawn.mean(axis=0) + drawn.var(axis=0) / 2
    return float(np.median(by_chain)) + 2 * len(yields.values) * math.log(scale)


def _least_deviance(yields: Yields, axes: int, tick: Callable[[], None], separate: bool) -> float:
    """The deviance at the maximum likelihood, with fixed blocks, by majorisation of the weighted low-rank fit.

    Each round moves the table towards the residuals by no more than its best-known cell allows, cuts it back to its
    first axes, and then fits the blocks and the error variances anew.
    """
    plots = yields.counts.sum(axis=0)
    table = np.zeros(yields.shape)
    residuals = yields.values
    variances = np.ones(len(plots))
    last_deviance = math.inf
    while True:
        tick()
        greatest_weight = (yields.counts / variances).max()
        moved = table + yields.by_cell(residuals) / variances / greatest_weight
        table = Axes.of(moved).truncated(axes)

        residuals = yields.values - table.ravel()[yields.cell]
        block_means = np.bincount(yields.block, residuals) / np.bincount(yields.block)
        residuals -= block_means[yields.block]

        squares = np.bincount(yields.environment, residuals**2)
        pooled = max(squares.sum() / plots.sum(), 1e-12)
        variances = np.maximum(squares / plots, pooled / 100) if separate else np.full(len(plots), pooled)
        deviance = float(_deviance(squares, variances, plots))
        if deviance > last_deviance - 0.01:
            return deviance
        last_deviance = deviance


def _deviance(squares: np.ndarray, variances: np.ndarray, plots: np.ndarray) -> np.ndarray:
    """-2 log L of normal errors, from each environment's residual sum of squares, variance and number of plots."""
    return (plots * np.log(2 * np.pi * variances) + squares / variances).sum(axis=-1)
