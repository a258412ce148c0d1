"""Parts a photograph's mask into seeds: at necks, as on a radiograph, and along the dark seams of a clump."""

import cv2
import numpy as np

from station.imaging.blobs import Blobs, Size, disc, distance_inside, opened, solidity

_LEAST_AREA = 40
_SEAM_DEPTHS = (0.62, 0.72, 0.8, 0.87)
"""A seam is weaker than this share of what lies on both its sides."""


def part_seeds(mask: np.ndarray, strength: np.ndarray) -> list[np.ndarray]:
    """``strength`` is how far each pixel departs from the background."""
    size = Blobs(_filled(mask, mask.size / 50)).typical_size()
    if size is None or size.area < _LEAST_AREA:
        return []
    mask = opened(_filled(mask, 0.3 * size.area), 0.25 * size.half_width)
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(mask)
    pieces = []
    for label, (left, top, width, height, area) in enumerate(boxes):
        if label and area > 0.2 * size.area:
            window = np.s_[max(top - 2, 0) : top + height + 2, max(left - 2, 0) : left + width + 2]
            pieces.append(((labels[window] == label).astype(np.uint8), window))
    outlines = [_outer(piece) + _corner(window) for piece, window in pieces]
    if len(outlines) == 1 and solidity(outlines[0]) > 0.88:  # Alone, a notched seed has no others to set its size.
        return outlines

    loose = [piece for (piece, _), outline in zip(pieces, outlines, strict=True) if _is_loose(outline, size)]
    if len(loose) >= 3:
        size = Size(*np.median([(piece.sum(), distance_inside(piece).max()) for piece in loose], axis=0).tolist())
    seeds = []
    for (piece, window), outline in zip(pieces, outlines, strict=True):
        if solidity(outline) > 0.93 and piece.sum() < 1.5 * size.area:
            seeds.append(outline)
        else:
            seeds += [part + _corner(window) for part in _best_parts(piece, strength[window], size)]
    return [seed for seed in seeds if _is_seed(seed, size, mask.shape)]


def is_rectangle(contour: np.ndarray) -> bool:
    """An ellipse fills 79% of its rectangle, and the squarest kernel under 90%."""
    width, height = cv2.minAreaRect(contour)[1]
    smooth = cv2.arcLength(cv2.approxPolyDP(contour, 2, True), True) < 2.2 * (width + height)
    return min(width, height) > 12 and smooth and cv2.contourArea(contour) > 0.93 * width * height


def _outer(piece: np.ndarray) -> np.ndarray:
    return cv2.findContours(piece, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0][0][:, 0]


def _corner(window: tuple[slice, slice]) -> np.ndarray:
    return np.array([window[1].start, window[0].start], np.int32)


def _is_loose(outline: np.ndarray, size: Size) -> bool:
    return solidity(outline) > 0.93 and 0.35 < cv2.contourArea(outline) / size.area < 2.5


def _filled(mask: np.ndarray, largest: float) -> np.ndarray:
    """With the spots and glints within seeds filled, but not the star-shaped gaps among them."""
    contours, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    holes = [
        contour for contour, links in zip(contours, hierarchy[0] if contours else (), strict=True) if links[3] >= 0
    ]
    spots = [hole for hole in holes if cv2.contourArea(hole) < largest and solidity(hole) > 0.9]
    return cv2.fillPoly(mask.copy(), spots, 1)


def _best_parts(piece: np.ndarray, strength: np.ndarray, size: Size) -> list[np.ndarray]:
    """A crease or a stripe looks like a seam, so seams are cut only where that gives more seed-like parts."""
    best = Blobs(piece, size).contours(narrowest=0.3 * size.half_width)
    least = _misfit(best, piece, size)
    if least < 0.06 or piece.sum() < 1.3 * size.area:
        return best
    sides = cv2.morphologyEx(strength, cv2.MORPH_CLOSE, disc(min(0.4 * size.half_width, 12)))
    for depth in _SEAM_DEPTHS:
        cut = opened(piece & (strength > depth * sides), 0.2 * size.half_width)
        parts = Blobs(cut, size).contours(narrowest=0.3 * size.half_width) if cut.any() else []
        if (misfit := _misfit(parts, piece, size) + 0.02) < least:
            best = parts
            least = misfit
    return best


def _misfit(parts: list[np.ndarray], piece: np.ndarray, size: Size) -> float:
    """How far the parts are from convex seeds of the usual size that fill the clump."""
    areas = np.array([max(cv2.contourArea(part), 1) for part in parts])
    faults = np.log(areas / size.area) ** 2 + 30 * (1 - np.array([solidity(part) for part in parts])) ** 2
    lost = 1 - areas.sum() / piece.sum()
    return float(areas @ faults / piece.sum() + 2 * lost**2)


def _is_seed(outline: np.ndarray, size: Size, shape: tuple[int, ...]) -> bool:
    share = cv2.contourArea(outline) / size.area
    narrow, long = sorted(cv2.minAreaRect(outline)[1])
    margin = np.minimum(outline.min(axis=0), np.array(shape[::-1]) - outline.max(axis=0)).min()
    usual_length = size.area / (np.pi * size.half_width**2)
    if margin < size.half_width and (long > 3 * usual_length * narrow or solidity(outline) < 0.85):
        return False  # The edge of the tray or of the scanner's glass.
    return 0.25 < share < 6 and solidity(outline) > 0.6 and not (share > 2 and is_rectangle(outline))
