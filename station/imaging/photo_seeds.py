"""Finds the seeds of a photograph, one or hundreds, on any plain background and with no settings.

Colour tells seeds from the background, ``clumps`` parts those that touch, and each is then outlined on its own.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from station.imaging import backdrop
from station.imaging.blobs import disc, largest_contour, opened
from station.imaging.clumps import is_rectangle, part_seeds
from station.imaging.numbering import lay_out
from station.imaging.outlines import centre_of

Box = tuple[int, int, int, int]
"""Left, top, width and height in pixels."""

_WORKING_PIXELS = 1_500_000
_LEAST_STRENGTH = 9
_REFINED_SIZE = 110
"""A larger seed is outlined at this size: the root of its area, in pixels."""


@dataclass(frozen=True)
class PhotoSeeds:
    outlines: list[np.ndarray]
    """In reading order."""
    background: tuple[float, float, float]


def find_photo_seeds(rgb: np.ndarray, ignored: Box | None = None) -> PhotoSeeds:
    """``ignored`` is where a reference card lies."""
    shrink = min(1.0, float(np.sqrt(_WORKING_PIXELS / (rgb.shape[0] * rgb.shape[1]))))
    small = cv2.resize(rgb, [max(1, round(side * shrink)) for side in rgb.shape[1::-1]], interpolation=cv2.INTER_AREA)
    off = np.zeros(small.shape[:2], np.uint8)
    if ignored:
        cv2.rectangle(off, [round(value * shrink) for value in ignored], 1, cv2.FILLED)
    cells = backdrop.surface(small, off)
    background = cv2.resize(cells, small.shape[1::-1])
    strength = backdrop.departure(cv2.GaussianBlur(small, (0, 0), 0.8), background).strength * (1 - off)
    rough = part_seeds(_objects(strength), strength) if min(small.shape[:2]) >= 16 else []

    owners = np.zeros(small.shape[:2], np.float32)
    for index, contour in enumerate(rough, start=1):
        cv2.fillPoly(owners, [contour], index)
    outlines = []
    for index, contour in enumerate(rough, start=1):
        x, y = centre_of(contour).astype(int)
        outlines.append(_refined(rgb, contour, shrink, owners, index, background[y, x]))
    order = lay_out(np.array([centre_of(outline) for outline in outlines]).reshape(-1, 2)).order
    red, green, blue = np.median(cells, axis=(0, 1)).tolist()
    return PhotoSeeds([outlines[index] for index in order], (red, green, blue))


def _objects(strength: np.ndarray) -> np.ndarray:
    """The mask of what is not background, less cards, rulers and labels."""
    floor = max(_LEAST_STRENGTH, 4 * float(np.percentile(strength[::3, ::3], 25)))
    mask = (strength > floor).astype(np.uint8)
    allowed = np.ones_like(mask)
    for _ in range(2):
        levels = strength[cv2.erode(mask & allowed, disc(2)) > 0]
        if not levels.size:
            return np.zeros_like(mask)
        mask = (strength > max(floor, 0.3 * np.percentile(levels, 70))).astype(np.uint8)
        for contour in cv2.findContours(
            cv2.morphologyEx(mask, cv2.MORPH_OPEN, disc(1)), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )[0]:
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
    (left, top) = corner
    (right, bottom) = (outline.max(axis=0) + 0.15 * size + 3).astype(int)
    patch = rgb[top:bottom, left:right]
    zoom = min(1.0, _REFINED_SIZE / size)
    patch = cv2.GaussianBlur(cv2.resize(patch, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), (0, 0), 0.8)
    to_small = np.column_stack([np.eye(2) * shrink / zoom, (corner + 0.5 / zoom) * shrink - 0.5])
    owner = cv2.warpAffine(owners, to_small, patch.shape[1::-1], flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP)
    inside = (owner == index).astype(np.uint8)
    radius = size * zoom / 14
    away = backdrop.departure(patch, background)
    core = opened(inside, radius) > 0
    if not core.any():
        return outline

    lightness = float(np.median(away.lightness[core]))
    colour = np.median(away.colour[core], axis=0)
    tint = float(np.linalg.norm(colour))
    if lightness < 0 and tint > max(12, -0.15 * lightness):
        # A darker part of the seed has less colour to show.
        dimming = np.maximum(background.mean() + away.lightness + 40, 40)
        score = away.colour @ colour / tint**2 * np.median(dimming[core]) / dimming
    else:
        score = away.strength / np.median(away.strength[core])
    mask = (score > 0.42).astype(np.uint8) & cv2.dilate(inside, disc(radius / 2)) & ((owner == 0) | (owner == index))
    mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, disc(radius / 2))
    cv2.fillPoly(mask, cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], 1)
    mask = opened(mask, radius / 2)
    if mask.sum() < 0.4 * inside.sum():
        return outline
    # Traced at thrice the size, the outline runs along the pixels' outer edges and has no stairs.
    smooth = cv2.resize(cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 0.8), None, fx=3, fy=3) > 0.5
    contour = cv2.approxPolyDP(largest_contour(smooth.astype(np.uint8)), 0.7, True)[:, 0]
    return ((contour + 0.5) / (3 * zoom) - 0.5 + corner).round(2)
