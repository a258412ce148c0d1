"""Finds the rim of a round dish, which may be as bright and as thick as the seeds that lean on it."""

from typing import NamedTuple

import cv2
import numpy as np

_ANGLES = 360
_ALL_ROUND = 0.85
"""The share of a circle that a rim must cover."""


class _Circle(NamedTuple):
    """A centre and a radius, in pixels."""

    x: float
    y: float
    radius: float


def without_dish(image: np.ndarray, mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The image with the dish's floor lowered to the level around it, and which pixels are off its rim."""
    ring = _ring(mask)
    if ring is None:
        return image, np.ones(image.shape, bool)
    distance, inner, outer = ring
    within = (distance < inner - 2) & (distance > 0.85 * inner)
    beyond = (distance > outer + 2) & (distance < outer + 0.15 * inner)
    floor = np.percentile(image[within], 10) - np.percentile(image[beyond], 10) if beyond.any() else 0
    lowered = image.copy()
    lowered[distance < outer] -= np.float32(max(floor, 0))
    off_rim = (distance < inner) | (distance > outer)
    return lowered, off_rim


def _ring(mask: np.ndarray) -> tuple[np.ndarray, float, float] | None:
    """If a ring bounds the mask's widest object: each pixel's distance from its centre, and its two radii."""
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    if not contours:
        return None
    hull = max((cv2.convexHull(contour) for contour in contours), key=cv2.contourArea)[:, 0]
    off_frame = (hull.min(axis=1) > 1) & (hull < np.array(mask.shape[::-1]) - 2).all(axis=1)
    circle = _circle_through(hull[off_frame].astype(float))
    if circle is None or not 0.2 * min(mask.shape) < circle.radius < 1.5 * max(mask.shape):
        return None

    radii = np.arange(0.75 * circle.radius, circle.radius + 4)
    covered = _shares_covered(mask, circle, radii)
    if covered is None or covered.max() < _ALL_ROUND:
        return None
    # Inwards from the outer edge, the ring lasts while it runs nearly all the way round.
    outermost = np.flatnonzero(covered >= _ALL_ROUND)[-1]
    gaps = np.flatnonzero(covered[:outermost] < 0.7)
    if not gaps.size:
        return None
    rows, columns = np.ogrid[: mask.shape[0], : mask.shape[1]]
    distance = np.hypot(columns - circle.x, rows - circle.y, dtype=np.float32)
    return distance, radii[gaps[-1]] - 1, circle.radius + 4


def _shares_covered(mask: np.ndarray, circle: _Circle, radii: np.ndarray) -> np.ndarray | None:
    """At each radius from the circle's centre, the share that the mask covers. None if little is in the image."""
    angles = np.linspace(0, 2 * np.pi, _ANGLES, endpoint=False)
    columns = np.rint(circle.x + radii[:, np.newaxis] * np.cos(angles)).astype(int)
    rows = np.rint(circle.y + radii[:, np.newaxis] * np.sin(angles)).astype(int)
    in_image = (rows >= 0) & (rows < mask.shape[0]) & (columns >= 0) & (columns < mask.shape[1])
    angle_is_seen = in_image.all(axis=0)
    if angle_is_seen.mean() < 0.15:
        return None
    return mask[rows[:, angle_is_seen], columns[:, angle_is_seen]].mean(axis=1)


def _circle_through(points: np.ndarray) -> _Circle | None:
    """The circle that most of a convex hull's corners lie on, by consensus as in RANSAC, but over fixed triples."""
    count = len(points)
    if count < 12:
        return None
    triples = (np.arange(count)[:, np.newaxis] + np.arange(3) * (count // 4)) % count
    candidates = [_fit_circle(points[triple]) for triple in triples]
    inliers = max((_lie_on(circle, points) for circle in candidates), key=np.count_nonzero)
    return _fit_circle(points[inliers]) if inliers.mean() > 0.6 else None


def _fit_circle(points: np.ndarray) -> _Circle:
    """The algebraic least-squares circle, by Kåsa's method."""
    terms = np.column_stack([2 * points, np.ones(len(points))])
    x, y, constant = np.linalg.lstsq(terms, (points**2).sum(axis=1))[0]
    return _Circle(x, y, radius=np.sqrt(max(constant + x * x + y * y, 0)))


def _lie_on(circle: _Circle, points: np.ndarray) -> np.ndarray:
    distances = np.hypot(points[:, 0] - circle.x, points[:, 1] - circle.y)
    return np.abs(distances - circle.radius) < 2
