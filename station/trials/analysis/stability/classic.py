"""Classic AMMI: the joint ANOVA, the SVD of the cell means, and EM where cells are empty."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special
from scipy.sparse import csr_array

from station.trials.analysis.stability.yields import Yields

_MOST_ROUNDS = 20_000
_LEVEL = 0.05
NEAR, FAR = 0.25, 1.0
"""How far outside the observed range EM may go: when the test chose the axes, and when the user did."""


@dataclass(frozen=True)
class AnovaRow:
    source: str
    df: int
    ss: float
    ms: float | None
    f: float | None
    p: float | None


@dataclass(frozen=True)
class Axes:
    """A table's main effects, and the SVD of what is left. Each axis' largest environment loading is positive."""

    mean: float
    genotype_effects: np.ndarray
    environment_effects: np.ndarray
    left: np.ndarray
    values: np.ndarray
    right: np.ndarray

    @classmethod
    def of(cls, table: np.ndarray) -> "Axes":
        count = min(table.shape) - 1
        mean = float(table.mean())
        left, values, right = np.linalg.svd(centred(table), full_matrices=False)
        signs = np.sign(right[np.arange(count), np.abs(right[:count]).argmax(axis=1)])
        effects = table.mean(axis=1) - mean, table.mean(axis=0) - mean
        return cls(mean, *effects, left[:, :count] * signs, values[:count], right[:count].T * signs)

    def table(self, values: np.ndarray) -> np.ndarray:
        """With as many axes as there are ``values``."""
        interaction = self.left[:, : len(values)] * values @ self.right[:, : len(values)].T
        return self.mean + self.genotype_effects[:, np.newaxis] + self.environment_effects + interaction

    @property
    def scores(self) -> np.ndarray:
        """The genotypes', and under them the environments'."""
        return np.vstack([self.left, self.right]) * np.sqrt(self.values)

    @property
    def shares(self) -> np.ndarray:
        return self.values**2 / max(float(self.values @ self.values), 1e-300)


@dataclass(frozen=True)
class Ammi:
    axes: Axes
    kept: int
    fitted: np.ndarray
    shrunk: bool = False


def centred(tables: np.ndarray) -> np.ndarray:
    rows = tables - tables.mean(axis=-1, keepdims=True)
    return rows - rows.mean(axis=-2, keepdims=True)


def anova(yields: Yields) -> list[AnovaRow]:
    """Sequential sums of squares, each tested against the residual."""
    nothing = 0 * yields.block
    values = yields.values - yields.values.mean()
    models = [(nothing, nothing), (yields.environment, nothing), (yields.block, nothing)]
    left = [
        _left_over(values, *model) for model in (*models, (yields.genotype, yields.block), (yields.cell, yields.block))
    ]
    (error_ss, error_df) = left[-1]
    rows = []
    names = "environment", "block(environment)", "genotype", "genotype:environment"
    for name, before, after in zip(names, left, left[1:], strict=False):
        rows.append(_tested(name, before[1] - after[1], max(before[0] - after[0], 0), error_ss, error_df))
    return [*rows, AnovaRow("residual", error_df, error_ss, error_ss / error_df if error_df else None, None, None)]


def _tested(name: str, df: int, ss: float, error_ss: float, error_df: int) -> AnovaRow:
    f = ss / df / (error_ss / error_df) if df > 0 and error_df and error_ss > 1e-12 * ss else None
    return AnovaRow(
        name, df, ss, ss / df if df > 0 else None, f, None if f is None else float(special.fdtrc(df, error_df, f))
    )


def _left_over(values: np.ndarray, many: np.ndarray, few: np.ndarray) -> tuple[float, int]:
    """The residual sum of squares and its df, after two factors. The one with ``many`` levels is absorbed."""
    _, many, sizes = np.unique(many, return_inverse=True, return_counts=True)
    within = values - (np.bincount(many, values) / sizes)[many]
    shared = csr_array((np.ones(len(many)), (many, few)))
    roots, vectors = np.linalg.eigh(np.diag(np.bincount(few)) - (shared.T @ (shared / sizes[:, np.newaxis])).toarray())
    free = roots > 1e-7
    explained = ((np.bincount(few, within) @ vectors[:, free]) ** 2 / roots[free]).sum()
    return max(float(within @ within - explained), 0), len(values) - len(sizes) - int(free.sum())


def em(means: np.ndarray, kept: int, reach: float, tick: Callable[[], None], *, shrink: bool = False) -> Ammi | None:
    """None if it does not settle, or fills a cell ``reach`` times the observed range outside that range.

    Shrinking is Josse and Husson's: each axis loses the share of it that the axes left out suggest is noise.
    """
    empty = np.isnan(means)
    (low, high) = (np.nanmin(means), np.nanmax(means))
    additive = np.nanmean(means, axis=1, keepdims=True) + np.nanmean(means, axis=0) - np.nanmean(means)
    table = np.where(empty, additive, means)
    spread = float(np.nanstd(means))
    for _ in range(_MOST_ROUNDS if means.size < 2000 else _MOST_ROUNDS // 10):
        tick()
        axes = Axes.of(table)
        values = axes.values[:kept]
        if shrink:
            noise = (axes.values[kept:] ** 2).sum() * (max(means.shape) - 1) / max(_freedom(means, kept), 1)
            values = np.maximum(values - noise / np.maximum(values, 1e-300), 0)
        fitted = axes.table(values)
        if np.abs(fitted - table)[empty].max(initial=0) < (1e-7 if shrink else 1e-10) * spread:
            return Ammi(axes, kept, fitted, shrink)
        table[empty] = fitted[empty]
        if kept and max(table.max() - high, low - table.min()) > reach * (high - low):
            return None
    return None if kept else Ammi(axes, 0, fitted)


def _freedom(means: np.ndarray, kept: int) -> int:
    return (len(means) - 1 - kept) * (means.shape[1] - 1 - kept) - int(np.isnan(means).sum())


def steady(means: np.ndarray, kept: int, reach: float, tick: Callable[[], None]) -> Ammi:
    """Plain EM; where that drifts, shrunk; and where that does too, with fewer axes."""
    fit = em(means, kept, reach, tick) if _freedom(means, kept) > 0 or not (kept and np.isnan(means).any()) else None
    fit = fit or (em(means, kept, reach, tick, shrink=True) if _freedom(means, kept) > 0 else None)
    return fit or steady(means, kept - 1, reach, tick)


def cornelius(yields: Yields, error: AnovaRow, tick: Callable[[], None]) -> tuple[list[AnovaRow], int]:
    """The FR test of what each number of axes leaves, and the first number that leaves nothing significant."""
    means = yields.means
    tests = list[AnovaRow]()
    seen = yields.counts > 0
    replicates = 1 / np.mean(1 / yields.counts[seen])
    whole = Axes.of(means) if seen.all() else None
    for kept in range(yields.most_axes):
        if _freedom(means, kept) <= 0 or (whole is None and tests and (tests[-1].p or 0) >= _LEVEL):
            break
        fitted = whole.table(whole.values[:kept]) if whole else _least_squares(means, kept, tick)
        left = replicates * float(((means - fitted)[seen] ** 2).sum())
        tests.append(_tested(str(kept), _freedom(means, kept), left, error.ss, error.df))
    return tests, next((kept for kept, test in enumerate(tests) if (test.p or 0) >= _LEVEL), len(tests))


def _least_squares(means: np.ndarray, kept: int, tick: Callable[[], None]) -> np.ndarray:
    """The fit to the observed cells settles long before the empty ones do, if they ever do."""
    empty = np.isnan(means)
    last = np.inf
    table = np.where(empty, np.nanmean(means, axis=0), means)
    while True:
        tick()
        fitted = (axes := Axes.of(table)).table(axes.values[:kept])
        if (left := ((fitted - table)[~empty] ** 2).sum()) >= last * (1 - 2e-5):
            return fitted
        table[empty] = fitted[empty]
        last = left


def indices(axes: Axes, kept: int) -> tuple[np.ndarray | None, np.ndarray]:
    """Each genotype's ASV, which needs two axes, and its WAAS over those kept. Smaller is more stable."""
    scores = axes.scores[: len(axes.left)]
    shares = axes.shares
    used = max(kept, 1)
    has_two = len(shares) > 1 and shares[1] > 1e-12
    asv = np.hypot(scores[:, 0] * shares[0] / shares[1], scores[:, 1]) if has_two else None
    return asv, np.abs(scores[:, :used]) @ shares[:used] / max(shares[:used].sum(), 1e-300)
