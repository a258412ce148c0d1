"""Gibbs sampling of the Bayesian AMMI model, with all chains in each array's first dimension.

A cell is its environment's mean plus U Vᵀ plus a remainder. U is standard normal. The first column of V is a
constant, which makes that of U the genotypes' random effects; each other column is normal with an SD of its own.
So is each environment's remainder.
Every step is then a normal draw, in which a lost plot simply has no weight. The SVD of a drawn table gives that
draw's ordered singular values and orthonormal vectors.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from station.trials.analysis.stability.yields import Yields

MEAN_SD, EFFECT_SD, ERROR_SD = 10.0, 1.0, 2.0
"""The priors' scales, for standardised yields. Those of SDs are half-normal."""


class Chains:
    def __init__(
        self, yields: Yields, axes: int, count: int, rng: np.random.Generator, *, remainder: bool, separate: bool
    ) -> None:
        self._rng = rng
        self._yields = yields
        self._has_remainder = remainder
        self._separate = separate
        (genotypes, environments) = yields.shape
        self._counts = yields.counts
        self._plots = csr_array(
            (np.ones(len(yields.cell)), (yields.cell, yields.block)), (self._counts.size, yields.block.max() + 1)
        )
        self._block_sizes = np.bincount(yields.block)
        self._home = yields.environment[np.unique(yields.block, return_index=True)[1]]
        self._in_environment = np.eye(environments)[self._home]
        self._alike = np.unique(self._counts, axis=0, return_index=True, return_inverse=True)[1:]
        self.observe(yields.values)
        self.means = np.zeros((count, environments))
        self.blocks = np.zeros((count, len(self._home)))
        self.sds = rng.uniform(0.1, 0.8, (count, axes + 1))
        self.left = rng.standard_normal((count, genotypes, axes + 1))
        self.right = rng.standard_normal((count, environments, axes + 1)) * self.sds[:, np.newaxis]
        self.right[..., 0] = self.sds[:, :1]
        self.remainder_sd = rng.uniform(0.1, 0.5, (count, environments)) * remainder
        self.block_sd = rng.uniform(0.1, 0.5, count)
        self.error_sd = rng.uniform(0.4, 1, (count, 1))
        self.cells = np.zeros((count, *yields.shape))
        self.squares = np.zeros((count, environments))

    def observe(self, values: np.ndarray) -> None:
        yields = self._yields
        self._cell_sums = yields.by_cell(values)
        self._block_sums = np.bincount(yields.block, values)
        self._total_squares = np.bincount(yields.environment, values**2)

    @property
    def tables(self) -> np.ndarray:
        """Each genotype's mean yield over the blocks of each environment."""
        return self.cells + (self.blocks @ self._in_environment / self._in_environment.sum(axis=0))[:, np.newaxis]

    @property
    def genotype_variance(self) -> np.ndarray:
        """Of the main effects, which take in each axis' mean and the remainder's."""
        return (self.right.mean(axis=1) ** 2).sum(axis=1) + (self.remainder_sd**2).mean(axis=1) / self.right.shape[1]

    def step(self) -> None:
        counts = self._counts
        errors = self.error_sd[:, np.newaxis] ** 2
        observed = (self._cell_sums - (self._plots @ self.blocks.T).T.reshape(self.cells.shape)) / np.maximum(counts, 1)
        weights = counts / (errors + counts * self.remainder_sd[:, np.newaxis] ** 2)
        self._draw_factors(observed, weights)
        self._slide_factors()
        self.cells = self.means[:, np.newaxis] + self.left @ self.right.mT
        if self._has_remainder:
            self.cells += self._draw_remainder(observed - self.cells, counts / errors)
        self._draw_blocks_and_errors()

    def _draw_factors(self, observed: np.ndarray, weights: np.ndarray) -> None:
        self.left = self._regress(
            self._alike, observed - self.means[:, np.newaxis], weights, self.right, np.ones_like(self.sds)
        )
        main = self.left[..., :1]
        rest = self.left[..., 1:]
        prior = np.column_stack([np.full(len(main), MEAN_SD), self.sds[:, 1:]]) ** -2.0
        design = np.concatenate([np.ones_like(main), rest], axis=-1)
        drawn = self._regress(
            [np.arange(len(self.means.T))] * 2,
            (observed - main * self.sds[:, :1, np.newaxis]).mT,
            weights.mT,
            design,
            prior,
        )
        self.means = drawn[..., 0]
        self.right[..., 1:] = drawn[..., 1:]
        # The SDs, of either sign, given the standardised columns. This is what frees one that is near zero.
        standard = self.right / self.sds[:, np.newaxis]
        size = self.sds.shape[1]
        precision = ((weights @ _outer(standard)) * _outer(self.left)).sum(axis=1).reshape(-1, size, size)
        pull = ((weights * (observed - self.means[:, np.newaxis])) @ standard * self.left).sum(axis=1)
        sds = self._normal(precision + np.eye(size) / EFFECT_SD**2, pull)
        self.left *= np.sign(sds)[:, np.newaxis]
        self.sds = np.abs(sds)
        self.right = standard * self.sds[:, np.newaxis]

    def _slide_factors(self) -> None:
        """Moves that leave every cell as it is, and so are held by the priors alone."""
        rng = self._rng
        left = self.left
        right = self.right
        (genotypes, environments) = self._counts.shape
        identity = np.eye(left.shape[2])
        shift = self._normal(
            genotypes * identity + right.mT @ right / MEAN_SD**2,
            (self.means[:, np.newaxis] @ right)[:, 0] / MEAN_SD**2 - left.sum(axis=1),
        )
        left += shift[:, np.newaxis]
        self.means = self.means - (right @ shift[..., np.newaxis])[..., 0]
        if len(identity) > 1:
            rest = left[..., 1:] / self.sds[:, :1, np.newaxis]
            variances = self.sds[:, 1:] ** 2
            shift = self._normal(
                rest.mT @ rest + identity[1:, 1:] * (environments / variances)[:, np.newaxis],
                (rest * left[..., :1]).sum(axis=1) - right[..., 1:].sum(axis=1) / variances,
            )
            right[..., 1:] += shift[:, np.newaxis]
            left[..., :1] -= rest @ shift[..., np.newaxis]
            self.sds[:, 1:] = _sd(rng, self.sds[:, 1:], (right[..., 1:] ** 2).sum(axis=1), environments, EFFECT_SD)
        sds = _sd(rng, self.sds, (left**2).sum(axis=1) * self.sds**2, genotypes, EFFECT_SD)
        left *= (self.sds / sds)[:, np.newaxis]
        right *= (sds / self.sds)[:, np.newaxis]
        self.sds = sds

    def _draw_remainder(self, observed: np.ndarray, weights: np.ndarray) -> np.ndarray:
        rng = self._rng
        sd = self.remainder_sd[:, np.newaxis]
        spread = 1 / (1 + sd**2 * weights)
        standard = spread * sd * weights * observed + np.sqrt(spread) * rng.standard_normal(observed.shape)
        precision = (weights * standard**2).sum(axis=1) + EFFECT_SD**-2
        pull = (weights * standard * observed).sum(axis=1)
        sd = (pull + np.sqrt(precision) * rng.standard_normal(pull.shape)) / precision
        self.remainder_sd = _sd(rng, np.abs(sd), sd**2 * (standard**2).sum(axis=1), len(self._counts), EFFECT_SD)
        return sd[:, np.newaxis] * standard

    def _draw_blocks_and_errors(self) -> None:
        rng = self._rng
        cells = self.cells
        member = self._in_environment
        sizes = self._block_sizes
        errors = np.broadcast_to(self.error_sd**2, self.means.shape)[:, self._home]
        variance = self.block_sd[:, np.newaxis] ** 2
        left = self._block_sums - cells.reshape(len(cells), -1) @ self._plots
        spread = 1 / (sizes / errors + 1 / variance)
        blocks = spread * left / errors + np.sqrt(spread) * rng.standard_normal(left.shape)
        self.squares = self._total_squares + (cells * (self._counts * cells - 2 * self._cell_sums)).sum(axis=1)
        self.squares = np.maximum(self.squares + (blocks * (sizes * blocks - 2 * left)) @ member, 1e-12)
        plots = self._counts.sum(axis=0)
        squares, plots = (
            (self.squares, plots) if self._separate else (self.squares.sum(axis=1, keepdims=True), plots.sum())
        )
        self.error_sd = _sd(rng, self.error_sd, squares, plots, ERROR_SD)
        spread = 1 / (member.sum(axis=0) / variance + 1 / MEAN_SD**2)
        shift = spread * (self.means / MEAN_SD**2 - blocks @ member / variance) + np.sqrt(spread) * rng.standard_normal(
            spread.shape
        )
        self.blocks = blocks + shift[:, self._home]
        self.means = self.means - shift
        self.cells = cells - shift[:, np.newaxis]
        self.block_sd = _sd(rng, self.block_sd, (self.blocks**2).sum(axis=1), len(sizes), EFFECT_SD)

    def _regress(
        self,
        alike: Sequence[np.ndarray],
        observed: np.ndarray,
        weights: np.ndarray,
        design: np.ndarray,
        prior: np.ndarray,
    ) -> np.ndarray:
        """A draw of each row's coefficients. Rows with the same plots lost share a factorisation."""
        size = design.shape[2]
        (first, kind) = alike
        precision = (weights[:, first] @ _outer(design)).reshape(len(design), -1, size, size) + np.eye(size) * prior[
            :, np.newaxis, np.newaxis
        ]
        root = np.linalg.inv(np.linalg.cholesky(precision))
        pull = (weights * observed) @ design
        noise = self._rng.standard_normal(pull.shape)
        if len(first) == 1:
            return (pull @ root[:, 0].mT + noise) @ root[:, 0]
        root = root[:, kind.ravel()]
        return np.einsum("crij,cri->crj", root, np.einsum("crij,crj->cri", root, pull) + noise)

    def _normal(self, precision: np.ndarray, pull: np.ndarray) -> np.ndarray:
        noise = np.linalg.cholesky(precision) @ self._rng.standard_normal((*pull.shape, 1))
        return np.linalg.solve(precision, pull[..., np.newaxis] + noise)[..., 0]


def _outer(rows: np.ndarray) -> np.ndarray:
    return (rows[..., np.newaxis] * rows[..., np.newaxis, :]).reshape(*rows.shape[:2], -1)


def _sd(
    rng: np.random.Generator, now: np.ndarray, squares: np.ndarray, count: int | np.ndarray, scale: float
) -> np.ndarray:
    """An SD given its effects: proposed as under a flat prior, and accepted by the half-normal one."""
    proposed = np.sqrt(squares / rng.chisquare(np.subtract(count, 1), squares.shape))
    return np.where((proposed**2 - now**2) / (2 * scale**2) < rng.standard_exponential(squares.shape), proposed, now)
