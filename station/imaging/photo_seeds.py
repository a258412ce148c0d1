"""Finds the seeds of a photograph, one or hundreds, on any plain background and with no settings.

Colour tells seeds from the background, ``clumps`` parts those that touch, and each is then outlined on its own.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from station.imaging import backdrop
from station.imaging.blobs import disc, largest_contour, opened, outer_contours
from station.imaging.clumps import is_rectangle, part_seeds
from station.imaging.numbering import lay_out
from station.imaging.outlines import centre_of

Box = tuple[int, int, int, int]
"""Left, top, width and height in pixels."""

_WORKING_PIXELS = 1_500_000
_SMALLEST_SIDE = 16
_LEAST_STRENGTH = 9
"""In grey levels. What departs less from the background is never a seed."""
_EDGE_LIKENESS = 0.42
"""A seed's edge is where its colour has come this share of the way from the background's."""
_REFINED_SIZE = 110
"""A larger seed is outlined at this size: the root of its area, in pixels."""


@dataclass(frozen=True)
class PhotoSeeds:
    """The seeds of one photograph, and the red, green and blue of its background."""

    outlines: list[np.ndarray]
    """In reading order."""
    background: tuple[float, float, float]


def find_photo_seeds(rgb: np.ndarray, ignored: Box | None = None) -> PhotoSeeds:
    """Outline each seed. ``ignored`` is where a reference card lies."""
    shrink = min(1.0, float(np.sqrt(_WORKING_PIXELS / (rgb.shape[0] * rgb.shape[1]))))
    working_size = [max(1, round(side * shrink)) for side in rgb.shape[1::-1]]
    small = cv2.resize(rgb, working_size, interpolation=cv2.INTER_AREA)
    on_card = np.zeros(small.shape[:2], np.uint8)
    if ignored:
        cv2.rectangle(on_card, [round(value * shrink) for value in ignored], 1, cv2.FILLED)

    cells = backdrop.surface(small, on_card)
    background = cv2.resize(cells, working_size)
    departure = backdrop.departure(cv2.GaussianBlur(small, (0, 0), 0.8), background)
    strength = departure.strength * (1 - on_card)
    rough = part_seeds(_objects(strength), strength) if min(working_size) >= _SMALLEST_SIDE else []

    owners = np.zeros(small.shape[:2], np.float32)  # Each pixel's seed, from 1.
    for index, contour in enumerate(rough, start=1):
        cv2.fillPoly(owners, [contour], index)
    outlines = []
    for index, contour in enumerate(rough, start=1):
        x, y = centre_of(contour).astype(int)
        outlines.append(_refined(rgb, contour, shrink, owners, index, background[y, x]))

    centres = np.array([centre_of(outline) for outline in outlines]).reshape(-1, 2)
    order = lay_out(centres).order
    red, green, blue = np.median(cells, axis=(0, 1)).tolist()
    return PhotoSeeds([outlines[index] for index in order], (red, green, blue))


def _objects(strength: np.ndarray) -> np.ndarray:
    """The mask of what is not background, less cards, rulers and labels."""
    floor = max(_LEAST_STRENGTH, 4 * float(np.percentile(strength[::3, ::3], 25)))
    mask = (strength > floor).astype(np.uint8)
    allowed = np.ones_like(mask)
    for _ in range(2):  # The second round sets the threshold without the cards that the first found.
        levels = strength[cv2.erode(mask & allowed, disc(2)) > 0]
        if not levels.size:
            return np.zeros_like(mask)
        mask = (strength > max(floor, 0.3 * np.percentile(levels, 70))).astype(np.uint8)
        without_specks = cv2.morphologyEx(mask, cv2.MORPH_OPEN, disc(1))
        for contour in outer_contours(without_specks):
            if is_rectangle(contour):
                cv2.fillPoly(allowed, [contour], 0)
    return mask * cv2.erode(allowed, disc(2))


def _refined(
    rgb: np.ndarray, rough: np.ndarray, shrink: float, owners: np.ndarray, index: int, background: np.ndarray
) -> np.ndarray:
    """The outline half way between the background and this seed's own colour, which leaves its shadow out."""
    size = np.sqrt(cv2.contourArea(rough)) / shrink
    outline = (rough + 0.5) / shrink - 0.5
    corner = np.maximum(outline.min(axis=0) - 0.15 * size - 2, 0).astype(int)
    left, top = corner
    right, bottom = (outline.max(axis=0) + 0.15 * size + 3).astype(int)
    zoom = min(1.0, _REFINED_SIZE / size)
    patch = cv2.resize(rgb[top:bottom, left:right], None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    patch = cv2.GaussianBlur(patch, (0, 0), 0.8)

    to_small = np.column_stack([np.eye(2) * shrink / zoom, (corner + 0.5 / zoom) * shrink - 0.5])
    owner = cv2.warpAffine(owners, to_small, patch.shape[1::-1], flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP)
    inside = (owner == index).astype(np.uint8)
    radius = size * zoom / 14
    core = opened(inside, radius) > 0
    if not core.any():
        return outline

    is_seed_coloured = _likeness_to_core(patch, background, core) > _EDGE_LIKENESS
    within_reach: np.ndarray = cv2.dilate(inside, disc(radius / 2))
    is_no_other_seed = (owner == 0) | (owner == index)
    mask = _tidied(is_seed_coloured.astype(np.uint8) & within_reach & is_no_other_seed, radius / 2)
    if mask.sum() < 0.4 * inside.sum():
        return outline

    # Traced at thrice the size, the outline runs along the pixels' outer edges and has no stairs.
    smooth = cv2.resize(cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 0.8), None, fx=3, fy=3) > 0.5
    contour = cv2.approxPolyDP(largest_contour(smooth.astype(np.uint8)), 0.7, True)[:, 0]
    return ((contour + 0.5) / (3 * zoom) - 0.5 + corner).round(2)


def _likeness_to_core(patch: np.ndarray, background: np.ndarray, core: np.ndarray) -> np.ndarray:
    """For each pixel, about 0 where it is like the background and 1 where it is like the middle of the seed."""
    departure = backdrop.departure(patch, background)
    lightness = float(np.median(departure.lightness[core]))
    colour = np.median(departure.colour[core], axis=0)
    tint = float(np.linalg.norm(colour))
    is_dark_and_tinted = lightness < 0 and tint > max(12, -0.15 * lightness)
    if not is_dark_and_tinted:
        return departure.strength / np.median(departure.strength[core])
    # Its shadow is dark too, so only the tint tells them apart. A darker part of the seed has less of it to show.
    brightness = np.maximum(background.mean() + departure.lightness + 40, 40)
    share_of_tint = departure.colour @ colour / tint**2
    return share_of_tint * np.median(brightness[core]) / brightness


def _tidied(mask: np.ndarray, radius: float) -> np.ndarray:
    """The mask with its cracks closed, its holes filled and its whiskers removed."""
    mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, disc(radius))
    cv2.fillPoly(mask, outer_contours(mask), 1)
    return opened(mask, radius)
