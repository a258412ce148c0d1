"""Finds tape, labels and staples in a radiograph, and takes them out of it.

They are made by people: their edges are long and straight, and meet at right angles. Tape and paper only add to the
density of what lies on them, so their level is subtracted, and seeds that lay there can still be found.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from station.imaging.blobs import disc
from station.imaging.long_edges import long_edges

_LEVELS = (0.1, 0.18, 0.3, 0.45, 0.65)
"""The thresholds that are tried, as shares of the range above the background."""
_LEAST_EDGE = 18
_LEAST_STRAIGHT = 0.72
"""The share of an outline that must be straight edges along two axes at right angles."""
_ANGLE_SLACK = np.radians(5)
_LARGE = 0.008
_LARGEST = 0.45
"""Like ``_LARGE``, a share of the image. What is larger still is the carrier of the seeds."""
_SLENDER = 45
"""The perimeter squared over the area, of a bar that is nine times as long as wide."""
_THIN = 7
"""The half width, in pixels, up to which an object is painted out whole."""
_MOST_ALIKE = 6
"""More objects than this, of about one size and shape, are seeds, however straight their sides."""
_EDGE_BAND = 3
_LEAST_STEP = 0.06
_LEAST_STAPLE = 0.4
"""Like ``_LEAST_STEP``, a share of the range. Metal is dense, and the seam of a packet is not."""
_LEAST_STRIP = 0.3
"""The length of a strip under seeds, as a share of the image's longer side."""


@dataclass(frozen=True)
class Tape:
    """A piece of tape or a label, or if it is thin, a staple."""

    contour: np.ndarray
    is_thin: bool


def without_tape(pixels: np.ndarray) -> tuple[np.ndarray, list[Tape]]:
    """The image without them, and where they were. An image that has none is returned as it is."""
    smooth = cv2.GaussianBlur(pixels, (0, 0), 1.5)
    floor, top = np.percentile(smooth[::3, ::3], (30, 99.95))
    found: list[Tape] = []
    for level in _LEVELS * 2:  # Taking tape away may uncover a label on it.
        pieces = _straight_objects(smooth, floor + level * (top - floor))
        for contour, angle in pieces:
            flattened = _flattened(pixels, smooth, contour, angle, span=top - floor)
            if flattened is not None:
                pixels, piece = flattened
                found.append(piece)
                smooth = cv2.GaussianBlur(pixels, (0, 0), 1.5)
        if level == _LEVELS[-1] and not found:
            break
    for corners, step in _strips(smooth, least_step=_LEAST_STEP * (top - floor)):
        pixels = _lowered(pixels, cv2.fillPoly(np.zeros(pixels.shape, np.uint8), [corners], 1), step)
        found.append(Tape(np.clip(corners, 0, np.array(pixels.shape[::-1]) - 1), is_thin=False))
    return pixels, found


def _strips(smooth: np.ndarray, least_step: float) -> list[tuple[np.ndarray, float]]:
    """The corners and the density of each strip whose outline is broken up by seeds: two long edges that face."""
    edges = long_edges(smooth, least_step, least_length=_LEAST_STRIP * max(smooth.shape))
    strips = []
    while edges:
        first = edges.pop(0)
        facing = [other for other in edges if first.faces(other)]
        if not facing:
            continue
        second = min(facing, key=first.distance_to)
        edges.remove(second)
        corners = first.corners_with(second)
        if cv2.contourArea(corners) < _LARGEST * smooth.size:
            strips.append((corners, (first.step + second.step) / 2))
    return strips


def _straight_objects(smooth: np.ndarray, threshold: float) -> list[tuple[np.ndarray, float]]:
    """The large or slender objects above a threshold that have straight edges, each with their direction."""
    mask = (smooth > threshold).astype(np.uint8)
    contours, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    # A hole runs the other way round, and so has a negative area.
    areas = np.array([-cv2.contourArea(contour, oriented=True) for contour in contours])
    perimeters = np.array([cv2.arcLength(contour, True) for contour in contours])
    is_large = areas > _LARGE * mask.size
    is_slender = (areas > 0) & (perimeters > 6 * _LEAST_EDGE) & (perimeters**2 > _SLENDER * areas)

    objects = []
    for index in np.flatnonzero((is_large | is_slender) & (areas < _LARGEST * mask.size)).tolist():
        is_alike = (np.abs(areas / areas[index] - 1) < 0.4) & (np.abs(perimeters / perimeters[index] - 1) < 0.25)
        angle = _direction(contours[index], mask.shape) if is_alike.sum() <= _MOST_ALIKE else None
        if angle is not None:
            objects.append((contours[index], angle))
    return objects


