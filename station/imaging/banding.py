"""Keeps a seed whole when a band or a blotch on it is nearly the colour of the background."""

import cv2
import numpy as np

from station.imaging import ovals
from station.imaging.blobs import outer_contours, solidity
from station.imaging.outlines import centre_of

_LEAST_AREA = 60
_MOST_PIECES = 3000
_LEAST_PIECE_MISFIT = 0.06
_MOST_JOINED_MISFIT = 0.028


def with_bands(marked: np.ndarray, above_floor: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """The mask with the pieces of each banded seed joined, and the outlines of those seeds.

    ``marked`` is what stands out well, and ``above_floor`` whatever differs from the background at all.
    """
    joined = _within_faint_ovals(marked, above_floor)
    mask = cv2.fillPoly(marked.copy(), joined, 1)
    halves = _matching_halves(mask)
    return cv2.fillPoly(mask, halves, 1), joined + halves


def _within_faint_ovals(marked: np.ndarray, above_floor: np.ndarray) -> list[np.ndarray]:
    """The ovals of which only pieces stand out well."""
    joined = []
    for contour in outer_contours(above_floor):
        area = cv2.contourArea(contour)
        if area < _LEAST_AREA or not ovals.is_oval(contour):
            continue
        left, top, width, height = cv2.boundingRect(contour)
        inside = cv2.fillPoly(np.zeros((height, width), np.uint8), [contour - (left, top)], 1)
        pieces = outer_contours(marked[top : top + height, left : left + width] & inside)
        pieces = [piece[:, 0] + (left, top) for piece in pieces if cv2.contourArea(piece) > 0.05 * area]
        if len(pieces) > 1:
            joined.append(ovals.hull_of(pieces))
    return joined


def _matching_halves(mask: np.ndarray) -> list[np.ndarray]:
    """The ovals that two neighbours make, neither of which is one, as when a band does not show at all."""
    pieces = [contour[:, 0] for contour in outer_contours(mask) if cv2.contourArea(contour) > _LEAST_AREA]
    pieces = [piece for piece in pieces if solidity(piece) > 0.92 and ovals.oval_misfit(piece) > _LEAST_PIECE_MISFIT]
    if not 2 <= len(pieces) <= _MOST_PIECES:
        return []
    centres = np.array([centre_of(piece) for piece in pieces]) @ (1, 1j)
    distances = np.abs(centres[:, np.newaxis] - centres)
    np.fill_diagonal(distances, np.inf)
    nearest = distances.argmin(axis=1)
    joined = []
    for first, second in enumerate(nearest):
        if first < second and nearest[second] == first:
            hull = ovals.hull_of([pieces[first], pieces[second]])
            area = cv2.contourArea(pieces[first]) + cv2.contourArea(pieces[second])
            if area > 0.6 * cv2.contourArea(hull) and ovals.oval_misfit(hull) < _MOST_JOINED_MISFIT:
                joined.append(hull)
    return joined
