"""Finds the rim of a round dish, which may be as bright and as thick as the seeds that lean on it."""

import cv2
import numpy as np

_ANGLES = 360


def without_dish(image: np.ndarray, mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The image with the dish's floor lowered to the level around it, and which pixels are off its rim."""
    ring = _ring(mask)
    if ring is None:
        return image, np.ones(image.shape, bool)
    distance, inner, outer = ring
    within = (distance < inner - 2) & (distance > 0.85 * inner)
    beyond = (distance > outer + 2) & (distance < outer + 0.15 * inner)
    floor = np.percentile(image[within], 10) - np.percentile(image[beyond], 10) if beyond.any() else 0
    return image - np.float32(max(floor, 0)) * (distance < outer), (distance < inner) | (distance > outer)


def _ring(mask: np.ndarray) -> tuple[np.ndarray, float, float] | None:
    """If a ring bounds the mask's widest object: each pixel's distance from its centre, and its two radii."""
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    if not contours:
        return None
    hull = max((cv2.convexHull(contour) for contour in contours), key=cv2.contourArea)[:, 0]
    off_frame = (hull.min(axis=1) > 1) & (hull < np.array(mask.shape[::-1]) - 2).all(axis=1)
    circle = _circle_through(hull[off_frame].astype(float))
    if circle is None or not 0.2 * min(mask.shape) < circle[2] < 1.5 * max(mask.shape):
        return None

    x, y, radius = circle
    radii = np.arange(0.75 * radius, radius + 4)[:, np.newaxis]
    angles = np.linspace(0, 2 * np.pi, _ANGLES, endpoint=False)
    columns, rows = (np.rint(c + radii * f(angles)).astype(int) for c, f in ((x, np.cos), (y, np.sin)))
    seen = ((rows >= 0) & (rows < mask.shape[0]) & (columns >= 0) & (columns < mask.shape[1])).all(axis=0)
    if seen.mean() < 0.15:
        return None
    covered = mask[rows[:, seen], columns[:, seen]].mean(axis=1)
    if covered.max() < 0.85:
        return None
    # Inwards from the outer edge, the ring lasts while it runs nearly all the way round.
    fullest = len(covered) - 1 - int(np.argmax(covered[::-1] >= 0.85))
    gaps = np.flatnonzero(covered[:fullest] < 0.7)
    if not gaps.size:
        return None
    rows, columns = np.ogrid[: mask.shape[0], : mask.shape[1]]
    distance = np.hypot(columns - x, rows - y, dtype=np.float32)
    return distance, radii[gaps[-1], 0] - 1, radius + 4


def _circle_through(points: np.ndarray) -> tuple[float, float, float] | None:
    """The circle that most of a convex hull's corners lie on."""
    if len(points) < 12:
        return None
    terms = np.column_stack([2 * points, np.ones(len(points))])
    squares = (points**2).sum(axis=1)

    def fit(chosen: np.ndarray) -> tuple[tuple[float, float, float], np.ndarray]:
        x, y, rest = np.linalg.lstsq(terms[chosen], squares[chosen])[0]
        radius = np.sqrt(max(rest + x * x + y * y, 0))
        return (x, y, radius), np.abs(np.hypot(*(points - (x, y)).T) - radius) < 2

    triples = (np.arange(len(points))[:, np.newaxis] + np.arange(3) * (len(points) // 4)) % len(points)
    on_circle = max((fit(triple)[1] for triple in triples), key=np.count_nonzero)
    return fit(on_circle)[0] if on_circle.mean() > 0.6 else None
