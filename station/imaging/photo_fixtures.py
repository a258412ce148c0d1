"""The things in a photograph that are known not to be seeds: cards, rulers, packets, tape and the tray's own rim."""

from dataclasses import dataclass

import cv2
import numpy as np

from station.imaging import ovals
from station.imaging.blobs import Blobs, Size, disc, opened, outer_contours, solidity
from station.imaging.clumps import filled
from station.imaging.foreground import Foreground, enlarged, share_on, touches_frame
from station.imaging.outlines import centre_of

_SEED_LIKE_MISFIT = 0.11
_LEAST_SEEDS_COVERED = 5
"""A packet or a strip of tape is at least as large as so many seeds."""
_COLOUR_STEP = 8


@dataclass(frozen=True)
class _Sample:
    """The objects that are surely seeds: oval, clear of the frame, and of the size that most such objects have."""

    outlines: list[np.ndarray]
    size: Size
    clean_ovals: list[np.ndarray]
    """Of any size and colour. They may be seeds of another kind."""


def fixture_mask(foreground: Foreground) -> np.ndarray:
    """The mask of what is not to be searched for seeds.

    Rectangles are known by their shape. The rest are large, of no seed's colour, and straight or at the frame.
    """
    covered = np.zeros(foreground.strength.shape, np.uint8)
    mask = foreground.marked(1 - covered)
    if cards := _rectangles(mask):  # They may have set the threshold.
        cv2.fillPoly(covered, cards, 1)
        mask = foreground.marked(1 - covered)
        cv2.fillPoly(covered, _rectangles(mask & (1 - cv2.dilate(covered, disc(2)))), 1)
    if sample := _sure_seeds(mask & (1 - cv2.dilate(covered, disc(2)))):
        covered |= _foreign_things(foreground, mask, sample)
    return cv2.dilate(covered, disc(2))


def is_rectangle(contour: np.ndarray) -> bool:
    """Whether an outline is a card's or a label's. An ellipse fills 79% of its rectangle, and no kernel 90%."""
    width, height = cv2.minAreaRect(contour)[1]
    perimeter = cv2.arcLength(cv2.approxPolyDP(contour, 2, True), True)
    smooth = perimeter < 2.2 * (width + height)
    return min(width, height) > 12 and smooth and cv2.contourArea(contour) > 0.93 * width * height


def _rectangles(mask: np.ndarray) -> list[np.ndarray]:
    """The outlines of the cards. A rectangle that is mostly empty is the rim of a tray."""
    without_specks = cv2.morphologyEx(mask, cv2.MORPH_OPEN, disc(1))
    rectangles = [contour[:, 0] for contour in outer_contours(without_specks) if is_rectangle(contour)]
    return [each for each in rectangles if cv2.contourArea(each) < 0.25 * mask.size or share_on(mask, each) > 0.7]


