"""Puts seeds in order: by row and column where they lie in a grid, else as one reads a page."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
from scipy.optimize import linear_sum_assignment

_LEAST_EVIDENCE = 0.3
"""Log-likelihood per seed by which a grid must beat a random scatter."""
_LARGEST_GRID = 1200


@dataclass(frozen=True)
class SeedLayout:
    order: np.ndarray
    """The seeds' indices, first to last."""
    cells: np.ndarray | None
    """Each seed's row and column, from 1. None where the seeds lie loose."""


def lay_out(centres: np.ndarray) -> SeedLayout:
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
    return SeedLayout(np.lexsort(cells.T[::-1]), cells + 1)


def _reading_order(centres: np.ndarray, spacing: float) -> np.ndarray:
    """Lines about one seed deep, from the top, each from left to right."""
    line = np.zeros(len(centres), int)
    number = 0
    top = -np.inf
    for seed in np.argsort(centres[:, 1], kind="stable"):
        if centres[seed, 1] > top + 0.7 * spacing:
            number = number + 1
            top = centres[seed, 1]
        line[seed] = number
    return np.lexsort((centres[:, 0], line))


def _straightened(centres: np.ndarray, spacing: float) -> np.ndarray:
    """Turned by up to 20° so that as many seeds as possible share a row or a column."""
    angles = np.radians(sorted(np.arange(-20, 20.1, 0.5), key=abs))
    points = (centres - centres.mean(axis=0)) @ (1, 1j)
    turned = points * np.exp(1j * angles)[:, np.newaxis]

    def sharpness(values: np.ndarray) -> float:
        bins = np.bincount(((values - values.min()) * (25 / spacing)).astype(int))
        return float((np.convolve(bins, np.hanning(15)) ** 2).sum())

    best = turned[np.argmax([sharpness(option.real) + sharpness(option.imag) for option in turned])]
    return np.column_stack([best.real, best.imag])


def _grid(points: np.ndarray) -> np.ndarray | None:
    """Rows and columns from 0, for points in units of their spacing."""
    best = None
    best_evidence = 5 + _LEAST_EVIDENCE * len(points)
    for x, y, row_ys, column_xs, fitted_shifts in _starts(*points.T):
        if len(points) <= len(row_ys) * len(column_xs) <= 2 * len(points):
            cells, evidence = _fit(x, y, row_ys, column_xs)
            if evidence - fitted_shifts > best_evidence:
                best = cells
                best_evidence = evidence - fitted_shifts
    return best


def _starts(x: np.ndarray, y: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, int]]:
    """First guesses: the points, the rows, the columns, and how many shifts were fitted to get the points."""
    rows = _line_options(y)
    columns = _line_options(x)
    for row_ys, column_xs in product(rows, columns):
        yield x, y, row_ys, column_xs, 0
    # Where rows run into each other, the fullest columns still say how many there are; and the reverse.
    yield x, y, _from_fullest(y, _nearest(x, columns[0])), columns[0], 0
    yield x, y, rows[0], _from_fullest(x, _nearest(y, rows[0])), 0
    # Rows that wave together come apart once the wave is taken out.
    level_y = _unwaved(y, _nearest(x, columns[0]))
    level_x = _unwaved(x, _nearest(y, rows[0]))
    yield x, level_y, _line_options(level_y)[0], columns[0], len(columns[0])
    yield level_x, y, rows[0], _line_options(level_x)[0], len(rows[0])


def _nearest(values: np.ndarray, lines: np.ndarray) -> np.ndarray:
    return np.abs(values[:, np.newaxis] - lines).argmin(axis=1)


def _from_fullest(values: np.ndarray, line: np.ndarray) -> np.ndarray:
    sizes = np.bincount(line)
    positions = np.mean([np.sort(values[line == full]) for full in np.flatnonzero(sizes == sizes.max())], axis=0)
    return positions if np.ptp(positions) > 0.7 * (len(positions) - 1) else positions[:1]


def _line_options(values: np.ndarray) -> list[np.ndarray]:
    """The three likeliest sets of line positions on one axis, from Ward's clustering of the values."""
    means = np.sort(values)
    sizes = np.ones(len(values))
    scatter = 0.0
    options = []
    while True:
        if len(means) == 1 or np.diff(means).min() > 0.45:
            variance = scatter / max(len(values) - len(means), 1) + 0.03**2
            span = np.ptp(values) + 1
            score = sizes @ np.log(sizes / len(values) * span) - len(values) / 2 * np.log(variance)
            options.append((score - len(means), means))
        if len(means) == 1:
            return [lines for _, lines in sorted(options, key=lambda option: -option[0])[:3]]
        costs = np.diff(means) ** 2 * sizes[1:] * sizes[:-1] / (sizes[1:] + sizes[:-1])
        pair = int(costs.argmin())
        scatter += costs[pair]
        merged = np.average(means[pair : pair + 2], weights=sizes[pair : pair + 2])
        sizes[pair + 1] += sizes[pair]
        means = np.delete(means, pair)
        sizes = np.delete(sizes, pair)
        means[pair] = merged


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


def _fit(x: np.ndarray, y: np.ndarray, row_ys: np.ndarray, column_xs: np.ndarray) -> tuple[np.ndarray, float]:
    """One seed to a cell, in a grid whose rows and columns may each slide. Also the evidence for that grid."""
    shape = len(row_ys), len(column_xs)
    pitch_y, pitch_x = (np.diff(lines).mean() if len(lines) > 1 else 1.5 for lines in (row_ys, column_xs))
    cell_x, cell_y = np.meshgrid(column_xs, row_ys)
    cell = np.zeros(len(x), int)
    for _ in range(5):
        cost = ((x[:, np.newaxis] - cell_x.ravel()) / pitch_x) ** 2
        cost += ((y[:, np.newaxis] - cell_y.ravel()) / pitch_y) ** 2
        previous = cell
        cell = linear_sum_assignment(cost)[1]
        if (cell == previous).all():
            break
        row, column = np.divmod(cell, shape[1])
        cell_x = _sliding_lines(x, column, row, column_xs, shape[0])
        cell_y = _sliding_lines(y, row, column, row_ys, shape[1]).T

    # Against a uniform scatter over the same cells, with a charge for the line positions and the gaps.
    filled = len(x) / cell_x.size
    evidence = cell_x.size * (filled * np.log(filled) + (1 - filled) * np.log(max(1 - filled, 1e-9)))
    evidence += len(x) * (1 - np.log(filled)) * 0.5
    for values, fitted, pitch, lines in ((x, cell_x, pitch_x, shape[1]), (y, cell_y, pitch_y, shape[0])):
        freedom = max(len(x) - lines - 0.5 * (sum(shape) - lines - 1), 1)
        variance = (((values - fitted.ravel()[cell]) / pitch) ** 2).sum() / freedom + 0.03**2
        evidence -= len(x) / 2 * np.log(2 * np.pi * np.e * variance) + lines
    used = [np.unique(index, return_inverse=True)[1] for index in np.divmod(cell, shape[1])]
    return np.column_stack(used), float(evidence)


def _sliding_lines(
    values: np.ndarray, line: np.ndarray, crossing: np.ndarray, start: np.ndarray, crossings: int
) -> np.ndarray:
    """Each line's position, plus a shift where each crossing line meets it."""
    seeds = np.bincount(line, minlength=len(start))
    positions = start + np.bincount(line, values - start[line], len(start)) / np.maximum(seeds, 1)
    shifts = np.bincount(crossing, values - positions[line], crossings)
    return positions + (shifts / (np.bincount(crossing, minlength=crossings) + 1))[:, np.newaxis]
