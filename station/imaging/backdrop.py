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