def _sure_seeds(mask: np.ndarray) -> _Sample | None:
    """None for a picture with fewer than three, which says too little of what its seeds are like."""
    candidates = []
    for outline in Blobs(filled(mask, mask.size / 50)).contours(narrowest=2.5):
        is_seed_like = solidity(outline) > 0.88 and ovals.oval_misfit(outline) < _SEED_LIKE_MISFIT
        if is_seed_like and not touches_frame(outline, mask.shape):
            candidates.append(outline)
    if not candidates:
        return None
    areas = np.array([cv2.contourArea(outline) for outline in candidates]) + 1
    tried = areas[:: 1 + len(areas) // 200]
    are_alike = np.abs(np.log(tried[:, np.newaxis] / areas)) < np.log(1.7)
    is_usual = are_alike[(are_alike @ np.sqrt(areas)).argmax()]
    outlines = [outline for outline, usual in zip(candidates, is_usual, strict=True) if usual]
    if len(outlines) < 3:
        return None
    half_widths = [min(cv2.minAreaRect(outline)[1]) / 2 for outline in outlines]
    size = Size(float(np.median(areas[is_usual])), float(np.median(half_widths)))
    return _Sample(outlines, size, [outline for outline in candidates if ovals.oval_misfit(outline) < 0.05])


def _foreign_things(foreground: Foreground, mask: np.ndarray, sample: _Sample) -> np.ndarray:
    """The mask of the large things that are not made of seeds, with their print and glints."""
    size = sample.size
    blank = np.zeros_like(mask)
    stands_out = (foreground.strength > foreground.floor).astype(np.uint8)
    seed_coloured = stands_out & _has_colour_of(foreground.rgb, cv2.fillPoly(blank.copy(), sample.outlines, 1))
    on_seeds = opened(filled(seed_coloured, size.area), 0.5 * size.half_width)
    typical = [outline for outline in sample.outlines if share_on(on_seeds, outline) > 0.6]
    cv2.fillPoly(on_seeds, sample.clean_ovals, 1)
    near_seeds = _grown(on_seeds, 0.3 * size.half_width + 4)

    foreign = _closed((stands_out | foreground.edges) & (1 - near_seeds), 0.6 * size.half_width)
    substance = opened(mask, 2) & (1 - near_seeds)  # The weave of a cloth has none.
    free_standing = [outline for outline in typical if share_on(foreign, enlarged(outline, 2.5)) < 0.2]
    things = blank.copy()
    for contour in outer_contours(foreign):
        if cv2.contourArea(contour) < _LEAST_SEEDS_COVERED * size.area or not _is_made(contour, mask.shape):
            continue
        own = cv2.fillPoly(blank.copy(), [contour], 1) & foreign
        if np.count_nonzero(own & substance) < max(size.area, 0.08 * np.count_nonzero(own)):
            continue
        thick = opened(own, 0.7 * size.half_width)
        is_rim = cv2.contourArea(contour) > 0.2 * mask.size and solidity(contour) > 0.97
        if is_rim or np.count_nonzero(thick) > 0.5 * _LEAST_SEEDS_COVERED * size.area:
            things |= _with_pockets(own, free_standing, size)
    return things


def _with_pockets(thing: np.ndarray, seeds: list[np.ndarray], size: Size) -> np.ndarray:
    """A thing's mask with its holes and bays, but for those in which seeds lie, as they do within a dish."""
    whole = _closed(thing, 3 * np.sqrt(size.area))
    cv2.fillPoly(whole, outer_contours(whole), 1)
    _, pockets = cv2.connectedComponents(whole & (1 - thing), connectivity=4)
    centres = np.array([centre_of(seed) for seed in seeds], int).reshape(-1, 2)
    seeded = pockets[centres[:, 1], centres[:, 0]]
    return whole & ~np.isin(pockets, seeded[seeded > 0])


def _is_made(contour: np.ndarray, shape: tuple[int, ...]) -> bool:
    """Whether a thing has straight sides, or reaches in from beyond the picture and is no oval."""
    hull = cv2.convexHull(contour)
    width, height = cv2.minAreaRect(hull)[1]
    if cv2.contourArea(hull) > 0.9 * width * height and solidity(contour) > 0.85:
        return True
    is_dish = cv2.contourArea(contour) > 0.2 * shape[0] * shape[1]
    return is_dish or (touches_frame(contour, shape) and not ovals.is_oval(contour))


def _has_colour_of(rgb: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """The mask of the colours that are common within the mask ``sample``, which cover 95% of it."""
    bins = 256 // _COLOUR_STEP
    red, green, blue = np.moveaxis((rgb // _COLOUR_STEP).astype(np.int32), -1, 0)
    cells = (red * bins + green) * bins + blue
    sampled = cells[sample > 0]
    density = np.bincount(sampled, minlength=bins**3).reshape(bins, bins, bins).astype(float)
    smoothing = np.eye(bins) + 0.3 * (np.eye(bins, k=1) + np.eye(bins, k=-1))
    for _ in range(3):  # Each round smooths the first axis, and makes it the last.
        density = np.tensordot(density, smoothing, axes=(0, 0))
    is_common = density.ravel() >= np.percentile(density.ravel()[sampled], 5)
    return is_common[cells].astype(np.uint8)


def _grown(mask: np.ndarray, radius: float) -> np.ndarray:
    return (cv2.distanceTransform(1 - mask, cv2.DIST_L2, cv2.DIST_MASK_3) <= radius).astype(np.uint8)


def _closed(mask: np.ndarray, radius: float) -> np.ndarray:
    return mask | (1 - _grown(1 - _grown(mask, radius), radius))
