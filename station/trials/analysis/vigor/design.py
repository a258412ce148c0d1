"""Which effects each observation has, arranged so that the mixed-model equations solve in linear time.

A plot has one genotype. So the plots' effects can be eliminated one by one, and then the genotypes'. These are
the *nested* terms. What remains is a small dense system in the *crossed* ones: blocks, graders and the intercept.
"""

from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_array

from station.core.errors import InputError
from station.core.language import tr

PLOT, GENOTYPE, BLOCK, GRADER = TERMS = "plot", "genotype", "block", "grader"
_MOST_CROSSED = 2000
_MOST_PAIRS = 15_000_000


def summing(into: np.ndarray, size: int | None = None) -> csr_array:
    """The matrix that adds each item to the total that ``into`` names, or to each of a column of them."""
    count = into.shape[-1]
    items = np.arange(into.size, dtype=np.int32) % count
    return csr_array((np.ones(into.size), (into.ravel().astype(np.int32), items)), (size or into.max() + 1, count))


class Level:
    """A nested term, and the entries that link each of its groups to the crossed effects."""

    def __init__(self, name: str, group_of: np.ndarray, rows: np.ndarray, columns: np.ndarray, width: int) -> None:
        """``group_of``, ``rows`` and ``columns`` describe the level below, which at the bottom is the observations."""
        self.name = name
        self.group_of = group_of
        self.size = int(group_of.max()) + 1
        entries, entry_of = np.unique(group_of[rows] * width + columns, return_inverse=True)
        self.rows, self.columns = np.divmod(entries, width)
        self.to_entries = summing(entry_of)
        self.to_groups = summing(group_of)
        self.by_row = summing(self.rows)
        self.by_column = summing(self.columns, width)
        later = np.searchsorted(self.rows, self.rows, side="right") - np.arange(len(entries)) - 1
        if later.sum() > _MOST_PAIRS:
            raise InputError(tr("Too many genotypes stand in too many blocks. Analyse each site by itself."))
        left = np.repeat(np.arange(len(entries)), later)
        right = left + 1 + np.arange(len(left)) - np.repeat(later.cumsum() - later, later)
        cell = self.columns[left] * width + self.columns[right]
        # Each pair of entries of one group, twice: as the dense system's cell that it adds to, and the other way.
        self._by_cell = csr_array((left, (cell, right)), (width * width, len(entries)))
        self._by_entry = csr_array((cell, (left, right)), (len(entries), len(entries)))
        self._left = self._by_cell.data
        self._cell = self._by_entry.data

    def products(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Of each pair's entries, summed in the cells of the dense system's upper triangle."""
        self._by_cell.data = first.take(self._left)
        return self._by_cell @ second

    def carried(self, links: np.ndarray, covariance: np.ndarray) -> np.ndarray:
        """The links times a dense matrix, at the entries alone."""
        self._by_entry.data = covariance.take(self._cell)
        return self._by_entry @ links + links @ self._by_entry + links * covariance.diagonal()[self.columns]


class Design:
    """For one thread at a time."""

    def __init__(self, codes: Mapping[str, np.ndarray]) -> None:
        """For each term, every observation's level, counted from 0 with no gaps."""
        self.codes = codes
        self.terms = list(codes)
        self.sizes = {name: int(code.max()) + 1 for name, code in codes.items()}
        self.count = len(codes[GENOTYPE])
        self.width = 1
        self.spans: dict[str, slice] = {}
        crossed = [np.zeros(self.count, int)]
        for name in (name for name in codes if name not in (PLOT, GENOTYPE)):
            crossed.append(self.width + codes[name])
            self.spans[name] = slice(self.width, self.width + self.sizes[name])
            self.width += self.sizes[name]
        if self.width > _MOST_CROSSED:
            raise InputError(
                tr(
                    "The trial has more than {most_crossed:,} blocks and graders. Check those columns.",
                    most_crossed=_MOST_CROSSED,
                )
            )
        self.crossed = np.array(crossed)
        # Observations with the same block and grader are of one kind.
        _, first, self.kind_of = np.unique(np.ravel_multi_index(crossed, [self.width] * len(crossed)), True, True)
        kinds = self.crossed[:, first]
        self.to_kinds = summing(self.kind_of)
        self.kinds_to_columns = summing(kinds, self.width)
        self.kinds_to_cells = summing(kinds * self.width + kinds[:, np.newaxis], self.width**2)
        self._kinds = kinds
        self.levels: list[Level] = []
        rows = np.arange(self.count)
        columns = self.crossed
        below = np.arange(self.count)
        for name in (name for name in (PLOT, GENOTYPE) if name in codes):
            group_of = np.zeros(below.max() + 1, int)
            group_of[below] = codes[name]
            self.levels.append(level := Level(name, group_of, rows, columns, self.width))
            rows = level.rows
            columns = level.columns
            below = codes[name]

    def crossed_part(self, effects: np.ndarray) -> np.ndarray:
        return effects[self._kinds].sum(axis=0).take(self.kind_of)

    def crossed_variance(self, covariance: np.ndarray) -> np.ndarray:
        return covariance[self._kinds, self._kinds[:, np.newaxis]].sum(axis=(0, 1)).take(self.kind_of)

    def sums(self, values: np.ndarray) -> np.ndarray:
        return self.levels[0].to_groups @ values
