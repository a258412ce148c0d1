"""The geometry of a seed's outline, and the operator's corrections to it."""

from dataclasses import dataclass

import cv2
import numpy as np

from station.imaging.blobs import largest_contour


@dataclass(frozen=True)
class Extent:
    """The size of an outline."""

    length: float
    width: float
    area: float


def centre_of(outline: np.ndarray) -> np.ndarray:
    moments = cv2.moments(outline.astype(np.float32))
    if not moments["m00"]:
        return outline.mean(axis=0)
    return np.array([moments["m10"], moments["m01"]]) / moments["m00"]


def extent_of(outline: np.ndarray, x_unit: float = 1, y_unit: float = 1) -> Extent:
    """The longest chord, the breadth at right angles to it, and the area. The units are a pixel's sides."""
    points = (outline * (x_unit, y_unit)).astype(np.float32)
    along = _long_axis(points)
    across = np.array([-along[1], along[0]])
    return Extent(
        length=float(np.ptp(points @ along)), width=float(np.ptp(points @ across)), area=cv2.contourArea(points)
    )


def sizes_of(outline: np.ndarray, x_mm: float | None, y_mm: float | None) -> dict[str, float | None]:
    """Length, width and area in pixels, and in millimetres where the scale is known."""
    in_pixels = extent_of(outline)
    in_mm = extent_of(outline, x_mm, y_mm) if x_mm and y_mm else None
    return {
        "length_px": in_pixels.length,
        "width_px": in_pixels.width,
        "area_px": in_pixels.area,
        "length_mm": in_mm.length if in_mm else None,
        "width_mm": in_mm.width if in_mm else None,
        "area_mm2": in_mm.area if in_mm else None,
    }


def contains(outline: np.ndarray, x: float, y: float) -> bool:
    return cv2.pointPolygonTest(outline.astype(np.float32), (float(x), float(y)), False) >= 0


def typical_at(x: float, y: float, others: list[np.ndarray], image_side: int) -> np.ndarray:
    """An outline for a seed that the finder missed: a circle of its neighbours' area."""
    area = np.median([extent_of(outline).area for outline in others]) if others else (image_side / 14) ** 2
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    unit_circle = np.column_stack([np.cos(angles), np.sin(angles)])
    radius = np.sqrt(area / np.pi)
    return (unit_circle * radius + (x, y)).round(1)


def split(outline: np.ndarray, x: float, y: float) -> list[np.ndarray] | None:
    """The two parts on either side of the shortest cut through a point that leaves two real parts."""
    corner = np.floor(outline.min(axis=0))
    width, height = np.ceil(outline.max(axis=0) - corner).astype(int) + 1
    inside = cv2.fillPoly(np.zeros((height, width), np.uint8), [np.rint(outline - corner).astype(np.int32)], 1)
    rows, columns = np.nonzero(inside)
    offsets = np.column_stack([columns, rows]) + corner - (x, y)
    beyond_cut = _beyond_shortest_cut(offsets)
    if beyond_cut is None:
        return None
    parts = []
    for chosen in (~beyond_cut, beyond_cut):
        part = np.zeros_like(inside)
        part[rows[chosen], columns[chosen]] = 1
        parts.append(cv2.approxPolyDP(largest_contour(part), 0.8, True)[:, 0] + corner)
    return parts


def merge(parts: list[np.ndarray]) -> np.ndarray | None:
    """One outline round the parts of a seed: their convex hull. None where they lie too far apart to be one."""
    hull = cv2.convexHull(np.vstack(parts).astype(np.float32))[:, 0]
    covered = sum(cv2.contourArea(part.astype(np.float32)) for part in parts)
    return hull.astype(float).round(1) if covered >= 0.4 * cv2.contourArea(hull) else None


def _beyond_shortest_cut(pixels: np.ndarray) -> np.ndarray | None:
    """Which pixels lie on one side of the shortest straight cut through the origin that leaves 15% on each."""
    best = None
    shortest = np.inf
    for angle in np.radians(np.arange(0, 180, 5)):
        from_cut = pixels @ (np.cos(angle), np.sin(angle))
        length = int(np.count_nonzero(np.abs(from_cut) < 1.5))
        if 0.15 < np.mean(from_cut > 0) < 0.85 and length < shortest:
            best = from_cut > 0
            shortest = length
    return best


def _long_axis(points: np.ndarray) -> np.ndarray:
    """The unit vector along the longest chord, which is the maximum Feret diameter."""
    hull = cv2.convexHull(points)[:, 0]
    chords = (hull[:, np.newaxis] - hull).reshape(-1, 2)
    longest = chords[np.hypot(*chords.T).argmax()]
    return longest / max(np.hypot(*longest), 1e-9)
