"""How nearly an outline is an oval, and the two repairs that follow: joining pieces of one, and dividing several."""

import cv2
import numpy as np

from station.imaging.blobs import largest_contour, solidity

SMOOTH = 0.035
"""An ``oval_misfit`` below this is a clean oval's. A half of one has about 0.09."""
_POINTS = 48
_ROUNDS = 25
_STARTS = 4


def oval_misfit(outline: np.ndarray) -> float:
    """How far an outline strays from the ellipse of the same inertia: the SD of its radius over the ellipse's."""
    points = outline.reshape(-1, 2).astype(np.float32)
    moments = cv2.moments(points)
    area = moments["m00"]
    if area < 4:
        return 1.0
    closed = np.vstack([points, points[:1]])
    travelled = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(closed, axis=0).T))])
    stops = np.linspace(0, travelled[-1], _POINTS, endpoint=False)
    x = np.interp(stops, travelled, closed[:, 0]) - moments["m10"] / area
    y = np.interp(stops, travelled, closed[:, 1]) - moments["m01"] / area
    xx, xy, yy = (moments[name] / area for name in ("mu20", "mu11", "mu02"))
    determinant = max(xx * yy - xy**2, 1e-9)
    squared_radius = (yy * x**2 - 2 * xy * x * y + xx * y**2) / (4 * determinant)
    return float(np.sqrt(np.abs(squared_radius)).std())


def is_oval(outline: np.ndarray) -> bool:
    """Whether it is one smooth body, with no notch at which two might meet."""
    return solidity(outline) > 0.95 and oval_misfit(outline) < SMOOTH


def notch_depths(outline: np.ndarray) -> np.ndarray:
    """How deep each bay of an outline is below its convex hull, the deepest first."""
    points = outline @ (1, 1j)
    corners = np.sort(cv2.convexHull(outline, returnPoints=False).ravel())
    bays = np.searchsorted(corners, np.arange(len(points)), side="right") - 1  # The first points are in the last bay.
    starts = points[corners[bays]]
    chords = points[np.roll(corners, -1)[bays]] - starts
    depths = np.zeros(len(corners))
    np.maximum.at(depths, bays, np.abs(((points - starts) * chords.conj()).imag) / np.maximum(np.abs(chords), 1))
    return np.sort(depths)[::-1]


def hull_of(outlines: list[np.ndarray]) -> np.ndarray:
    return cv2.convexHull(np.concatenate(outlines))[:, 0]


def divided(outline: np.ndarray, count: int, elongation: float) -> list[np.ndarray]:
    """Divide an outline among so many ovals of one size and elongation, each free to lie where and how it fits best.

    It is k-means, in which each cluster measures distance along and across its own axis.
    """
    corner = outline.min(axis=0)
    width, height = np.ptp(outline, axis=0) + 1
    inside = cv2.fillPoly(np.zeros((height, width), np.uint8), [outline - corner], 1)
    rows, columns = np.nonzero(inside)
    pixels = columns + 1j * rows
    sample = pixels[:: 1 + len(pixels) // (150 * count)]

    fits = []
    for angle in np.arange(_STARTS) * np.pi / _STARTS:
        slices = np.array_split(np.argsort((sample * np.exp(-1j * angle)).real), count)
        owners = np.zeros(len(sample), int)
        for index, members in enumerate(slices):
            owners[members] = index
        fits.append(_settled(sample, owners, count, elongation))
    _, centres, axes = min(fits, key=lambda fit: fit[0])

    owners = _oval_distances(pixels, centres, axes, elongation).argmin(axis=1)
    parts = []
    for index in np.unique(owners):
        part = np.zeros_like(inside)
        part[rows[owners == index], columns[owners == index]] = 1
        parts.append(largest_contour(part) + corner)
    return parts


def _settled(
    pixels: np.ndarray, owners: np.ndarray, count: int, elongation: float
) -> tuple[float, np.ndarray, np.ndarray]:
    """Move and turn the ovals until no pixel changes hands. Gives the misfit, and their centres and axes."""
    for _ in range(_ROUNDS):
        membership = np.eye(count)[owners]
        centres = pixels @ membership / np.maximum(membership.sum(axis=0), 1)
        # Squaring a complex offset doubles its angle, so that the two ends of an axis agree.
        axes = np.exp(0.5j * np.angle((pixels - centres[owners]) ** 2 @ membership))
        distances = _oval_distances(pixels, centres, axes, elongation)
        nearest = distances.argmin(axis=1)
        if (nearest == owners).all():
            break
        owners = nearest
    return float(distances.min(axis=1).sum()), centres, axes


def _oval_distances(pixels: np.ndarray, centres: np.ndarray, axes: np.ndarray, elongation: float) -> np.ndarray:
    offsets = (pixels[:, np.newaxis] - centres) / axes
    return offsets.real**2 / elongation + offsets.imag**2 * elongation