def _direction(contour: np.ndarray, shape: tuple[int, ...]) -> float | None:
    """That of an outline's longest edge, if most of the outline runs along or across it. The frame is no edge."""
    corners = cv2.approxPolyDP(contour, 2.5, True)[:, 0]
    following = np.roll(corners, -1, axis=0)
    last = np.array(shape[::-1]) - 1
    on_frame = (((corners <= 1) & (following <= 1)) | ((corners >= last - 1) & (following >= last - 1))).any(axis=1)
    edges = (following - corners)[~on_frame]
    lengths = np.hypot(*edges.T)
    if not len(edges) or lengths.max() < 2 * _LEAST_EDGE:
        return None
    angles = np.arctan2(edges[:, 1], edges[:, 0])
    main = float(angles[lengths.argmax()])
    off_axis = np.abs((angles - main + np.pi / 4) % (np.pi / 2) - np.pi / 4)
    is_straight = (lengths >= _LEAST_EDGE) & (off_axis < np.maximum(_ANGLE_SLACK, 3 / lengths))
    return main if lengths[is_straight].sum() >= _LEAST_STRAIGHT * lengths.sum() else None


def _flattened(
    pixels: np.ndarray, smooth: np.ndarray, contour: np.ndarray, angle: float, span: float
) -> tuple[np.ndarray, Tape] | None:
    """The image less one object. None unless that is an even plateau, as a heap of seeds is not."""
    mask = cv2.drawContours(np.zeros(pixels.shape, np.uint8), [contour], -1, 1, cv2.FILLED)
    is_thin = bool(2 * mask.sum() / cv2.arcLength(contour, True) <= 2 * _THIN)
    if not is_thin:
        mask = _without_bulges(mask, angle)
    inner = cv2.erode(mask, disc(1 if is_thin else _EDGE_BAND))
    outer = cv2.dilate(mask, disc(_EDGE_BAND))
    around = cv2.dilate(outer, disc(_EDGE_BAND)) > outer
    if not inner.any() or not around.any():
        return None

    background = float(np.median(smooth[around]))
    lowest_quarter, level = np.percentile(smooth[inner > 0], (25, 50))
    step = level - background
    is_even = level - lowest_quarter <= 0.3 * step
    if step < (_LEAST_STAPLE if is_thin else _LEAST_STEP) * span or not (is_thin or is_even):
        return None

    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    outline = cv2.approxPolyDP(max(outlines, key=cv2.contourArea), 2, True)[:, 0]
    if is_thin:
        return _filled_in(pixels, outer), Tape(outline, is_thin=True)
    return _lowered(pixels, mask, step), Tape(outline, is_thin=False)


def _lowered(pixels: np.ndarray, mask: np.ndarray, step: float) -> np.ndarray:
    """The image less a step within a mask. Print that is less dense than its label does not leave a pit."""
    inner = cv2.erode(mask, disc(_EDGE_BAND))
    outer = cv2.dilate(mask, disc(_EDGE_BAND))
    darkest = np.percentile(pixels[outer == 0][::7], 2)
    lowered = np.where(inner > 0, np.maximum(pixels - np.float32(step), darkest), pixels).astype(np.float32)
    return _filled_in(lowered, outer - inner)


def _without_bulges(mask: np.ndarray, angle: float) -> np.ndarray:
    """The parts of a mask that hold a long line in its own direction. Seeds that reach over its edge do not."""
    _, sides, _ = cv2.minAreaRect(cv2.findNonZero(mask))
    reach = int(np.clip(max(sides) / 6, _LEAST_EDGE, 60))
    end = np.rint(reach * np.array([np.cos(angle), np.sin(angle)])).astype(int)
    line = np.zeros((2 * reach + 1, 2 * reach + 1), np.uint8)
    cv2.line(line, (reach - end).tolist(), (reach + end).tolist(), 1)
    line |= line[::-1, ::-1]
    return cv2.morphologyEx(mask, cv2.MORPH_OPEN, line)


def _filled_in(pixels: np.ndarray, unknown: np.ndarray) -> np.ndarray:
    """With the unknown pixels given the local mean of the others, so that a seed across an edge stays in one piece."""
    known = (1 - unknown).astype(np.float32)

    def spread(values: np.ndarray) -> np.ndarray:
        return cv2.GaussianBlur(values, (0, 0), 2.5) + 1e-4 * cv2.blur(values, (41, 41))

    return np.where(unknown > 0, spread(pixels * known) / np.maximum(spread(known), 1e-9), pixels)
