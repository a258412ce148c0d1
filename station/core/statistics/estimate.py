"""A figure with its uncertainty."""

import math
from dataclasses import dataclass

import numpy as np

LEVEL = 0.95
Z = 1.959964


@dataclass(frozen=True)
class Estimate:
    mean: float
    sd: float
    low: float
    high: float
    """With ``low``, a 95% interval."""

    def times(self, factor: float) -> "Estimate":
        return Estimate(self.mean * factor, self.sd * factor, self.low * factor, self.high * factor)


def from_draws(
    draws: np.ndarray, weights: np.ndarray | None = None, bounds: tuple[float, float] | None = None
) -> Estimate:
    """Mean, SD and the shortest interval. One that runs to the last draw beside a bound takes in the bound."""
    order = np.argsort(draws, axis=None)
    values = draws.ravel()[order]
    mass = np.ones(len(values)) if weights is None else weights.ravel()[order]
    mass = mass / mass.sum()
    mean = float(mass @ values)
    sd = math.sqrt(mass @ (values - mean) ** 2)
    tails = np.linspace(0, 1 - LEVEL, 101)
    cumulative = np.cumsum(mass) - mass / 2
    lows = np.interp(tails, cumulative, values)
    highs = np.interp(tails + LEVEL, cumulative, values)
    best = int(np.argmin(highs - lows))
    low = float(lows[best])
    high = float(highs[best])
    if bounds:
        reach = 0.02 * (high - low)
        low = bounds[0] if low - bounds[0] < reach else low
        high = bounds[1] if bounds[1] - high < reach else high
    return Estimate(mean, sd, low, high)


def from_share(share: float, count: float) -> Estimate:
    """An observed share of ``count`` items, with Wilson's interval."""
    total = count + Z**2
    centre = (share * count + Z**2 / 2) / total
    sd = math.sqrt(count * share * (1 - share) + Z**2 / 4) / total
    return Estimate(share, sd, min(max(centre - Z * sd, 0), share), max(min(centre + Z * sd, 1), share))
