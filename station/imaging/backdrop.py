"""A photograph's plain background, and how far each pixel departs from it."""

from dataclasses import dataclass

import cv2
import numpy as np

_CELLS = 48
"""The side of the small picture that the background is fitted to."""
_DEGREES = (1, 2, 2, 2, 2, 3, 4, 4)
"""Of the polynomial in each round of the fit. It starts stiff, so that it cannot bend towards the seeds."""
_RIDGE_PENALTY = 0.02
_SHADOW_WEIGHT = 0.25
"""Mere darkening counts for this much, since a shadow is the background's colour, only darker."""
_LEAST_EDGE = 2.0
"""In grey levels a pixel. What is less steep is a change of light."""
_OVER_GRAIN = 3.5
_FINE_CELLS = 110
"""The side of the small picture in which glare and shade are followed."""


@dataclass(frozen=True)
class Departure:
    """Each pixel's difference from the background, divided into lightness and colour."""

    lightness: np.ndarray
    """Along the background's own colour, in grey levels. Negative is darker."""
    colour: np.ndarray
    """What is left, in red, green and blue."""

    @property
    def strength(self) -> np.ndarray:
        """The size of the difference, in grey levels, with shadows discounted."""
        lightness = np.maximum(self.lightness, -_SHADOW_WEIGHT * self.lightness)
        return np.sqrt(lightness**2 + np.einsum("...c,...c", self.colour, self.colour))


def surface(rgb: np.ndarray, ignored: np.ndarray | None = None) -> np.ndarray:
    """A small, smooth picture of the background, grown from the colour that most of the border has.

    Each round fits a polynomial to the cells that count as plain, and then counts as plain those near the fit.
    """
    cells = cv2.resize(cv2.blur(rgb, (3, 3)), (_CELLS, _CELLS), interpolation=cv2.INTER_NEAREST_EXACT)
    colours = cells.reshape(-1, 3).astype(float)
    y, x = np.mgrid[-1 : 1 : _CELLS * 1j, -1 : 1 : _CELLS * 1j].reshape(2, -1)
    usable = np.ones(len(x), bool)
    if ignored is not None:
        usable = cv2.resize(ignored, (_CELLS, _CELLS), interpolation=cv2.INTER_NEAREST_EXACT).ravel() == 0

    on_border = np.maximum(abs(x), abs(y)) > 0.8
    fitted = np.broadcast_to(np.median(colours[on_border], axis=0), colours.shape)
    distance = np.linalg.norm(colours - fitted, axis=1)
    plain = usable & (distance <= np.percentile(distance[usable], 35))
    for degree in _DEGREES:
        terms = _polynomial_terms(x, y, degree)
        fitted = terms @ _ridge_regression(terms[plain], colours[plain])
        distance = np.linalg.norm(colours - fitted, axis=1)
        plain = usable & (distance <= max(3 * np.median(distance[plain]), 9))
    return np.clip(fitted, 0, 255).reshape(_CELLS, _CELLS, 3).astype(np.float32)


def _polynomial_terms(x: np.ndarray, y: np.ndarray, degree: int) -> np.ndarray:
    """A column for each product of powers of x and y, up to the degree in all. The constant is first."""
    terms = []
    for x_power in range(degree + 1):
        terms += [x**x_power * y**y_power for y_power in range(degree + 1 - x_power)]
    return np.column_stack(terms)


def _ridge_regression(terms: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The coefficients of the terms. The first, the constant, has no penalty."""
    penalty = _RIDGE_PENALTY * np.eye(terms.shape[1])
    penalty[0, 0] = 0
    return np.linalg.solve(terms.T @ terms + penalty, terms.T @ values)


def departure(rgb: np.ndarray, background: np.ndarray) -> Departure:
    """How a picture departs from its background, which is one colour or a picture of the same size."""
    direction = background + np.float32(25)  # Black has no colour of its own, and counts as grey.
    direction /= np.sqrt(np.einsum("...c,...c", direction, direction))[..., np.newaxis]
    difference = rgb.astype(np.float32) - background
    along = np.einsum("...c,...c", difference, direction)
    return Departure(lightness=along / np.float32(np.sqrt(3)), colour=difference - along[..., np.newaxis] * direction)


def steepness(rgb: np.ndarray) -> np.ndarray:
    """How fast the colour changes at each pixel, in grey levels a pixel, in the channel where it changes most."""
    smooth = cv2.GaussianBlur(rgb.astype(np.float32), (0, 0), 1.5)
    across = cv2.Sobel(smooth, cv2.CV_32F, 1, 0, scale=1 / 8)
    down = cv2.Sobel(smooth, cv2.CV_32F, 0, 1, scale=1 / 8)
    red, green, blue = cv2.split(cv2.magnitude(across, down))
    return cv2.max(cv2.max(red, green), blue)


def edges_of(slopes: np.ndarray, usual_edge: float) -> np.ndarray:
    """The mask of what is steeper than the background's own grain, which glare brings out in places.

    ``slopes`` is a picture's ``steepness``. What has a third of the ``usual_edge`` of its objects is never local grain.
    """
    least = max(_LEAST_EDGE, _OVER_GRAIN * float(np.percentile(slopes[::3, ::3], 30)))
    in_eighths = cv2.convertScaleAbs(slopes[::4, ::4], alpha=8)
    local_grain = cv2.resize(cv2.medianBlur(in_eighths, 15), slopes.shape[::-1]) / np.float32(8)
    limits = np.clip(_OVER_GRAIN * local_grain, least, max(usual_edge / 3, least))
    return (slopes > limits).astype(np.uint8)


def followed(rgb: np.ndarray, edges: np.ndarray, is_plain: np.ndarray, objects: np.ndarray) -> np.ndarray:
    """The background with its glare and shade, which a smooth surface cannot follow.

    Light changes gradually, and an object has an edge. So the background is whatever can be reached from the widest
    calm stretch without crossing an edge, or ``is_plain`` already. The mask ``objects`` is never part of it.
    """
    calm = 1 - (cv2.dilate(edges, np.ones((5, 5), np.uint8)) | objects)
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(calm, connectivity=4)
    ground = is_plain & (calm > 0)
    if len(boxes) > 1:
        ground |= labels == 1 + boxes[1:, cv2.CC_STAT_AREA].argmax()

    height, width = ground.shape
    cell_px = max(np.sqrt(height * width) / _FINE_CELLS, 1)
    grid = max(round(width / cell_px), 1), max(round(height / cell_px), 1)
    weights = cv2.resize(ground.astype(np.float32), grid, interpolation=cv2.INTER_AREA)
    only_ground = cv2.bitwise_and(rgb, rgb, mask=ground.astype(np.uint8))
    sums = cv2.resize(only_ground.astype(np.float32), grid, interpolation=cv2.INTER_AREA)
    cells = cv2.medianBlur(_filled_in(sums, weights), 5)  # The median drops a seed whose edge had a gap.
    return cv2.resize(cells, (width, height))


def _filled_in(sums: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each cell's mean colour. Where little of a cell is known, it comes from ever coarser cells (push and pull)."""
    means = sums / np.maximum(weights, 1e-6)[..., np.newaxis]
    if max(weights.shape) <= 1:
        return means
    coarser = _filled_in(cv2.pyrDown(sums), cv2.pyrDown(weights))
    trust = np.minimum(4 * weights, 1)[..., np.newaxis]
    return trust * means + (1 - trust) * cv2.resize(coarser, weights.shape[::-1])
