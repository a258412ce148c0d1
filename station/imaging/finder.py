"""Finds the seeds of a radiograph, with no settings: sizes and thresholds come from the image itself.

The plainly visible seeds are cut apart first. Passes at lower thresholds, down to the noise, then add the
faint ones that have a seed's size and shape.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from station.imaging.blobs import Blobs, Size, disc, opened, solidity
from station.imaging.field import exposed_field
from station.imaging.scene import RadiographScene, solid_mask, survey

RECIPE = "1"
"""Stored with each sheet. Raise it when a change here finds other seeds in the same image."""

_SMALLEST_SIDE = 16


@dataclass(frozen=True)
class FoundSeeds:
    outlines: list[np.ndarray]
    """Polygons of x and y in the image's pixels, in no particular order."""
    field_box: tuple[int, int, int, int]
    """The image without its banner: left, top, right, bottom."""
    dark_seeds: bool


def find_seeds(grey: np.ndarray) -> FoundSeeds:
    field = exposed_field(grey) if min(grey.shape) >= _SMALLEST_SIDE else None
    if field is None or min(field.pixels.shape) < _SMALLEST_SIDE:
        return FoundSeeds([], (0, 0, grey.shape[1], grey.shape[0]), dark_seeds=False)
    scene = survey(field.pixels, field.grey_step)
    contours = _seeds(scene) if scene else []
    outlines = [field.to_image(cv2.approxPolyDP(contour, 0.6, True)[:, 0]).round(1) for contour in contours]
    return FoundSeeds(outlines, field.box, field.dark_seeds)


def _seeds(scene: RadiographScene) -> list[np.ndarray]:
    mask = solid_mask(scene.residual, max(0.17 * scene.contrast, 4 * scene.noise), 2.5 * scene.size.area)
    mask = opened(mask, 0.3 * scene.size.half_width)
    size = Blobs(mask).typical_size() or scene.size
    scene = replace(scene, size=size)
    seeds = [
        contour
        for contour in _join_broken(Blobs(mask, size).contours(narrowest=0.3 * size.half_width), size)
        if _is_seed(contour, size, mask.shape) and _stands_out(contour, scene, mask)
    ]
    thresholds = {max(share * scene.contrast, 2 * scene.noise) for share in (0.09, 0.04, 0.015)}
    for threshold in sorted(thresholds, reverse=True):
        seeds = _with_faint(seeds, scene, threshold)
    return seeds


def _join_broken(pieces: list[np.ndarray], size: Size) -> list[np.ndarray]:
    """Join the halves of a seed that is cracked right through: together they fill one convex outline."""
    areas = np.array([cv2.contourArea(piece) for piece in pieces])
    small = [index for index in np.argsort(areas) if areas[index] < 0.8 * size.area]
    centres = np.array([pieces[index].mean(axis=0) for index in small])
    whole = dict(enumerate(pieces))
    for index, centre in zip(small, centres, strict=True):
        for near in np.argsort(np.hypot(*(centres - centre).T))[1:4]:
            other = small[near]
            if other == index or index not in whole or other not in whole:
                continue
            hull = cv2.convexHull(np.vstack([whole[index], whole[other]]))[:, 0]
            filled = cv2.contourArea(whole[index]) + cv2.contourArea(whole[other])
            if cv2.contourArea(hull) < min(1.35 * size.area, filled / 0.82):
                whole[other] = hull
                del whole[index]
    return list(whole.values())


def _touches_edge(contour: np.ndarray, shape: tuple[int, ...]) -> bool:
    return bool((contour.min(axis=0) <= 0).any() or (contour.max(axis=0) >= np.array(shape[::-1]) - 1).any())


def _is_seed(contour: np.ndarray, size: Size, shape: tuple[int, ...]) -> bool:
    share = cv2.contourArea(contour) / size.area
    if _touches_edge(contour, shape):
        return 0.12 < share < 8
    return 0.2 < share < 8 and min(cv2.minAreaRect(contour)[1]) > 0.8 * size.half_width


def _with_faint(seeds: list[np.ndarray], scene: RadiographScene, threshold: float) -> list[np.ndarray]:
    """Add what stands above a low threshold, apart from the seeds found so far, and looks like them.

    An undersized seed may be the dense part of a hollow one. A new outline that encloses it replaces it.
    """
    residual = scene.residual
    size = scene.size
    whole = [seed for seed in seeds if cv2.contourArea(seed) >= 0.8 * size.area]
    parts = [seed for seed in seeds if cv2.contourArea(seed) < 0.8 * size.area]
    taken = cv2.fillPoly(np.zeros(residual.shape, np.uint8), whole, 1)
    mask = solid_mask(residual, threshold, largest_hole=2.5 * size.area)
    mask &= cv2.distanceTransform(1 - taken, cv2.DIST_L2, 3) > 0.1 * size.half_width
    mask = opened(mask, 0.5 * size.half_width)
    if not mask.any():
        return seeds
    centres = np.array([part.mean(axis=0) for part in parts]).reshape(-1, 2)
    kept = np.ones(len(parts), bool)
    for contour in Blobs(mask, size).contours(narrowest=0.5 * size.half_width):
        area = cv2.contourArea(contour)
        if not (0.4 < area / size.area < 2.2 and solidity(contour) > 0.82):
            continue
        boxed = np.flatnonzero(((centres >= contour.min(axis=0)) & (centres <= contour.max(axis=0))).all(axis=1))
        enclosed = [index for index in boxed if cv2.pointPolygonTest(contour, centres[index], False) >= 0]
        if enclosed:
            dense = sum(cv2.contourArea(parts[index]) for index in enclosed)
            accepted = area < 1.5 * size.area and area > (1.1 if len(enclosed) > 1 else 1.5) * dense
        else:
            accepted = _stands_out(contour, scene, taken)
        if accepted:
            whole.append(contour)
            kept[enclosed] = False
    return whole + [part for part, keep in zip(parts, kept, strict=True) if keep]


def _stands_out(contour: np.ndarray, scene: RadiographScene, taken: np.ndarray) -> bool:
    """A seed has an edge nearly all the way round. A streak, or a corner of the carrier sheet, fades out."""
    reach = max(3, round(0.3 * scene.size.half_width))
    corner = np.maximum(contour.min(axis=0) - 2 * reach, 0)
    (left, top) = corner
    (right, bottom) = contour.max(axis=0) + 2 * reach + 1
    window = np.s_[top:bottom, left:right]
    image = scene.image[window]
    residual = scene.residual[window]
    inside = cv2.fillPoly(np.zeros(image.shape, np.uint8), [contour - corner], 1)
    if np.percentile(residual[inside > 0], 85) > 0.5 * scene.contrast:
        return True
    away = cv2.distanceTransform(1 - inside, cv2.DIST_L2, 3)
    level, height = (np.percentile(part[inside > 0], 80) for part in (image, residual))
    # What is much denser is a neighbour or the dish, and says nothing of this outline.
    others = cv2.dilate((image > level + height).astype(np.uint8), disc(2)) | taken[window]
    ring = (away > 1.5) & (away <= reach + 1.5) & (others == 0)
    if not ring.any():
        return True
    return bool(level - np.percentile(image[ring], 85) > max(1.2 * scene.noise, 0.4 * height))
