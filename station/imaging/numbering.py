"""Puts seeds in order: by row and column where they lie in a grid, else as one reads a page."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
from scipy.optimize import linear_sum_assignment

_LEAST_EVIDENCE = 0.3
"""Log-likelihood per seed by which a grid must beat a random scatter."""
_LARGEST_GRID = 1200
_LEAST_VARIANCE = 0.03**2
"""Of seeds about their line, in squared spacings, so that a perfect fit does not count as endless evidence."""


@dataclass(frozen=True)
class SeedLayout:
    """The order of a sheet's seeds, and their places in its grid."""

    order: np.ndarray
    """The seeds' indices, first to last."""
    cells: np.ndarray | None
    """Each seed's row and column, from 1. None where the seeds lie loose."""


@dataclass(frozen=True)
class _GridGuess:
    """A first guess at a grid: the seeds' coordinates, and where its rows and columns lie."""

    x: np.ndarray
    y: np.ndarray
    row_ys: np.ndarray
    column_xs: np.ndarray
    fitted_shifts: int = 0
    """How many shifts were fitted to get those coordinates. Each counts against the evidence."""


def lay_out(centres: np.ndarray) -> SeedLayout:
    """Order seeds by the x and y of their centres. Their spacing is the median distance to a nearest neighbour."""
    if len(centres) < 2:
        return SeedLayout(np.arange(len(centres)), None)
    offsets = centres[:, np.newaxis] - centres
    distances = np.hypot(offsets[..., 0], offsets[..., 1])
    np.fill_diagonal(distances, np.inf)
    spacing = max(float(np.median(distances.min(axis=1))), 1.0)
    may_be_grid = 4 <= len(centres) <= _LARGEST_GRID
    cells = _grid(_straightened(centres, spacing) / spacing) if may_be_grid else None
    if cells is None:
        return SeedLayout(_reading_order(centres, spacing), None)
    rows, columns = cells.T
    return SeedLayout(order=np.lexsort((columns, rows)), cells=cells + 1)


def _reading_order(centres: np.ndarray, spacing: float) -> np.ndarray:
    """Lines about one seed deep, from the top, each from left to right."""
    line = np.zeros(len(centres), int)
    number = 0
    top = -np.inf
    for seed in np.argsort(centres[:, 1], kind="stable"):
        if centres[seed, 1] > top + 0.7 * spacing:
            number += 1
            top = centres[seed, 1]
        line[seed] = number
    return np.lexsort((centres[:, 0], line))


def _straightened(centres: np.ndarray, spacing: float) -> np.ndarray:
    """The centres, turned by up to 20° so that as many seeds as possible share a row or a column."""
    angles = np.radians(sorted(np.arange(-20, 20.1, 0.5), key=abs))
    points = (centres - centres.mean(axis=0)) @ (1, 1j)
    turned = points * np.exp(1j * angles)[:, np.newaxis]

    def sharpness(values: np.ndarray) -> float:
        """How strongly the values bunch: the energy of their smoothed projection profile."""
        bins = np.bincount(((values - values.min()) * (25 / spacing)).astype(int))
        return float((np.convolve(bins, np.hanning(15)) ** 2).sum())

    best = turned[np.argmax([sharpness(option.real) + sharpness(option.imag) for option in turned])]
    return np.column_stack([best.real, best.imag])


def _grid(points: np.ndarray) -> np.ndarray | None:
    """Each point's row and column from 0, or None if no grid fits. The points are in units of their spacing."""
    best = None
    best_evidence = 5 + _LEAST_EVIDENCE * len(points)
    for guess in _guesses(*points.T):
        cell_count = len(guess.row_ys) * len(guess.column_xs)
        if not len(points) <= cell_count <= 2 * len(points):
            continue
        cells, evidence = _fit(guess)
        evidence -= guess.fitted_shifts
        if evidence > best_evidence:
            best = cells
            best_evidence = evidence
    return best


def _guesses(x: np.ndarray, y: np.ndarray) -> Iterator[_GridGuess]:
    row_options = _line_options(y)
    column_options = _line_options(x)
    for row_ys, column_xs in product(row_options, column_options):
        yield _GridGuess(x, y, row_ys, column_xs)

    row_ys = row_options[0]
    column_xs = column_options[0]
    row_of_seed = _nearest(y, row_ys)
    column_of_seed = _nearest(x, column_xs)

    # Where rows run into each other, the fullest columns still say how many there are; and the reverse.
    yield _GridGuess(x, y, _from_fullest(y, column_of_seed), column_xs)
    yield _GridGuess(x, y, row_ys, _from_fullest(x, row_of_seed))

    # Rows that wave together come apart once the wave is taken out.
    level_y = _unwaved(y, column_of_seed)
    level_x = _unwaved(x, row_of_seed)
    yield _GridGuess(x, level_y, _line_options(level_y)[0], column_xs, fitted_shifts=len(column_xs))
    yield _GridGuess(level_x, y, row_ys, _line_options(level_x)[0], fitted_shifts=len(row_ys))


def _nearest(values: np.ndarray, lines: np.ndarray) -> np.ndarray:
    return np.abs(values[:, np.newaxis] - lines).argmin(axis=1)


def _from_fullest(values: np.ndarray, line: np.ndarray) -> np.ndarray:
    """The mean positions of the seeds along the fullest lines. Only the first, if they lie too close for a grid."""
    sizes = np.bincount(line)
    fullest = np.flatnonzero(sizes == sizes.max())
    positions = np.mean([np.sort(values[line == full]) for full in fullest], axis=0)
    are_apart = np.ptp(positions) > 0.7 * (len(positions) - 1)
    return positions if are_apart else positions[:1]


