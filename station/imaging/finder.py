"""Finds the seeds of a radiograph, with no settings: sizes and thresholds come from the image itself.

The plainly visible seeds are cut apart first. Passes at lower thresholds, down to the noise, then add the
faint ones that have a seed's size and shape.
"""

from dataclasses import dataclass, replace
from enum import StrEnum

import cv2
import numpy as np

from station.core.language import phrase
from station.imaging.blobs import Blobs, Size, disc, opened, solidity
from station.imaging.field import exposed_field
from station.imaging.outlines import centre_of
from station.imaging.region import Region
from station.imaging.scene import RadiographScene, solid_mask, survey
from station.imaging.tape import without_tape

RECIPE = "2"
"""Stored with each sheet. Raise it when a change here finds other seeds in the same image."""

_SMALLEST_SIDE = 16
_PLAIN_THRESHOLD = 0.17
_FAINT_THRESHOLDS = (0.09, 0.04, 0.015)
"""Like the plain one, shares of a typical seed's contrast."""
_UNDERSIZED = 0.8
"""An outline with less than this share of the typical area may be only a part of a seed."""
_LARGEST_HOLE = 2.5
"""That is filled as a seed's cavity, in typical areas."""


class Why(StrEnum):
    """Why something was seen and not counted."""

    TAPE = phrase("tape or label")
    STAPLE = phrase("staple or wire")
    LARGE = phrase("too large")
    SMALL = phrase("too small")
    UNLIKE = phrase("unlike the seeds learned")
    OUTSIDE = phrase("outside the region")


@dataclass(frozen=True)
class Skipped:
    """An object that was seen and not counted."""

    outline: np.ndarray
    why: Why


@dataclass(frozen=True)
class FoundSeeds:
    """The seeds of one radiograph, what was passed over, and the part of the image in which they were looked for."""

    outlines: list[np.ndarray]
    """Polygons of x and y in the image's pixels, in no particular order."""
    skipped: list[Skipped]
    field_box: tuple[int, int, int, int]
    """The image or the region, without its banner: left, top, right, bottom."""
    dark_seeds: bool


def find_seeds(grey: np.ndarray, region: Region | None = None) -> FoundSeeds:
    """Search a radiograph, or a region of it. Whatever looks like a seed outside the region is among the skipped."""
    everywhere = _search(grey, corner=(0, 0))
    if region is None:
        return everywhere
    within = _search(region.crop(grey), corner=(region.left, region.top))
    outside = [outline for outline in everywhere.outlines if not region.holds(*centre_of(outline))]
    return replace(within, skipped=[*within.skipped, *(Skipped(outline, Why.OUTSIDE) for outline in outside)])


def _search(grey: np.ndarray, corner: tuple[int, int]) -> FoundSeeds:
    """Search an image, or the crop of one that begins at ``corner``."""
    left, top = corner
    field = exposed_field(grey) if min(grey.shape) >= _SMALLEST_SIDE else None
    if field is None or min(field.pixels.shape) < _SMALLEST_SIDE:
        return FoundSeeds([], [], (left, top, left + grey.shape[1], top + grey.shape[0]), dark_seeds=False)

    def in_image(contour: np.ndarray) -> np.ndarray:
        polygon = cv2.approxPolyDP(contour, 0.6, True)[:, 0]
        return (field.to_image(polygon) + corner).round(1)

    pixels, tapes = without_tape(field.pixels)
    skipped = [(tape.contour, Why.STAPLE if tape.is_thin else Why.TAPE) for tape in tapes]
    scene = survey(pixels, field.grey_step)
    seeds, misfits = _seeds(scene) if scene else ([], [])
    box = field.box
    return FoundSeeds(
        outlines=[in_image(contour) for contour in seeds],
        skipped=[Skipped(in_image(contour), why) for contour, why in skipped + misfits],
        field_box=(box[0] + left, box[1] + top, box[2] + left, box[3] + top),
        dark_seeds=field.dark_seeds,
    )


def _seeds(scene: RadiographScene) -> tuple[list[np.ndarray], list[tuple[np.ndarray, Why]]]:
    """The contours of the plain seeds and then of the faint ones, and of what has no seed's size. At working size."""
    plain_threshold = max(_PLAIN_THRESHOLD * scene.contrast, 4 * scene.noise)
    mask = solid_mask(scene.residual, plain_threshold, largest_hole=_LARGEST_HOLE * scene.size.area)
    mask = opened(mask, 0.3 * scene.size.half_width)
    size = Blobs(mask).typical_size() or scene.size
    scene = replace(scene, size=size)

    pieces = Blobs(mask, size).contours(narrowest=0.3 * size.half_width)
    objects = [(contour, _has_seed_size(contour, size, mask.shape)) for contour in _join_broken(pieces, size)]
    seeds = [contour for contour, has_size in objects if has_size and _stands_out(contour, scene, mask)]

    thresholds = {max(share * scene.contrast, 2 * scene.noise) for share in _FAINT_THRESHOLDS}
    for threshold in sorted(thresholds, reverse=True):
        seeds = _with_faint(seeds, scene, threshold)

    of_other_size = [contour for contour, has_size in objects if not has_size]
    return seeds, _misfits(of_other_size, seeds, scene)


def _misfits(
    contours: list[np.ndarray], seeds: list[np.ndarray], scene: RadiographScene
) -> list[tuple[np.ndarray, Why]]:
    """Those that are worth showing as passed over: no mere specks, and no part of a seed that was found after all."""
    taken = cv2.fillPoly(np.zeros(scene.residual.shape, np.uint8), seeds, 1)
    misfits = []
    for contour in contours:
        relative_area = cv2.contourArea(contour) / scene.size.area
        x, y = np.rint(centre_of(contour)).astype(int)
        if relative_area >= 8:
            misfits.append((contour, Why.LARGE))
        elif relative_area > 0.05 and not taken[y, x]:
            misfits.append((contour, Why.SMALL))
    return misfits


