"""A germination test's percentages, replicate tolerance and speed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from station.core.statistics.estimate import Estimate, from_share

OUTCOMES = ("normal", "abnormal", "hard", "fresh", "dead")
"""In the order in which ties are broken when rounding."""

_REPLICATE_SEEDS = 100
_RANGE_QUANTILES = {2: 3.17, 3: 3.68, 4: 3.98}


@dataclass(frozen=True)
class Replicate:
    seeds: int
    normal: int
    percent: int


@dataclass(frozen=True)
class Tolerance:
    observed_range: int
    tolerated_range: int
    within: bool


@dataclass(frozen=True)
class Speed:
    gsi: float
    """Maguire's index over all seeds sown."""
    gsi_per_100: float
    mgt_days: float | None
    t50_days: float | None
    """Farooq's: the day on which half of the final number is reached."""
    t50_coolbear_days: float | None


@dataclass(frozen=True)
class Germination:
    seeds: int
    counts: dict[str, int]
    percentages: dict[str, int]
    normal_share: Estimate
    replicates: list[Replicate]
    tolerance: Tolerance | None
    """None for a single replicate."""


def whole_percent(part: int, total: int) -> int:
    """Halves go upward, which ``round`` does not do."""
    return (200 * part + total) // (2 * total)


def percentages(counts: Sequence[int]) -> list[int]:
    """Whole percentages of the five outcomes that total 100."""
    total = sum(counts)
    result = [whole_percent(counts[0], total)] + [100 * count // total for count in counts[1:]]
    by_fraction = sorted(range(1, len(counts)), key=lambda index: -(100 * counts[index] % total))
    for index in by_fraction[: 100 - sum(result)]:
        result[index] += 1
    return result


def tolerated_range(mean_percent: int, replicates: int, seeds_per_replicate: float) -> int:
    """The greatest tolerated difference between replicates: Miles' formula, rounded as the tables are."""
    quantile = _RANGE_QUANTILES.get(replicates)
    if quantile is None:
        from scipy.stats import studentized_range

        quantile = round(float(studentized_range.ppf(0.975, replicates, np.inf)), 2)
    p = min(max(mean_percent, 2), 99)
    hundredths = math.floor(100 * quantile * math.sqrt((p - 0.5) * (100.5 - p) / seeds_per_replicate) + 0.5)
    return (hundredths + 20) // 100


def pool(sizes: Sequence[int]) -> list[int]:
    """The replicate, from 0, of each box: neighbouring boxes pooled into about 100 seeds, two pools or more."""
    total = sum(sizes)
    pools = max(2, round(total / _REPLICATE_SEEDS))
    middles = np.cumsum(sizes) - np.array(sizes) / 2
    return np.unique((middles * pools / total).astype(int), return_inverse=True)[1].tolist()


def summarise(boxes: np.ndarray) -> Germination:
    """From each box's final count of the five outcomes."""
    pools = pool(boxes.sum(axis=1).tolist())
    pooled = np.zeros((max(pools) + 1, len(OUTCOMES)), int)
    np.add.at(pooled, pools, boxes)
    replicates = [Replicate(sum(row), row[0], whole_percent(row[0], sum(row))) for row in pooled.tolist()]
    counts = pooled.sum(axis=0).tolist()
    seeds = sum(counts)
    rounded = percentages(counts)
    tolerance = None
    if len(replicates) > 1:
        observed = max(r.percent for r in replicates) - min(r.percent for r in replicates)
        tolerated = tolerated_range(rounded[0], len(replicates), seeds / len(replicates))
        tolerance = Tolerance(observed, tolerated, observed <= tolerated)
    return Germination(
        seeds,
        dict(zip(OUTCOMES, counts, strict=True)),
        dict(zip(OUTCOMES, rounded, strict=True)),
        from_share(counts[0] / seeds, seeds),
        replicates,
        tolerance,
    )


def speed(days: Sequence[int], new_normal: Sequence[int], sown: int) -> Speed:
    """From the normal seedlings that are new at each count, counts with none included."""
    t = np.array(days)
    n = np.array(new_normal)
    gsi = float((n / t).sum())
    total = int(n.sum())
    reached = np.cumsum(n)

    def day_reaching(target: float) -> float | None:
        after = int(np.searchsorted(reached, target))
        if not total or after == 0:
            return None
        return float(np.interp(target, reached[after - 1 : after + 1], t[after - 1 : after + 1]))

    mean_time = float(n @ t / total) if total else None
    return Speed(gsi, 100 * gsi / sown, mean_time, day_reaching(total / 2), day_reaching((total + 1) / 2))
