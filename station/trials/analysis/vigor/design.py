"""Which effects each observation has, arranged so that the mixed-model equations solve in linear time.

A plot has one genotype. So the plots' effects can be eliminated one by one, and then the genotypes'. These are
the *nested* terms. What remains is a small dense system in the *crossed* ones: blocks, graders and the intercept.

With X the design matrix of the crossed effects, Z that of a nested term and W the weights, Z'WX is sparse. Its
non-zero *entries* are kept as one vector, in the order of their rows.
"""

from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_array

from station.core.errors import InputError
from station.core.language import tr

PLOT = "plot"
GENOTYPE = "genotype"
BLOCK = "block"
GRADER = "grader"
TERMS = (PLOT, GENOTYPE, BLOCK, GRADER)
_NESTED = (PLOT, GENOTYPE)
_MOST_CROSSED = 2000
_MOST_PAIRS = 15_000_000


def summing(into: np.ndarray, size: int | None = None) -> csr_array:
    """The 0/1 matrix that adds item ``i`` to the total ``into[i]``, or to each of the totals ``into[:, i]``."""
    count = into.shape[-1]
    items = np.arange(into.size, dtype=np.int32) % count
    totals = into.ravel().astype(np.int32)
    return csr_array((np.ones(into.size), (totals, items)), (size or into.max() + 1, count))


class Level:
    """A nested term, and the entries of its Z'WX: a row for each of its groups, a column for each crossed effect."""

    def __init__(self, name: str, group_of: np.ndarray, rows: np.ndarray, columns: np.ndarray, width: int) -> None:
        """``group_of``, ``rows`` and ``columns`` describe the level below, which at the bottom is the observations."""
        self.name = name
        self.group_of = group_of
        self.size = int(group_of.max()) + 1
        entries, entry_of = np.unique(group_of[rows] * width + columns, return_inverse=True)
        self.rows, self.columns = np.divmod(entries, width)

        # Sums of the level below into this one, and sums of this level's entries.
        self.to_entries = summing(entry_of)
        self.to_groups = summing(group_of)
        self.by_row = summing(self.rows)
        self.by_column = summing(self.columns, width)

        # Two entries of one row meet in one cell of the dense system. These two matrices hold that pattern, and are
        # given new data at each use.
        left, right = _pairs_within_rows(self.rows)
        cell = self.columns[left] * width + self.columns[right]
        self._by_cell = csr_array((left, (cell, right)), (width * width, len(entries)))
        self._by_entry = csr_array((cell, (left, right)), (len(entries), len(entries)))
        self._left = self._by_cell.data
        self._cell = self._by_entry.data

    def upper_products(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The strict upper triangle of A'B, flattened, where A and B have the entries ``first`` and ``second``."""
        self._by_cell.data = first.take(self._left)
        return self._by_cell @ second

    def times_symmetric(self, entries: np.ndarray, matrix: np.ndarray) -> np.ndarray:
        """The product of the matrix that has ``entries`` and a dense symmetric one, at the entries alone."""
        self._by_entry.data = matrix.take(self._cell)
        return self._by_entry @ entries + entries @ self._by_entry + entries * matrix.diagonal()[self.columns]


def _pairs_within_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All pairs of indices ``left < right`` at which the sorted ``rows`` are equal."""
    indices = np.arange(len(rows))
    later_in_row = np.searchsorted(rows, rows, side="right") - indices - 1
    if later_in_row.sum() > _MOST_PAIRS:
        raise InputError(tr("Too many genotypes stand in too many blocks. Analyse each site by itself."))
    left = np.repeat(indices, later_in_row)
    first_pair = np.repeat(later_in_row.cumsum() - later_in_row, later_in_row)
    right = left + 1 + np.arange(len(left)) - first_pair
    return left, right


class Design:
    """The design matrices of a mixed model, in sparse form. It is for one thread at a time.

    X has ``width`` columns: the intercept, and then those in each crossed term's span. ``levels`` are the nested
    terms from the bottom up, so the genotypes are the last.
    """

    def __init__(self, codes: Mapping[str, np.ndarray]) -> None:
        """``codes`` give, for each term, every observation's level, counted from 0 with no gaps."""
        self.terms = list(codes)
        self.sizes = {name: int(code.max()) + 1 for name, code in codes.items()}
        self.count = len(codes[GENOTYPE])

        self.width = 1
        self.spans: dict[str, slice] = {}
        columns = [np.zeros(self.count, int)]
        for name in codes:
            if name not in _NESTED:
                columns.append(self.width + codes[name])
                self.spans[name] = slice(self.width, self.width + self.sizes[name])
                self.width += self.sizes[name]
        if self.width > _MOST_CROSSED:
            raise InputError(
                tr(
                    "The trial has more than {most_crossed:,} blocks and graders. Check those columns.",
                    most_crossed=_MOST_CROSSED,
                )
            )
        columns_of = np.array(columns)

        # Observations with the same block and grader have the same row of X. They are of one *kind*.
        row_keys = np.ravel_multi_index(columns, [self.width] * len(columns))
        _, first_of_kind, self._kind_of = np.unique(row_keys, return_index=True, return_inverse=True)
        self._kinds = columns_of[:, first_of_kind]
        self._to_kinds = summing(self._kind_of)
        self._kinds_to_columns = summing(self._kinds, self.width)
        self._kinds_to_cells = summing(self._kinds * self.width + self._kinds[:, np.newaxis], self.width**2)

        self.levels = self._nested_levels(codes, columns_of)

    def _nested_levels(self, codes: Mapping[str, np.ndarray], columns: np.ndarray) -> list[Level]:
        levels = []
        rows = np.arange(self.count)
        codes_below = np.arange(self.count)
        for name in _NESTED:
            if name not in codes:
                continue
            group_of = np.zeros(codes_below.max() + 1, int)
            group_of[codes_below] = codes[name]
            level = Level(name, group_of, rows, columns, self.width)
            levels.append(level)
            rows = level.rows
            columns = level.columns
            codes_below = codes[name]
        return levels

    def crossed_part(self, effects: np.ndarray) -> np.ndarray:
        """Xb: the sum of each observation's crossed effects."""
        return effects[self._kinds].sum(axis=0).take(self._kind_of)

    def crossed_variance(self, covariance: np.ndarray) -> np.ndarray:
        """The diagonal of XCX': the variance of each observation's crossed part."""
        return covariance[self._kinds, self._kinds[:, np.newaxis]].sum(axis=(0, 1)).take(self._kind_of)

    def crossed_sums(self, values: np.ndarray) -> np.ndarray:
        """X'y: the sum of the values at each crossed effect."""
        return self._kinds_to_columns @ (self._to_kinds @ values)

    def crossed_products(self, weights: np.ndarray) -> np.ndarray:
        """X'WX, flattened."""
        return self._kinds_to_cells @ (self._to_kinds @ weights)

    def nested_sums(self, values: np.ndarray) -> np.ndarray:
        """Z'y: the sum of the values in each group of the lowest nested term."""
        return self.levels[0].to_groups @ values