def _join_broken(pieces: list[np.ndarray], size: Size) -> list[np.ndarray]:
    """Join the halves of a seed that is cracked right through: together they fill one convex outline."""
    areas = np.array([cv2.contourArea(piece) for piece in pieces])
    small = [index for index in np.argsort(areas) if areas[index] < _UNDERSIZED * size.area]
    centres = np.array([pieces[index].mean(axis=0) for index in small])
    whole = dict(enumerate(pieces))
    for index, centre in zip(small, centres, strict=True):
        distances = np.hypot(*(centres - centre).T)
        three_nearest = np.argsort(distances)[1:4]
        for near in three_nearest:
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
    height, width = shape
    left, top = contour.min(axis=0)
    right, bottom = contour.max(axis=0)
    return bool(left <= 0 or top <= 0 or right >= width - 1 or bottom >= height - 1)


def _has_seed_size(contour: np.ndarray, size: Size, shape: tuple[int, ...]) -> bool:
    """Whether it is large and wide enough, and not too large. Less is asked of one that the frame cuts."""
    relative_area = cv2.contourArea(contour) / size.area
    if _touches_edge(contour, shape):
        return 0.12 < relative_area < 8
    width = min(cv2.minAreaRect(contour)[1])
    return 0.2 < relative_area < 8 and width > 0.8 * size.half_width


def _with_faint(seeds: list[np.ndarray], scene: RadiographScene, threshold: float) -> list[np.ndarray]:
    """Add what stands above a low threshold, apart from the seeds found so far, and looks like them.

    An undersized seed may be the dense part of a hollow one. A new outline that encloses it replaces it.
    """
    size = scene.size
    whole = [seed for seed in seeds if cv2.contourArea(seed) >= _UNDERSIZED * size.area]
    parts = [seed for seed in seeds if cv2.contourArea(seed) < _UNDERSIZED * size.area]
    taken = cv2.fillPoly(np.zeros(scene.residual.shape, np.uint8), whole, 1)
    mask = solid_mask(scene.residual, threshold, largest_hole=_LARGEST_HOLE * size.area)
    mask &= cv2.distanceTransform(1 - taken, cv2.DIST_L2, 3) > 0.1 * size.half_width
    mask = opened(mask, 0.5 * size.half_width)
    if not mask.any():
        return seeds

    part_centres = np.array([part.mean(axis=0) for part in parts]).reshape(-1, 2)
    replaced: set[int] = set()
    for contour in Blobs(mask, size).contours(narrowest=0.5 * size.half_width):
        looks_like_seed = 0.4 < cv2.contourArea(contour) / size.area < 2.2 and solidity(contour) > 0.82
        if not looks_like_seed:
            continue
        enclosed = _points_within(contour, part_centres)
        if enclosed:
            accepted = _is_coat_of(contour, [parts[index] for index in enclosed], size)
        else:
            accepted = _stands_out(contour, scene, taken)
        if accepted:
            whole.append(contour)
            replaced.update(enclosed)
    return whole + [part for index, part in enumerate(parts) if index not in replaced]


def _points_within(contour: np.ndarray, points: np.ndarray) -> list[int]:
    """The indices of the points that a contour encloses."""
    in_box = ((points >= contour.min(axis=0)) & (points <= contour.max(axis=0))).all(axis=1)
    candidates = np.flatnonzero(in_box).tolist()
    return [index for index in candidates if cv2.pointPolygonTest(contour, points[index], False) >= 0]


def _is_coat_of(contour: np.ndarray, dense_parts: list[np.ndarray], size: Size) -> bool:
    """Whether a faint outline is one hollow seed: not too large for one, and clearly more than its dense parts."""
    area = cv2.contourArea(contour)
    dense_area = sum(cv2.contourArea(part) for part in dense_parts)
    least_growth = 1.1 if len(dense_parts) > 1 else 1.5
    return least_growth * dense_area < area < 1.5 * size.area


def _stands_out(contour: np.ndarray, scene: RadiographScene, taken: np.ndarray) -> bool:
    """Whether it has an edge nearly all the way round. A streak, or a corner of the carrier sheet, fades out."""
    reach = max(3, round(0.3 * scene.size.half_width))
    corner = np.maximum(contour.min(axis=0) - 2 * reach, 0)
    left, top = corner
    right, bottom = contour.max(axis=0) + 2 * reach + 1
    window = np.s_[top:bottom, left:right]
    image = scene.image[window]
    residual = scene.residual[window]
    inside = cv2.fillPoly(np.zeros(image.shape, np.uint8), [contour - corner], 1)
    is_plainly_dense = np.percentile(residual[inside > 0], 85) > 0.5 * scene.contrast
    if is_plainly_dense:
        return True

    away = cv2.distanceTransform(1 - inside, cv2.DIST_L2, 3)
    level = np.percentile(image[inside > 0], 80)
    height = np.percentile(residual[inside > 0], 80)
    # What is much denser is a neighbour or the dish, and says nothing of this outline.
    others = cv2.dilate((image > level + height).astype(np.uint8), disc(2)) | taken[window]
    ring = (away > 1.5) & (away <= reach + 1.5) & (others == 0)
    if not ring.any():
        return True
    step_at_edge = level - np.percentile(image[ring], 85)
    return bool(step_at_edge > max(1.2 * scene.noise, 0.4 * height))
