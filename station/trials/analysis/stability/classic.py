"""Classic AMMI: the SVD of the cell means, EM where cells are empty, and the test for the number of axes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from station.trials.analysis.stability.anova import AnovaRow, f_test
from station.trials.analysis.stability.yields import Yields

_MOST_ROUNDS = 20_000
_LARGE_TABLE = 2000
"""With this many cells, EM gets a tenth of the rounds."""
_SIGNIFICANCE = 0.05
NEAR = 0.25
"""How far outside the observed range EM may fill a cell, as a share of that range, when the test chose the axes."""
FAR = 1.0
"""The same, when the user chose them."""


@dataclass(frozen=True)
class Axes:
    """A table's main effects, and the SVD of its interaction: ``left @ diag(values) @ right.T``."""

    mean: float
    genotype_effects: np.ndarray
    environment_effects: np.ndarray
    left: np.ndarray
    """Genotypes by axes."""
    values: np.ndarray
    """The singular values, greatest first."""
    right: np.ndarray
    """Environments by axes. Each axis' largest loading is positive."""

    @classmethod
    def of(cls, table: np.ndarray) -> "Axes":
        count = min(table.shape) - 1
        mean = float(table.mean())
        u, singular_values, vt = np.linalg.svd(double_centred(table), full_matrices=False)
        largest = np.abs(vt[:count]).argmax(axis=1)
        signs = np.sign(vt[np.arange(count), largest])
        return cls(
            mean=mean,
            genotype_effects=table.mean(axis=1) - mean,
            environment_effects=table.mean(axis=0) - mean,
            left=u[:, :count] * signs,
            values=singular_values[:count],
            right=vt[:count].T * signs,
        )

    def table(self, values: np.ndarray) -> np.ndarray:
        """The table of the main effects and the first axes, with these as their singular values."""
        interaction = self.left[:, : len(values)] * values @ self.right[:, : len(values)].T
        return self.mean + self.genotype_effects[:, np.newaxis] + self.environment_effects + interaction

    def truncated(self, kept: int) -> np.ndarray:
        """The table of the main effects and the first ``kept`` axes."""
        return self.table(self.values[:kept])

    @property
    def scores(self) -> np.ndarray:
        """The symmetrically scaled scores on each axis: the genotypes', and under them the environments'."""
        return np.vstack([self.left, self.right]) * np.sqrt(self.values)

    @property
    def shares(self) -> np.ndarray:
        """Each axis' share of the interaction's sum of squares."""
        return self.values**2 / max(float(self.values @ self.values), 1e-300)


@dataclass(frozen=True)
class Ammi:
    """A fitted AMMI model: all axes of the completed table, how many of them are kept, and the table it predicts."""

    axes: Axes
    kept: int
    fitted: np.ndarray
    shrunk: bool = False


def double_centred(tables: np.ndarray) -> np.ndarray:
    """The interaction of a table, or of each in a stack: what its row and column means leave."""
    rows = tables - tables.mean(axis=-1, keepdims=True)
    return rows - rows.mean(axis=-2, keepdims=True)


def fit(means: np.ndarray, kept: int, reach: float, tick: Callable[[], None]) -> Ammi:
    """Fit by plain EM; where that drifts, by shrunk EM; and where that does too, with fewer axes."""
    has_df = _residual_df(means, kept) > 0
    found = None
    if has_df or kept == 0 or not np.isnan(means).any():
        found = _em(means, kept, reach, tick)
    if found is None and has_df:
        found = _em(means, kept, reach, tick, shrink=True)
    return found or fit(means, kept - 1, reach, tick)


