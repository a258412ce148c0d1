"""What a radiograph says of itself: its background, its noise, and the size and contrast of its seeds."""

from dataclasses import dataclass

import cv2
import numpy as np

from station.imaging.blobs import Blobs, Size, disc, opened, solidity
from station.imaging.field import lower_envelope
from station.imaging.rim import without_dish


@dataclass(frozen=True)
class RadiographScene:
    image: np.ndarray
    residual: np.ndarray
    """The image less its background."""
    noise: float
    contrast: float
    """How far a typical seed's dense part stands above the background."""
    size: Size


def survey(pixels: np.ndarray, grey_step: float) -> RadiographScene | None:
    """None if nothing stands clear of the noise."""
    image = cv2.GaussianBlur(pixels, (0, 0), 1.0)
    image -= _beam_profile(image)
    rough = image - lower_envelope(image)
    image, off_rim = without_dish(image, (rough > 0.7 * _otsu(rough)).astype(np.uint8))
    rough = (image - lower_envelope(image)) * off_rim
    threshold = _otsu(rough)
    grain = 1.5 * float(np.median(np.abs(image - cv2.blur(image, (9, 9)))[::3, ::3]))
    if threshold < 2.5 * grain:
        return None
    size = Blobs(
        solid_mask(rough, _above_grain(rough, 0.7 * threshold, grain), largest_hole=image.size / 8)
    ).typical_size()
    if size is None:
        return None

    rough = (image - lower_envelope(image, 5 * size.half_width)) * off_rim
    mask = solid_mask(rough, _above_grain(rough, 0.7 * _otsu(rough), grain), largest_hole=4 * size.area)
    residual, noise = _above_background(rough, mask | ~off_rim, size)
    cores = residual[opened(mask, size.half_width / 2) > 0]
    contrast = float(np.percentile(cores, 75)) if cores.size else 0.0
    if contrast < 5 * max(noise, grain, grey_step / 3):
        return None
    return RadiographScene(
        np.where(off_rim, image, image.min()), residual * off_rim, max(noise, grey_step / 3), contrast, size
    )


def _beam_profile(image: np.ndarray) -> np.ndarray:
    """The smooth surface that the darkest parts lie on. The lower envelope alone would cut a dome's top off."""
    cells = cv2.resize(image, (160, 160), interpolation=cv2.INTER_AREA)
    floor = cells.reshape(40, 4, 40, 4).min(axis=(1, 3)).ravel()
    y, x = np.mgrid[-1:1:40j, -1:1:40j].reshape(2, -1)
    terms = np.polynomial.legendre.legvander2d(x, y, (4, 4))
    weights = np.ones(len(floor))
    for _ in range(12):
        weighted = terms.T * weights
        surface = terms @ np.linalg.solve(weighted @ terms, weighted @ floor)
        weights = np.where(floor > surface, 0.05, 1) / (np.abs(floor - surface) + 0.005)
    return cv2.resize(surface.reshape(40, 40).astype(np.float32), image.shape[::-1])


def _otsu(image: np.ndarray) -> float:
    low, high = np.percentile(image[::2, ::2], (1, 99.9))
    high = max(high, low + 1e-6)
    levels = np.clip((image - low) * (255 / (high - low)), 0, 255).astype(np.uint8)
    return float(low + cv2.threshold(levels, 0, 255, cv2.THRESH_OTSU)[0] * (high - low) / 255)


def _above_grain(image: np.ndarray, threshold: float, grain: float) -> float:
    """The threshold, raised where a dim image is so grainy that specks would set the size of a seed."""
    return max(threshold, float(np.percentile(image[::3, ::3], 10)) + 4.6 * grain)


def _above_background(image: np.ndarray, mask: np.ndarray, size: Size) -> tuple[np.ndarray, float]:
    """The image less a background drawn through the gaps between seeds, and the noise in those gaps."""
    clear = cv2.distanceTransform(1 - mask, cv2.DIST_L2, 3) > 0.25 * size.half_width
    if not clear.any():
        clear = mask == 0
    shrink = min(1.0, 3 / size.half_width)
    sigma = 1.5 * np.sqrt(size.area / np.pi) * shrink
    between = clear
    for _ in range(4):
        weight = between.astype(np.float32)
        total, weight = (
            cv2.resize(part, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
            for part in (image * weight, weight)
        )
        total, weight = (
            cv2.GaussianBlur(part, (0, 0), sigma)
            + 0.02 * cv2.GaussianBlur(part, (0, 0), 4 * sigma)
            + 1e-4 * part.mean()
            for part in (total, weight)
        )
        residual = image - cv2.resize(total / weight, image.shape[::-1])
        # Faint seeds lie among the gaps. They raise only the upper half of the values.
        lower, middle = np.percentile(residual[clear][::7], (16, 50))
        noise = float(middle - lower)
        between = clear & (residual <= middle + 2.5 * noise + 1e-6)
    residual -= middle
    # Detector lines and scanner streaks run the whole way down or across.
    for lines, usable in ((residual, clear), (residual.T, clear.T)):
        lines -= _line_levels(lines[::3], usable[::3])
    lower, middle = np.percentile(residual[clear][::7], (16, 50))
    return residual - middle, float(middle - lower)


def _line_levels(residual: np.ndarray, clear: np.ndarray) -> np.ndarray:
    """The level that most of each column's clear pixels reach, above which a row of faint seeds may stand."""
    count = clear.sum(axis=0)
    ordered = np.sort(np.where(clear, residual, np.inf), axis=0)
    levels = ordered[(0.25 * count).astype(int), np.arange(len(count))]
    enough = count > 0.12 * len(residual)
    return np.where(enough, levels - np.median(levels[enough]), 0) if enough.any() else np.zeros_like(levels)


def solid_mask(residual: np.ndarray, threshold: float, largest_hole: float) -> np.ndarray:
    """What lies above the threshold, with hollow seeds filled but not the gaps among touching ones."""
    mask = cv2.morphologyEx((residual > threshold).astype(np.uint8), cv2.MORPH_CLOSE, disc(1))
    contours, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for contour, (_, _, _, parent) in zip(contours, hierarchy[0] if contours else (), strict=True):
        if parent >= 0 and cv2.contourArea(contour) < largest_hole and _is_cavity(contour, residual, threshold):
            cv2.drawContours(mask, [contour], -1, 1, cv2.FILLED)
    return mask


def _is_cavity(hole: np.ndarray, residual: np.ndarray, threshold: float) -> bool:
    """A gap among seeds is star-shaped and bare. A cavity is round, or has the coat above and below it."""
    area = cv2.contourArea(hole)
    if area < 12:
        return True
    left, top, width, height = cv2.boundingRect(hole)
    inside = cv2.drawContours(np.zeros((height, width), np.uint8), [hole], -1, 1, cv2.FILLED, offset=(-left, -top))
    levels = residual[top : top + height, left : left + width][inside > 0]
    return solidity(hole) > 0.85 or bool(np.percentile(levels, 25) > 0.35 * threshold)
