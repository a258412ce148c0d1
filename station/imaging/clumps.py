"""Parts a photograph's mask into seeds: at necks, as on a radiograph, and along the dark seams of a clump."""

from dataclasses import dataclass

import cv2
import numpy as np

from station.imaging.blobs import Blobs, Size, disc, distance_inside, holes_in, opened, outer_contours, solidity

_LEAST_AREA = 40
_SEAM_DEPTHS = (0.62, 0.72, 0.8, 0.87)
"""A seam is weaker than this share of what lies on both its sides."""
_CONVEX = 0.93
"""The solidity above which an outline has no neck."""
_GOOD_ENOUGH_MISFIT = 0.06
_SEAM_PENALTY = 0.02
"""Added to the misfit of parts that were cut along seams."""


@dataclass(frozen=True)
class _Clump:
    """A connected part of the mask: one seed, or several that touch."""

    mask: np.ndarray
    window: tuple[slice, slice]
    """The rows and columns of the picture that ``mask`` covers."""
    corner: np.ndarray
    """The x and y of that window's top left."""
    outline: np.ndarray
    """In the whole picture."""


def part_seeds(mask: np.ndarray, strength: np.ndarray) -> list[np.ndarray]:
    """The rough outline of each seed in a mask. ``strength`` is how far each pixel departs from the background."""
    size = Blobs(_filled(mask, mask.size / 50)).typical_size()
    if size is None or size.area < _LEAST_AREA:
        return []
    mask = opened(_filled(mask, 0.3 * size.area), 0.25 * size.half_width)
    clumps = _clumps(mask, least_area=0.2 * size.area)
    if len(clumps) == 1 and solidity(clumps[0].outline) > 0.88:  # Alone, a notched seed has no others to set its size.
        return [clumps[0].outline]

    size = _size_of_loose_seeds(clumps, size)
    seeds = []
    for clump in clumps:
        if solidity(clump.outline) > _CONVEX and clump.mask.sum() < 1.5 * size.area:
            seeds.append(clump.outline)
        else:
            parts = _best_parts(clump.mask, strength[clump.window], size)
            seeds += [part + clump.corner for part in parts]
    return [seed for seed in seeds if _is_seed(seed, size, mask.shape)]


def is_rectangle(contour: np.ndarray) -> bool:
    """Whether an outline is a card's or a label's. An ellipse fills 79% of its rectangle, and no kernel 90%."""
    width, height = cv2.minAreaRect(contour)[1]
    perimeter = cv2.arcLength(cv2.approxPolyDP(contour, 2, True), True)
    smooth = perimeter < 2.2 * (width + height)
    return min(width, height) > 12 and smooth and cv2.contourArea(contour) > 0.93 * width * height


def _clumps(mask: np.ndarray, least_area: float) -> list[_Clump]:
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(mask)
    clumps = []
    for label, (left, top, width, height, area) in enumerate(boxes[1:], start=1):  # Label 0 is the background.
        if area <= least_area:
            continue
        rows = slice(max(top - 2, 0), top + height + 2)
        columns = slice(max(left - 2, 0), left + width + 2)
        inside = (labels[rows, columns] == label).astype(np.uint8)
        corner = np.array([columns.start, rows.start], np.int32)
        outline = outer_contours(inside)[0][:, 0] + corner
        clumps.append(_Clump(mask=inside, window=(rows, columns), corner=corner, outline=outline))
    return clumps


def _size_of_loose_seeds(clumps: list[_Clump], rough: Size) -> Size:
    """The median size of the seeds that touch no other. With fewer than three, the rough size stands."""
    loose = [clump.mask for clump in clumps if _is_loose(clump.outline, rough)]
    if len(loose) < 3:
        return rough
    sizes = [(seed.sum(), distance_inside(seed).max()) for seed in loose]
    area, half_width = np.median(sizes, axis=0).tolist()
    return Size(area, half_width)


def _is_loose(outline: np.ndarray, size: Size) -> bool:
    return solidity(outline) > _CONVEX and 0.35 < cv2.contourArea(outline) / size.area < 2.5


def _filled(mask: np.ndarray, largest: float) -> np.ndarray:
    """The mask with the spots and glints within seeds filled, but not the star-shaped gaps among them."""
    spots = [hole for hole in holes_in(mask) if cv2.contourArea(hole) < largest and solidity(hole) > 0.9]
    return cv2.fillPoly(mask.copy(), spots, 1)


def _best_parts(clump: np.ndarray, strength: np.ndarray, size: Size) -> list[np.ndarray]:
    """The outlines of a clump's seeds, parted at necks and perhaps along seams.

    A crease or a stripe looks like a seam, so seams are cut only where that gives more seed-like parts.
    """
    best = Blobs(clump, size).contours(narrowest=0.3 * size.half_width)
    least_misfit = _misfit(best, clump, size)
    if least_misfit < _GOOD_ENOUGH_MISFIT or clump.sum() < 1.3 * size.area:
        return best
    without_seams = cv2.morphologyEx(strength, cv2.MORPH_CLOSE, disc(min(0.4 * size.half_width, 12)))
    for depth in _SEAM_DEPTHS:
        cut = opened(clump & (strength > depth * without_seams), 0.2 * size.half_width)
        parts = Blobs(cut, size).contours(narrowest=0.3 * size.half_width) if cut.any() else []
        misfit = _misfit(parts, clump, size) + _SEAM_PENALTY
        if misfit < least_misfit:
            best = parts
            least_misfit = misfit
    return best


def _misfit(parts: list[np.ndarray], clump: np.ndarray, size: Size) -> float:
    """How far the parts are from convex seeds of the usual size that fill the clump."""
    areas = np.array([max(cv2.contourArea(part), 1) for part in parts])
    concavities = 1 - np.array([solidity(part) for part in parts])
    faults = np.log(areas / size.area) ** 2 + 30 * concavities**2
    share_lost = 1 - areas.sum() / clump.sum()
    return float(areas @ faults / clump.sum() + 2 * share_lost**2)


def _is_seed(outline: np.ndarray, size: Size, shape: tuple[int, ...]) -> bool:
    if _is_tray_edge(outline, size, shape):
        return False
    relative_area = cv2.contourArea(outline) / size.area
    is_card = relative_area > 2 and is_rectangle(outline)
    return 0.25 < relative_area < 6 and solidity(outline) > 0.6 and not is_card


def _is_tray_edge(outline: np.ndarray, size: Size, shape: tuple[int, ...]) -> bool:
    """Whether it is long or ragged and lies at the picture's border, like the edge of a tray or a scanner's glass."""
    margin = np.minimum(outline.min(axis=0), np.array(shape[::-1]) - outline.max(axis=0)).min()
    width, length = sorted(cv2.minAreaRect(outline)[1])
    usual_elongation = size.area / (np.pi * size.half_width**2)
    return margin < size.half_width and (length > 3 * usual_elongation * width or solidity(outline) < 0.85)
