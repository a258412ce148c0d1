"""Whether a capture is fit to measure."""

from collections.abc import Sequence

import cv2
import numpy as np

_SIZE = 100
"""The root of a seed's area, in pixels, to which a larger seed is shrunk before its blur is measured."""
_REBLUR_PX = 3.0
MOST_BLUR = 0.03
"""The width of a seed's edge, as a Gaussian's SD over the root of the seed's area."""
_ALWAYS_SHARP_PX = 1.8
"""A webcam in good focus gives edges of up to about this width."""
MOST_CLIPPED = 0.35
_MOST_CHANGE = 12
"""In grey levels. A pixel that differs by more has changed."""


def mask_of(outlines: Sequence[np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    return cv2.fillPoly(np.zeros(shape[:2], np.uint8), [np.rint(outline).astype(np.int32) for outline in outlines], 1)


def crop(rgb: np.ndarray, outline: np.ndarray, margin: float) -> tuple[np.ndarray, np.ndarray]:
    """The seed's part of the picture, and its outline there. ``margin`` is a share of its length."""
    reach = margin * np.ptp(outline, axis=0).max() + 2
    corner = np.maximum(outline.min(axis=0) - reach, 0).astype(int)
    right, bottom = (outline.max(axis=0) + reach).astype(int) + 1
    return rgb[corner[1] : bottom, corner[0] : right], outline - corner


def blur(rgb: np.ndarray, outline: np.ndarray) -> float:
    """The blur of a seed's edge, in the units of ``MOST_BLUR``. Zero for an edge as sharp as pixels allow.

    It comes from the ratio of the edge's gradients after two further blurs, which flatten a blurred edge less.
    """
    size = np.sqrt(cv2.contourArea(outline.astype(np.float32)))
    patch, outline = crop(rgb, outline, 0.2)
    zoom = min(1.0, _SIZE / size)
    patch = cv2.resize(patch.astype(np.float32), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    polygon = np.rint(outline * zoom).astype(np.int32)
    edge = cv2.polylines(np.zeros(patch.shape[:2], np.uint8), [polygon], True, 1) > 0

    def steepness(sigma: float) -> float:
        down, across = np.gradient(cv2.GaussianBlur(patch, (0, 0), sigma), axis=(0, 1))
        slopes = np.linalg.norm(np.hypot(down, across), axis=2)
        steepest_nearby = cv2.dilate(slopes, np.ones((7, 7)))
        return float(np.median(steepest_nearby[edge])) + 1e-6

    # An edge of blur σ, blurred again by s, has a slope in proportion to 1 / √(σ² + s²).
    ratio = max((steepness(1) / steepness(_REBLUR_PX)) ** 2, 1.001)
    variance = max((_REBLUR_PX**2 - ratio) / (ratio - 1), 0)
    sigma_px = np.sqrt(variance) / zoom
    return float(sigma_px / size) if sigma_px > _ALWAYS_SHARP_PX else 0.0


def clipped_share(rgb: np.ndarray, mask: np.ndarray) -> float:
    """Of the masked pixels, those that are burnt out in green or lost in black."""
    pixels = rgb[mask > 0]
    return float(np.mean((pixels[:, 1] >= 254) | (pixels.max(axis=1) <= 2)))


def has_changed(first: np.ndarray, second: np.ndarray, mask: np.ndarray) -> bool:
    """Whether two pictures differ on and around the masked seeds by more than noise and flicker."""
    if first.shape != second.shape:
        return True
    left, top, width, height = cv2.boundingRect(mask)
    window = np.s_[max(top - 3, 0) : top + height + 3, max(left - 3, 0) : left + width + 3]
    near = cv2.dilate(mask[window], np.ones((7, 7))) > 0
    before = cv2.blur(first[window], (3, 3))[near].astype(np.float32)
    after = cv2.blur(second[window], (3, 3))[near].astype(np.float32)
    without_flicker = after * (before.mean() + 1) / (after.mean() + 1)
    difference = np.abs(before - without_flicker).max(axis=1)
    return bool(np.mean(difference > _MOST_CHANGE) > 0.05)