def _em(means: np.ndarray, kept: int, reach: float, tick: Callable[[], None], *, shrink: bool = False) -> Ammi | None:
    """Gauch and Zobel's EM-AMMI: fit the completed table, and fill its empty cells from the fit, until they settle.

    None if they do not, or if one goes ``reach`` times the observed range outside that range.
    Shrinking is Josse and Husson's: each axis loses the share of it that the axes left out suggest is noise.
    """
    empty = np.isnan(means)
    low = np.nanmin(means)
    high = np.nanmax(means)
    tolerance = (1e-7 if shrink else 1e-10) * float(np.nanstd(means))
    additive = np.nanmean(means, axis=1, keepdims=True) + np.nanmean(means, axis=0) - np.nanmean(means)
    table = np.where(empty, additive, means)
    for _ in range(_MOST_ROUNDS if means.size < _LARGE_TABLE else _MOST_ROUNDS // 10):
        tick()
        axes = Axes.of(table)
        values = axes.values[:kept]
        if shrink:
            noise = (axes.values[kept:] ** 2).sum() * (max(means.shape) - 1) / max(_residual_df(means, kept), 1)
            values = np.maximum(values - noise / np.maximum(values, 1e-300), 0)
        fitted = axes.table(values)
        if np.abs(fitted - table)[empty].max(initial=0) < tolerance:
            return Ammi(axes, kept, fitted, shrunk=shrink)
        table[empty] = fitted[empty]
        overshoot = max(table.max() - high, low - table.min())
        if kept and overshoot > reach * (high - low):
            return None
    return None if kept else Ammi(axes, 0, fitted)


def _residual_df(means: np.ndarray, kept: int) -> int:
    """The degrees of freedom of the interaction that ``kept`` axes leave."""
    genotypes, environments = means.shape
    return (genotypes - 1 - kept) * (environments - 1 - kept) - int(np.isnan(means).sum())


def cornelius(yields: Yields, error: AnovaRow, tick: Callable[[], None]) -> tuple[list[AnovaRow], int]:
    """Cornelius' FR test of what each number of axes leaves, and the first number that leaves nothing significant.

    With empty cells each test needs an iterative fit, so the tests stop at that number.
    """
    means = yields.means
    observed = yields.counts > 0
    replicates = 1 / np.mean(1 / yields.counts[observed])  # The harmonic mean.
    complete = Axes.of(means) if observed.all() else None
    tests: list[AnovaRow] = []
    for kept in range(yields.most_axes):
        df = _residual_df(means, kept)
        if df <= 0:
            break
        fitted = complete.truncated(kept) if complete else _least_squares(means, kept, tick)
        residual_ss = replicates * float(((means - fitted)[observed] ** 2).sum())
        tests.append(f_test(str(kept), df, residual_ss, error))
        if complete is None and _is_insignificant(tests[-1]):
            break
    enough = next((kept for kept, test in enumerate(tests) if _is_insignificant(test)), len(tests))
    return tests, enough


def _is_insignificant(test: AnovaRow) -> bool:
    return test.p is not None and test.p >= _SIGNIFICANCE


def _least_squares(means: np.ndarray, kept: int, tick: Callable[[], None]) -> np.ndarray:
    """Run EM until the fit to the observed cells settles. That is long before the empty ones do, if they ever do."""
    empty = np.isnan(means)
    table = np.where(empty, np.nanmean(means, axis=0), means)
    last_ss = np.inf
    while True:
        tick()
        fitted = Axes.of(table).truncated(kept)
        residual_ss = ((fitted - table)[~empty] ** 2).sum()
        if residual_ss >= last_ss * (1 - 2e-5):
            return fitted
        table[empty] = fitted[empty]
        last_ss = residual_ss


def asv(axes: Axes) -> np.ndarray | None:
    """Each genotype's AMMI stability value, after Purchase. Smaller is more stable. None with no second axis."""
    shares = axes.shares
    if len(shares) < 2 or not shares[1] > 1e-12:
        return None
    scores = axes.scores[: len(axes.left)]
    return np.hypot(scores[:, 0] * shares[0] / shares[1], scores[:, 1])


def waas(axes: Axes, kept: int) -> np.ndarray:
    """Each genotype's weighted average of absolute scores, on the axes kept or else the first. Smaller is stabler."""
    used = max(kept, 1)
    scores = axes.scores[: len(axes.left)]
    weights = axes.shares[:used]
    return np.abs(scores[:, :used]) @ weights / max(weights.sum(), 1e-300)
