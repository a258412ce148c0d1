"""Gibbs sampling of the Bayesian AMMI model, with all chains in each array's first dimension.

    yield = cell + block + error        cells = environments' means + U Vᵀ + remainder

U, genotypes by factors, is ``left``, and is standard normal. V, environments by factors, is ``right``. Its first column
is a constant, which makes that of U the genotypes' random effects; each other column is an axis, and is normal with an
SD of its own. So is each environment's remainder. ``sds`` holds that constant, and then those SDs.

Every step is then a normal draw, in which a lost plot simply has no weight. The SVD of a drawn table gives that
draw's ordered singular values and orthonormal vectors.

A normal full conditional is written as its ``precision`` and its ``linear`` term, the precision times its mean.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from station.trials.analysis.stability.yields import Yields

# The priors' scales, for standardised yields. Those of SDs are half-normal.
MEAN_SD = 10.0
EFFECT_SD = 1.0
ERROR_SD = 2.0


class _WeightPatterns(NamedTuple):
    """Which rows of a table have the same weights, and so can share a factorisation."""

    first_rows: np.ndarray
    pattern_of: np.ndarray


class Chains:
    """The state of several chains, which ``step`` moves on together. They start from scattered values."""

    def __init__(
        self, yields: Yields, axes: int, count: int, rng: np.random.Generator, *, remainder: bool, separate: bool
    ) -> None:
        """``count`` is the number of chains. With ``separate``, each environment has an error variance of its own."""
        self._rng = rng
        self._yields = yields
        self._has_remainder = remainder
        self._separate = separate
        genotypes, environments = yields.shape

        self._counts = yields.counts
        self._cells_by_blocks = csr_array(
            (np.ones(len(yields.cell)), (yields.cell, yields.block)), (self._counts.size, yields.block.max() + 1)
        )
        self._block_sizes = np.bincount(yields.block)
        _, first_of_block = np.unique(yields.block, return_index=True)
        self._environment_of_block = yields.environment[first_of_block]
        self._blocks_by_environments = np.eye(environments)[self._environment_of_block]
        _, first_rows, pattern_of = np.unique(self._counts, axis=0, return_index=True, return_inverse=True)
        self._genotype_patterns = _WeightPatterns(first_rows, pattern_of.ravel())
        self._environment_patterns = _WeightPatterns(np.arange(environments), np.arange(environments))
        self.observe(yields.values)

        self.means = np.zeros((count, environments))
        self.blocks = np.zeros((count, len(self._block_sizes)))
        self.sds = rng.uniform(0.1, 0.8, (count, axes + 1))
        self.left = rng.standard_normal((count, genotypes, axes + 1))
        self.right = rng.standard_normal((count, environments, axes + 1)) * self.sds[:, np.newaxis]
        self.right[..., 0] = self.sds[:, :1]
        self.remainder_sd = rng.uniform(0.1, 0.5, (count, environments))
        if not remainder:
            self.remainder_sd[:] = 0
        self.block_sd = rng.uniform(0.1, 0.5, count)
        self.error_sd = rng.uniform(0.4, 1, (count, 1))
        self.cells = np.zeros((count, *yields.shape))
        self.residual_squares = np.zeros((count, environments))

    def observe(self, values: np.ndarray) -> None:
        """Take the plots' yields, as their sufficient statistics."""
        yields = self._yields
        self._cell_sums = yields.by_cell(values)
        self._block_sums = np.bincount(yields.block, values)
        self._total_squares = np.bincount(yields.environment, values**2)

    @property
    def tables(self) -> np.ndarray:
        """Each genotype's mean yield over the blocks of each environment."""
        mean_block = self.blocks @ self._blocks_by_environments / self._blocks_by_environments.sum(axis=0)
        return self.cells + mean_block[:, np.newaxis]

    @property
    def genotype_variance(self) -> np.ndarray:
        """The variance of the main effects, which take in each axis' mean and the remainder's."""
        environments = self.right.shape[1]
        return (self.right.mean(axis=1) ** 2).sum(axis=1) + (self.remainder_sd**2).mean(axis=1) / environments

    def step(self) -> None:
        """One sweep: U and V with the remainder integrated out, then the remainder, the blocks and the errors."""
        counts = self._counts
        error_variance = self.error_sd[:, np.newaxis] ** 2
        blocks_in_cells = (self._cells_by_blocks @ self.blocks.T).T.reshape(self.cells.shape)
        observed = (self._cell_sums - blocks_in_cells) / np.maximum(counts, 1)  # The cell means, less their blocks.
        weights = counts / (error_variance + counts * self.remainder_sd[:, np.newaxis] ** 2)

        self._draw_left(observed, weights)
        self._draw_means_and_right(observed, weights)
        self._draw_sds(observed, weights)

        # These moves leave every cell as it is, and so are held by the priors alone. Gibbs steps crawl along them.
        self._shift_left_against_means()
        if self.sds.shape[1] > 1:
            self._shift_axes_against_main_effects()
            self._draw_axis_sds()
        self._rescale_left_against_right()

        self.cells = self.means[:, np.newaxis] + self.left @ self.right.mT
        if self._has_remainder:
            self.cells += self._draw_remainder(observed - self.cells, counts / error_variance)
        self._draw_blocks()
        self._draw_error_sd()
        self._shift_blocks_against_means()
        self.block_sd = self._draw_sd(self.block_sd, (self.blocks**2).sum(axis=1), len(self._block_sizes))

    def _draw_left(self, observed: np.ndarray, weights: np.ndarray) -> None:
        """Draw U, by regressing each genotype's cells on V."""
        responses = observed - self.means[:, np.newaxis]
        self.left = self._regress(responses, weights, self.right, np.ones_like(self.sds), self._genotype_patterns)

    def _draw_means_and_right(self, observed: np.ndarray, weights: np.ndarray) -> None:
        """Draw the means and V's axes, by regressing each environment's cells on a constant and U's axes."""
        main = self.left[..., :1]
        responses = observed - main * self.sds[:, :1, np.newaxis]
        design = np.concatenate([np.ones_like(main), self.left[..., 1:]], axis=-1)
        prior_precisions = np.column_stack([np.full(len(main), MEAN_SD), self.sds[:, 1:]]) ** -2.0
        drawn = self._regress(responses.mT, weights.mT, design, prior_precisions, self._environment_patterns)
        self.means = drawn[..., 0]
        self.right[..., 1:] = drawn[..., 1:]

    def _draw_sds(self, observed: np.ndarray, weights: np.ndarray) -> None:
        """Draw ``sds`` as regression coefficients of either sign, given V's standardised columns.

        This non-centred step is what frees an SD that is near zero.
        """
        standardised = self.right / self.sds[:, np.newaxis]
        factors = self.sds.shape[1]
        information = ((weights @ _outer(standardised)) * _outer(self.left)).sum(axis=1).reshape(-1, factors, factors)
        linear = ((weights * (observed - self.means[:, np.newaxis])) @ standardised * self.left).sum(axis=1)
        signed = self._draw_normal(information + np.eye(factors) / EFFECT_SD**2, linear)
        self.left *= np.sign(signed)[:, np.newaxis]
        self.sds = np.abs(signed)
        self.right = standardised * self.sds[:, np.newaxis]

    def _shift_left_against_means(self) -> None:
        """Add a drawn vector d to every row of U, and take Vd from the means."""
        _, genotypes, factors = self.left.shape
        precision = genotypes * np.eye(factors) + self.right.mT @ self.right / MEAN_SD**2
        linear = (self.means[:, np.newaxis] @ self.right)[:, 0] / MEAN_SD**2 - self.left.sum(axis=1)
        shift = self._draw_normal(precision, linear)
        self.left += shift[:, np.newaxis]
        self.means = self.means - (self.right @ shift[..., np.newaxis])[..., 0]

    def _shift_axes_against_main_effects(self) -> None:
        """Add a drawn vector to every row of V's axes, and take what that gives each genotype from its main effect."""
        environments = self.right.shape[1]
        main_per_shift = self.left[..., 1:] / self.sds[:, :1, np.newaxis]
        variances = self.sds[:, 1:] ** 2
        from_right = np.eye(variances.shape[1]) * (environments / variances)[:, np.newaxis]
        precision = main_per_shift.mT @ main_per_shift + from_right
        linear = (main_per_shift * self.left[..., :1]).sum(axis=1) - self.right[..., 1:].sum(axis=1) / variances
        shift = self._draw_normal(precision, linear)
        self.right[..., 1:] += shift[:, np.newaxis]
        self.left[..., :1] -= main_per_shift @ shift[..., np.newaxis]

    def _draw_axis_sds(self) -> None:
        """Draw each axis' SD given its column of V."""
        environments = self.right.shape[1]
        self.sds[:, 1:] = self._draw_sd(self.sds[:, 1:], (self.right[..., 1:] ** 2).sum(axis=1), environments)

    def _rescale_left_against_right(self) -> None:
        """Draw ``sds`` as the SDs of U's columns times ``sds``, which stay as they are, as do V's over ``sds``."""
        genotypes = self.left.shape[1]
        sds = self._draw_sd(self.sds, (self.left**2).sum(axis=1) * self.sds**2, genotypes)
        self.left *= (self.sds / sds)[:, np.newaxis]
        self.right *= (sds / self.sds)[:, np.newaxis]
        self.sds = sds

    def _draw_remainder(self, residuals: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Draw the remainder in standardised form, and its SDs twice, by Yu and Meng's interweaving."""
        sd = self.remainder_sd[:, np.newaxis]
        variance = 1 / (1 + sd**2 * weights)
        noise = self._rng.standard_normal(residuals.shape)
        standardised = variance * sd * weights * residuals + np.sqrt(variance) * noise

        # Given the standardised values, an SD is a regression coefficient of either sign.
        precision = (weights * standardised**2).sum(axis=1) + EFFECT_SD**-2
        linear = (weights * standardised * residuals).sum(axis=1)
        signed = (linear + np.sqrt(precision) * self._rng.standard_normal(linear.shape)) / precision

        squares = signed**2 * (standardised**2).sum(axis=1)
        self.remainder_sd = self._draw_sd(np.abs(signed), squares, len(self._counts))
        return signed[:, np.newaxis] * standardised

    def _draw_blocks(self) -> None:
        """Draw the blocks' effects, and work out the residual sum of squares that they leave in each environment."""
        cells = self.cells
        sizes = self._block_sizes
        error_variance = np.broadcast_to(self.error_sd**2, self.means.shape)[:, self._environment_of_block]
        sums = self._block_sums - cells.reshape(len(cells), -1) @ self._cells_by_blocks  # Of yield less cell.
        variance = 1 / (sizes / error_variance + 1 / self.block_sd[:, np.newaxis] ** 2)
        self.blocks = variance * sums / error_variance + np.sqrt(variance) * self._rng.standard_normal(sums.shape)

        # The sum of (yield - cell - block)², expanded into the sufficient statistics.
        after_cells = self._total_squares + (cells * (self._counts * cells - 2 * self._cell_sums)).sum(axis=1)
        from_blocks = (self.blocks * (sizes * self.blocks - 2 * sums)) @ self._blocks_by_environments
        self.residual_squares = np.maximum(after_cells + from_blocks, 1e-12)

    def _draw_error_sd(self) -> None:
        squares = self.residual_squares
        plots = self._counts.sum(axis=0)
        if not self._separate:
            squares = squares.sum(axis=1, keepdims=True)
            plots = plots.sum()
        self.error_sd = self._draw_sd(self.error_sd, squares, plots, ERROR_SD)

    def _shift_blocks_against_means(self) -> None:
        """Add a drawn amount to all blocks of each environment, and take it from that environment's mean."""
        block_variance = self.block_sd[:, np.newaxis] ** 2
        variance = 1 / (self._blocks_by_environments.sum(axis=0) / block_variance + 1 / MEAN_SD**2)
        linear = self.means / MEAN_SD**2 - self.blocks @ self._blocks_by_environments / block_variance
        shift = variance * linear + np.sqrt(variance) * self._rng.standard_normal(variance.shape)
        self.blocks = self.blocks + shift[:, self._environment_of_block]
        self.means = self.means - shift
        self.cells = self.cells - shift[:, np.newaxis]

    def _regress(
        self,
        responses: np.ndarray,
        weights: np.ndarray,
        design: np.ndarray,
        prior_precisions: np.ndarray,
        patterns: _WeightPatterns,
    ) -> np.ndarray:
        """Draw the coefficients of a weighted regression of each row of ``responses``, under normal priors of mean 0.

        With the precision X'WX + prior = LL' and z standard normal, a draw is L'⁻¹(L⁻¹X'Wy + z).
        """
        chains, _, size = design.shape
        information = (weights[:, patterns.first_rows] @ _outer(design)).reshape(chains, -1, size, size)
        precision = information + np.eye(size) * prior_precisions[:, np.newaxis, np.newaxis]
        inverse_root = np.linalg.inv(np.linalg.cholesky(precision))
        linear = (weights * responses) @ design
        noise = self._rng.standard_normal(linear.shape)
        if len(patterns.first_rows) == 1:
            shared = inverse_root[:, 0]
            return (linear @ shared.mT + noise) @ shared
        by_row = inverse_root[:, patterns.pattern_of]
        whitened = np.einsum("crij,crj->cri", by_row, linear)  # c is the chain, and r the row.
        return np.einsum("crij,cri->crj", by_row, whitened + noise)

    def _draw_normal(self, precision: np.ndarray, linear: np.ndarray) -> np.ndarray:
        """Draw a multivariate normal vector for each chain."""
        noise = np.linalg.cholesky(precision) @ self._rng.standard_normal((*linear.shape, 1))
        return np.linalg.solve(precision, linear[..., np.newaxis] + noise)[..., 0]

    def _draw_sd(
        self, current: np.ndarray, squares: np.ndarray, count: int | np.ndarray, prior_scale: float = EFFECT_SD
    ) -> np.ndarray:
        """Draw SDs, each given the sum of ``squares`` of its ``count`` effects, by a Metropolis-Hastings step.

        The proposal is the posterior under a flat prior, and so the half-normal prior alone accepts it.
        """
        proposed = np.sqrt(squares / self._rng.chisquare(np.subtract(count, 1), squares.shape))
        log_prior_lost = (proposed**2 - current**2) / (2 * prior_scale**2)
        return np.where(log_prior_lost < self._rng.standard_exponential(squares.shape), proposed, current)


def _outer(rows: np.ndarray) -> np.ndarray:
    """Each row's outer product with itself, flattened, so that ``weights @ _outer(X)`` is X'WX."""
    return (rows[..., np.newaxis] * rows[..., np.newaxis, :]).reshape(*rows.shape[:2], -1)
