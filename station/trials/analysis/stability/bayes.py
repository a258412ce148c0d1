"""Bayesian AMMI: chains that run until they have converged, with each draw's axes aligned."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from station.core.statistics import chains as diagnostics
from station.trials.analysis.stability import criteria
from station.trials.analysis.stability.classic import Axes, centred
from station.trials.analysis.stability.criteria import Criteria
from station.trials.analysis.stability.sampler import Chains
from station.trials.analysis.stability.yields import Yields

_WARM_UP = 100
_FIRST_ROUND = 400
_MOST_STEPS = 12_000
_MOST_STORED = 12_000_000


@dataclass(frozen=True)
class AmmiPosterior:
    """Its draws are chains by draws by items, in the yields' unit."""

    kept: int
    criteria: list[Criteria]
    aicm: list[float]
    table: np.ndarray
    table_sd: np.ndarray
    effects: np.ndarray
    singular_values: np.ndarray
    shares: np.ndarray
    variances: dict[str, np.ndarray]
    scores: np.ndarray
    """The mean on each axis: the genotypes', and under them the environments'."""
    spreads: np.ndarray
    """The covariance of each one's first two scores."""
    wins: np.ndarray
    """Each genotype's chance to be the best in each environment, and then in each of ``sites``."""
    sites: dict[str, list[int]]
    max_rhat: float | None
    min_ess: float | None

    @property
    def converged(self) -> bool:
        return diagnostics.is_enough(self.max_rhat, self.min_ess)


class SamplerRun:
    """Chains that have warmed up. They see standardised yields, so that the unit cannot matter."""

    def __init__(
        self,
        yields: Yields,
        axes: int | None,
        rng: np.random.Generator,
        tick: Callable[[], None],
        *,
        remainder: bool = True,
        separate: bool = False,
        count: int | None = None,
    ) -> None:
        self.centres = np.bincount(yields.environment, yields.values) / np.bincount(yields.environment)
        deviations = yields.values - self.centres[yields.environment]
        self.scale = float(deviations.std())
        self._tick = tick
        standard = replace(yields, values=(deviations / self.scale).round(9))
        self.criteria = criteria.compare(standard, self.scale, tick, separate=separate) if axes is None else []
        self.kept = criteria.best(self.criteria) if axes is None else axes
        self.aicm = partial(criteria.aicm, standard, self.scale, rng=rng, tick=tick, separate=separate)
        count = count or int(np.clip(12_000 // yields.counts.size, 4, 24))
        # Even with none kept, one axis lets good genotypes gain more in some environments than in others.
        self.chains = Chains(
            standard, max(self.kept, axes is None), count, rng, remainder=remainder and axes != 0, separate=separate
        )
        self.mean(_WARM_UP // 2)

    def draw(self) -> np.ndarray:
        self._tick()
        self.chains.step()
        return self.centres + self.scale * self.chains.tables

    def mean(self, steps: int) -> np.ndarray:
        return sum(self.draw().mean(axis=0) for _ in range(steps)) / np.array(steps)


class _Tally:
    """What is summed as the chains run, since the tables themselves would not fit in memory."""

    def __init__(self, reference: np.ndarray, axes: int, weights: np.ndarray) -> None:
        self._axes = axes
        self._weights = weights
        self.reference = reference
        self.count = 0
        self.shares = np.zeros(axes)
        self._target = Axes.of(reference).scores[:, :axes]
        self.moments = np.zeros((2, *reference.shape))
        self.wins = np.zeros((len(reference), weights.shape[1]))
        self.scores = 0 * self._target
        self.products = np.zeros((len(self._target), axes, axes))

    def add(self, tables: np.ndarray) -> np.ndarray:
        """Returns their singular values."""
        away = tables - self.reference
        interaction = centred(tables)
        self.count = self.count + len(tables)
        self.moments = self.moments + np.array([away.sum(axis=0), (away**2).sum(axis=0)])
        np.add.at(self.wins, ((tables @ self._weights).argmax(axis=1), np.arange(self.wins.shape[1])), 1)
        squares, right = np.linalg.eigh(interaction.mT @ interaction)
        values = np.sqrt(np.abs(squares[:, ::-1][:, : self._axes]))
        right = right[..., ::-1][..., : self._axes]
        self.shares += (values**2 / np.maximum(squares.sum(axis=1, keepdims=True), 1e-300)).sum(axis=0)
        roots = np.sqrt(np.maximum(values, 1e-9 * np.abs(self.reference).max()))[:, np.newaxis]
        scores = np.concatenate([interaction @ right / roots, right * roots], axis=1)
        # Axes change sign and trade places between draws. Procrustes' rotation undoes both.
        first, _, second = np.linalg.svd(scores.mT @ self._target)
        scores = scores @ (first @ second)
        self.scores += scores.sum(axis=0)
        self.products += scores.transpose(1, 2, 0) @ scores.transpose(1, 0, 2)
        return values


def sample(yields: Yields, run: SamplerRun, most_steps: int = _MOST_STEPS) -> AmmiPosterior:
    names = np.array(yields.locations)
    (genotypes, environments) = yields.shape
    sites = {name: np.flatnonzero(names == name).tolist() for name in dict.fromkeys(yields.locations) if name}
    sites = {name: own for name, own in sites.items() if len(own) > 1}
    weights = np.column_stack([np.eye(environments), *(names == name for name in sites)])
    tally = _Tally(run.mean(_WARM_UP // 2), min(max(run.kept, 2), yields.most_axes), weights)
    rows: list[np.ndarray] = []
    thinning = 1
    while True:
        for _ in range(max(len(rows) // 4, min(_FIRST_ROUND, most_steps) - len(rows))):
            for _ in range(thinning):
                tables = run.draw()
            values = tally.add(tables)
            means = tables.mean(axis=2)
            chains = run.chains
            variances = run.scale**2 * np.column_stack([chains.genotype_variance, chains.error_sd**2])
            rows.append(np.column_stack([means - means.mean(axis=1, keepdims=True), values[:, : run.kept], variances]))
        draws = np.stack(rows, axis=1)
        is_last = len(rows) * thinning >= most_steps
        if is_last or diagnostics.may_have_converged(draws):
            max_rhat, min_ess = diagnostics.worst(draws)
            if is_last or diagnostics.is_enough(max_rhat, min_ess):
                break
        if draws.size > _MOST_STORED:
            rows = rows[::2]
            thinning = 2 * thinning
    effects, values, variances = np.split(draws, [genotypes, genotypes + run.kept], axis=2)
    labels = ["residual"] if variances.shape[2] == 2 else [f"residual {name}" for name in yields.environments]
    mean, square = tally.moments / tally.count
    scores = tally.scores / tally.count
    spreads = (tally.products / tally.count - scores[..., np.newaxis] * scores[:, np.newaxis])[:, :2, :2]
    return AmmiPosterior(
        run.kept,
        run.criteria,
        [run.aicm(each.axes) for each in run.criteria],
        tally.reference + mean,
        np.sqrt(np.abs(square - mean**2)),
        effects,
        values,
        tally.shares / tally.count,
        dict(zip(["genotype", *labels], variances.transpose(2, 0, 1), strict=True)),
        scores,
        spreads,
        tally.wins / tally.count,
        sites,
        max_rhat,
        min_ess,
    )