def _line_options(values: np.ndarray) -> list[np.ndarray]:
    """The three likeliest sets of line positions on one axis, from Ward's clustering of the values."""
    means = np.sort(values)
    sizes = np.ones(len(values))
    scatter = 0.0
    options = []
    while True:
        if len(means) == 1 or np.diff(means).min() > 0.45:
            options.append((_clustering_score(values, sizes, scatter), means))
        if len(means) == 1:
            options.sort(key=lambda option: -option[0])
            return [lines for _, lines in options[:3]]

        # Merge the two neighbours that add least to the sum of squares within lines.
        costs = np.diff(means) ** 2 * sizes[1:] * sizes[:-1] / (sizes[1:] + sizes[:-1])
        pair = int(costs.argmin())
        scatter += costs[pair]
        merged = np.average(means[pair : pair + 2], weights=sizes[pair : pair + 2])
        sizes[pair + 1] += sizes[pair]
        means = np.delete(means, pair)
        sizes = np.delete(sizes, pair)
        means[pair] = merged


def _clustering_score(values: np.ndarray, sizes: np.ndarray, scatter: float) -> float:
    """The log-likelihood of lines of these sizes and this sum of squares, less one for each line."""
    lines = len(sizes)
    variance = scatter / max(len(values) - lines, 1) + _LEAST_VARIANCE
    span = np.ptp(values) + 1
    log_likelihood = sizes @ np.log(sizes / len(values) * span) - len(values) / 2 * np.log(variance)
    return log_likelihood - lines


def _unwaved(values: np.ndarray, line: np.ndarray) -> np.ndarray:
    """The values with each crossing line's seeds shifted to lie level with their neighbours in the last."""
    level = values.copy()
    shift = 0.0
    for last, this in pairwise(np.unique(line)):
        steps = values[line == this, np.newaxis] - values[line == last]
        nearest = steps[np.arange(len(steps)), np.abs(steps).argmin(axis=1)]
        nearest = nearest[np.abs(nearest) < 0.6]
        shift += float(np.median(nearest)) if nearest.size else 0
        level[line == this] -= shift
    return level


def _fit(guess: _GridGuess) -> tuple[np.ndarray, float]:
    """Each seed's row and column, in a grid whose rows and columns may each slide, and the evidence for that grid.

    It alternates between giving each seed a cell of its own, as a linear assignment, and moving the cells.
    """
    x = guess.x
    y = guess.y
    rows = len(guess.row_ys)
    columns = len(guess.column_xs)
    pitch_x = _pitch(guess.column_xs)
    pitch_y = _pitch(guess.row_ys)
    cell_x, cell_y = np.meshgrid(guess.column_xs, guess.row_ys)
    cell = np.zeros(len(x), int)
    for _ in range(5):
        cost = ((x[:, np.newaxis] - cell_x.ravel()) / pitch_x) ** 2
        cost += ((y[:, np.newaxis] - cell_y.ravel()) / pitch_y) ** 2
        previous = cell
        _, cell = linear_sum_assignment(cost)
        if (cell == previous).all():
            break
        row, column = np.divmod(cell, columns)
        cell_x = _sliding_lines(x, column, row, guess.column_xs, rows)
        cell_y = _sliding_lines(y, row, column, guess.row_ys, columns).T

    # Against a uniform scatter over the same cells, with a charge for the line positions and the gaps.
    evidence = _occupancy_evidence(len(x), rows * columns)
    evidence -= _scatter_charge((x - cell_x.ravel()[cell]) / pitch_x, lines=columns, crossings=rows)
    evidence -= _scatter_charge((y - cell_y.ravel()[cell]) / pitch_y, lines=rows, crossings=columns)
    row, column = np.divmod(cell, columns)
    return np.column_stack([_without_gaps(row), _without_gaps(column)]), float(evidence)


def _pitch(lines: np.ndarray) -> float:
    return np.diff(lines).mean() if len(lines) > 1 else 1.5


def _occupancy_evidence(seeds: int, cells: int) -> float:
    """The log-likelihood of which cells are filled, with a credit for no cell holding two seeds."""
    filled = seeds / cells
    which_are_filled = cells * (filled * np.log(filled) + (1 - filled) * np.log(max(1 - filled, 1e-9)))
    one_to_a_cell = seeds * (1 - np.log(filled)) * 0.5
    return which_are_filled + one_to_a_cell


def _scatter_charge(residuals: np.ndarray, lines: int, crossings: int) -> float:
    """The negative normal log-likelihood of the seeds' distances from their cells on one axis, plus one a line."""
    seeds = len(residuals)
    degrees_of_freedom = max(seeds - lines - 0.5 * (crossings - 1), 1)
    variance = (residuals**2).sum() / degrees_of_freedom + _LEAST_VARIANCE
    return seeds / 2 * np.log(2 * np.pi * np.e * variance) + lines


def _without_gaps(line: np.ndarray) -> np.ndarray:
    """The seeds' lines, renumbered so that none is empty."""
    return np.unique(line, return_inverse=True)[1]


def _sliding_lines(
    values: np.ndarray, line: np.ndarray, crossing: np.ndarray, start: np.ndarray, crossings: int
) -> np.ndarray:
    """Each line's position, plus a shift where each crossing line meets it."""
    seeds = np.bincount(line, minlength=len(start))
    positions = start + np.bincount(line, values - start[line], len(start)) / np.maximum(seeds, 1)
    total_shifts = np.bincount(crossing, values - positions[line], crossings)
    shifts = total_shifts / (np.bincount(crossing, minlength=crossings) + 1)  # Shrunk a little towards none.
    return positions + shifts[:, np.newaxis]
