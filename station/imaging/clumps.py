"""Parts a photograph's mask into seeds: at necks, as on a radiograph, and along the dark seams of a clump."""

from dataclasses import dataclass

import cv2
import numpy as np

from station.imaging import ovals
from station.imaging.blobs import Blobs, Size, disc, distance_inside, holes_in, opened, outer_contours, solidity

_LEAST_AREA = 40
_SEAM_DEPTHS = (0.62, 0.72, 0.8, 0.87)
"""A seam is weaker than this share of what lies on both its sides."""
_CONVEX = 0.93
"""The solidity above which an outline has no neck."""
_GOOD_ENOUGH_MISFIT = 0.06
_SEAM_PENALTY = 0.02
"""Added to the misfit of parts that were cut along seams."""
_LEAST_TO_DIVIDE_BY = 8
"""So many single seeds must show how much room one takes."""
_MOST_IN_HUDDLE = 8
_LEAST_NOTCH = 0.15
"""As a share of a seed's half width."""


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


@dataclass(frozen=True)
class Parts:
    """The rough outlines that a mask falls into, and the size of a typical seed among them."""

    outlines: list[np.ndarray]
    size: Size
    guessed: int = 0
    """How many of them showed neither neck nor seam, and were parted by the room that a seed takes."""


def part_seeds(mask: np.ndarray, strength: np.ndarray, size: Size | None = None) -> Parts | None:
    """Part a mask into objects. None if it holds nothing of a seed's size, unless that size is given.

    ``strength`` is how far each pixel departs from the background.
    """
    size = size or Blobs(filled(mask, mask.size / 50)).typical_size()
    if size is None or size.area < _LEAST_AREA:
        return None
    mask = opened(filled(mask, 0.3 * size.area), 0.25 * size.half_width)
    clumps = _clumps(mask, least_area=0.2 * size.area)
    if len(clumps) == 1 and solidity(clumps[0].outline) > 0.88:  # Alone, a notched seed has no others to set its size.
        return Parts([clumps[0].outline], size)

    size = _size_of_loose_seeds(clumps, size)
    outlines = []
    for clump in clumps:
        is_usual = solidity(clump.outline) > _CONVEX and clump.mask.sum() < 1.5 * size.area
        if is_usual or ovals.is_oval(clump.outline):
            outlines.append(clump.outline)
        else:
            parts = _best_parts(clump.mask, strength[clump.window], size)
            outlines += [piece + clump.corner for part in parts for piece in _with_bud_freed(part, clump.mask)]
    return _with_huddles_divided(outlines, size)


def _with_bud_freed(outline: np.ndarray, clump: np.ndarray) -> list[np.ndarray]:
    """The outline, or a seed and a much smaller one that touches it, where each is a clean oval by itself."""
    if solidity(outline) > _CONVEX:
        return [outline]
    corner = np.maximum(outline.min(axis=0) - 2, 0)
    width, height = np.minimum(outline.max(axis=0) + 3, clump.shape[::-1]) - corner
    inside = cv2.fillPoly(np.zeros((height, width), np.uint8), [outline - corner], 1)
    pieces = Blobs(inside).contours(narrowest=3)
    are_ovals = all(solidity(piece) > 0.9 and ovals.oval_misfit(piece) < 0.09 for piece in pieces)
    areas = sorted(cv2.contourArea(piece) for piece in pieces)
    if len(pieces) > 1 and are_ovals and 0.08 < areas[0] / areas[-1] < 0.3:
        return [piece + corner for piece in pieces]
    return [outline]


def _with_huddles_divided(outlines: list[np.ndarray], size: Size) -> Parts:
    """Divide each part that has room for several seeds and shows where they meet, like long grains side by side."""
    single = [outline for outline in outlines if _is_loose(outline, size) and ovals.oval_misfit(outline) < 0.1]
    if len(single) < _LEAST_TO_DIVIDE_BY:
        return Parts(outlines, size)
    areas = np.array([cv2.contourArea(outline) for outline in single])
    usual, large = np.percentile(areas, (50, 75))
    most_for_one = max(1.5 * usual, usual + 4 * (large - usual))
    elongation = float(np.median([_elongation(outline) for outline in single]))

    parts = []
    guessed = 0
    for outline in outlines:
        area = cv2.contourArea(outline)
        count = max(round(area / (1.08 * usual)), 2)  # Seeds that touch also hide the gaps between them.
        if area > most_for_one and count <= _MOST_IN_HUDDLE and _is_notched_twice(outline, size):
            parts += ovals.divided(outline, count, elongation)
            guessed += count
        else:
            parts.append(outline)
    return Parts(parts, size, guessed)


def _is_notched_twice(outline: np.ndarray, size: Size) -> bool:
    """Seeds that meet leave a notch at each end of their border. One large seed has at most the one of its germ."""
    is_deep = ovals.notch_depths(outline) > max(_LEAST_NOTCH * size.half_width, 1)
    return bool(is_deep.sum() >= 2) and not ovals.is_oval(outline)


def _elongation(outline: np.ndarray) -> float:
    width, length = sorted(cv2.minAreaRect(outline)[1])
    return length / max(width, 1)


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


def filled(mask: np.ndarray, largest: float) -> np.ndarray:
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
