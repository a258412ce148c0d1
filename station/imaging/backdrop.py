"""A photograph's plain background, and how far each pixel departs from it."""

from dataclasses import dataclass

import cv2
import numpy as np

_CELLS = 48
_SHADOW_WEIGHT = 0.25
"""Mere darkening counts for this much, since a shadow is the background's colour, only darker."""


@dataclass(frozen=True)
class Departure:
    lightness: np.ndarray
    """Along the background's own colour, in grey levels. Negative is darker."""
    colour: np.ndarray
    """What is left, in red, green and blue."""

    @property
    def strength(self) -> np.ndarray:
        lightness = np.maximum(self.lightness, -_SHADOW_WEIGHT * self.lightness)
        return np.sqrt(lightness**2 + np.einsum("...c,...c", self.colour, self.colour))


def surface(rgb: np.ndarray, ignored: np.ndarray | None = None) -> np.ndarray:
    """A small, smooth picture of the background, grown from the colour that most of the border has."""
    cells = cv2.resize(cv2.blur(rgb, (3, 3)), (_CELLS, _CELLS), interpolation=cv2.INTER_NEAREST_EXACT)
    colours = cells.reshape(-1, 3).astype(float)
    y, x = np.mgrid[-1 : 1 : _CELLS * 1j, -1 : 1 : _CELLS * 1j].reshape(2, -1)
    usable = np.ones(len(x), bool)
    if ignored is not None:
        usable = cv2.resize(ignored, (_CELLS, _CELLS), interpolation=cv2.INTER_NEAREST_EXACT).ravel() == 0
    fitted = np.broadcast_to(np.median(colours[np.maximum(abs(x), abs(y)) > 0.8], axis=0), colours.shape)
    distance = np.linalg.norm(colours - fitted, axis=1)
    plain = usable & (distance <= np.percentile(distance[usable], 35))
    for degree in (1, 2, 2, 2, 2, 3, 4, 4):
        terms = np.column_stack([x**i * y**j for i in range(degree + 1) for j in range(degree + 1 - i)])
        chosen = terms[plain]
        stiffness = np.diag([0] + [0.02] * (terms.shape[1] - 1))
        fitted = terms @ np.linalg.solve(chosen.T @ chosen + stiffness, chosen.T @ colours[plain])
        distance = np.linalg.norm(colours - fitted, axis=1)
        plain = usable & (distance <= max(3 * np.median(distance[plain]), 9))
    return np.clip(fitted, 0, 255).reshape(_CELLS, _CELLS, 3).astype(np.float32)


def departure(rgb: np.ndarray, background: np.ndarray) -> Departure:
    """``background`` is one colour, or a picture of the same size."""
    direction = background + np.float32(25)  # Black has no colour of its own, and counts as grey.
    direction /= np.sqrt(np.einsum("...c,...c", direction, direction))[..., np.newaxis]
    difference = rgb.astype(np.float32) - background
    along = np.einsum("...c,...c", difference, direction)
    return Departure(along / np.float32(np.sqrt(3)), difference - along[..., np.newaxis] * direction)
