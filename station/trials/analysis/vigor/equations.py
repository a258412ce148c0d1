"""The mixed-model equations, with the nested terms eliminated."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from station.trials.analysis.vigor.design import GENOTYPE, Design

Variances = Mapping[str, float]


@dataclass(frozen=True)
class Effects:
    crossed: np.ndarray
    by_term: dict[str, np.ndarray]
    fitted: np.ndarray


@dataclass(frozen=True)
class Reduced:
    """A right-hand side, with the nested terms eliminated."""

    nested: list[np.ndarray]
    crossed: np.ndarray


class Nesting:
    """The nested terms alone, as if the crossed effects were known."""

    def __init__(self, design: Design, totals: np.ndarray, variances: Variances) -> None:
        """``totals`` are the weights, summed for each group of the lowest level."""
        self.design = design
        self.totals = []
        self.kept = list[np.ndarray]()
        self.spread = []
        for index, level in enumerate(design.levels):
            totals = level.to_groups @ (totals * self.kept[-1]) if index else totals
            self.totals.append(totals)
            self.kept.append(1 / (1 + variances[level.name] * totals))
            self.spread.append(variances[level.name] * self.kept[-1])

    @property
    def log_determinant(self) -> float:
        return -sum(float(np.log(kept).sum()) for kept in self.kept)

    def passed_up(self, sums: np.ndarray) -> list[np.ndarray]:
        upper = [level.to_groups @ (sums * self.kept[0]) for level in self.design.levels[1:]]
        return [sums, *upper]


class Equations(Nesting):
    def __init__(self, design: Design, weights: np.ndarray, variances: Variances, *, intercept: bool = True) -> None:
        super().__init__(design, design.sums(weights), variances)
        width = design.width
        self.weights = weights
        self.variances = variances
        links = weights
        diagonal = np.zeros(width)
        upper = np.zeros(width * width)
        self.links: list[np.ndarray] = []
        for level, kept, spread in zip(design.levels, self.kept, self.spread, strict=True):
            self.links.append(links := level.to_entries @ links)
            shrunk = links * spread.take(level.rows)
            diagonal += level.by_column @ (shrunk * links)
            upper += level.products(shrunk, links)
            links = links * kept.take(level.rows)
        self.information = (design.kinds_to_cells @ (design.to_kinds @ weights) - upper).reshape(width, width)
        self.information -= upper.reshape(width, width).T
        self.information.flat[:: width + 1] -= diagonal
        self._scales = np.full(width, float(intercept))
        for name, span in design.spans.items():
            self._scales[span] = np.sqrt(variances[name])
        system = self._scales * self.information * self._scales[:, np.newaxis]
        system.flat[intercept * (width + 1) :: width + 1] += 1
        self._root, failed = lapack.dpotrf(system.T, lower=True, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError

    @property
    def log_determinant(self) -> float:
        return super().log_determinant + 2 * float(np.log(self._root.diagonal()).sum())

    def reduce(self, values: np.ndarray) -> Reduced:
        design = self.design
        nested = self.passed_up(design.sums(values))
        crossed = design.kinds_to_columns @ (design.to_kinds @ values)
        for level, links, spread, sums in zip(design.levels, self.links, self.spread, nested, strict=True):
            crossed -= level.by_column @ (links * (spread * sums).take(level.rows))
        return Reduced(nested, crossed)

    def whiten(self, crossed: np.ndarray) -> np.ndarray:
        return lapack.dtrtrs(self._root, self._scales * crossed, lower=True)[0]

    def colour(self, white: np.ndarray) -> np.ndarray:
        """After ``whiten`` this solves for the crossed effects. Of standard normals, it gives their errors."""
        return self._scales * lapack.dtrtrs(self._root, white, lower=True, trans=1)[0]

    def pull(self, index: int, crossed: np.ndarray) -> np.ndarray:
        level = self.design.levels[index]
        return level.by_row @ (self.links[index] * crossed.take(level.columns))

    def solve(self, values: np.ndarray) -> Effects:
        """``values`` are the observations times their weights."""
        design = self.design
        reduced = self.reduce(values)
        crossed = self.colour(self.whiten(reduced.crossed))
        by_term = {name: crossed[span] for name, span in design.spans.items()}
        above = np.zeros(1)
        for index, level in reversed(list(enumerate(design.levels))):
            left = reduced.nested[index] - self.totals[index] * above - self.pull(index, crossed)
            by_term[level.name] = self.spread[index] * left
            above = (above + by_term[level.name])[level.group_of]
        return Effects(crossed, by_term, above + design.crossed_part(crossed))

    @cached_property
    def errors(self) -> "Errors":
        """Only those elements of the inverse that the design links."""
        design = self.design
        inverse = lapack.dpotri(self._root, lower=True)[0]
        covariance = self._scales * (inverse + np.tril(inverse, -1).T) * self._scales[:, np.newaxis]
        own = covariance.diagonal()
        by_term = {name: own[span] for name, span in design.spans.items()}
        # Of the sum of the nested effects above a level: its variance, and its covariance at each entry.
        above = np.zeros(1)
        with_above = np.zeros(1)
        for index, level in reversed(list(enumerate(design.levels))):
            links, totals, kept, spread = (part[index] for part in (self.links, self.totals, self.kept, self.spread))
            carried = level.carried(links, covariance)
            square = level.by_row @ (links * carried)
            mixed = level.by_row @ (links * with_above)
            by_term[level.name] = spread + spread**2 * (totals**2 * above + 2 * totals * mixed + square)
            above = (spread + kept**2 * above - 2 * kept * spread * mixed + spread**2 * square)[level.group_of]
            with_above = (kept[level.rows] * with_above - spread[level.rows] * carried) @ level.to_entries
        return Errors(by_term, above + 2 * with_above + design.crossed_variance(covariance))

    def repeatability(self) -> float:
        """Cullis': one less the mean error variance of a difference of genotypes, over twice their variance."""
        level = self.design.levels[-1]
        spread = self.spread[-1]
        errors = self.errors.by_term[GENOTYPE]
        shared = self.whiten(level.by_column @ (self.links[-1] * spread[level.rows]))
        mean_error = (errors.sum() - (spread.sum() + shared @ shared) / level.size) / (level.size - 1)
        return max(1 - float(mean_error) / self.variances[GENOTYPE], 0)


@dataclass(frozen=True)
class Errors:
    """Variances of prediction errors."""

    by_term: dict[str, np.ndarray]
    fitted: np.ndarray
