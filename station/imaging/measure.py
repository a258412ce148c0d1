"""How dense and how full each seed is. Both are relative: a radiograph's greys are not calibrated."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

_FRAME_REACH_PX = 2
_FILLED = 0.4
"""The share of the tissue level above which a pixel counts as filled."""


@dataclass(frozen=True)
class Interior:
    """What a radiograph shows of one seed's contents, and whether it shows the whole seed."""

    density: float
    """Mean height above the surrounding background, as a share of the sheet's tissue level."""
    fill: float
    """The share of the seed's area that reaches 40% of the tissue level."""
    cut_by_frame: bool


def tissue_level(grey: np.ndarray, outlines: Sequence[np.ndarray]) -> float | None:
    """How far dense tissue stands above the background on this sheet, in grey levels."""
    peaks = [np.percentile(_heights(grey, outline), 90) for outline in outlines]
    level = float(np.percentile(peaks, 90)) if peaks else 0
    return level if level > 0 else None


def interior_of(grey: np.ndarray, outline: np.ndarray, tissue: float | None, field_box: Sequence[int]) -> Interior:
    """Measure one seed against the sheet's tissue level, or without one against its own densest pixel."""
    heights = _heights(grey, outline)
    full_height = tissue or max(float(heights.max()), 1e-9)
    shares = heights / full_height

    left, top, right, bottom = field_box
    reach = max(_FRAME_REACH_PX, max(grey.shape) / 1000)
    gaps_to_frame = np.concatenate([outline.min(axis=0) - (left, top), (right - 1, bottom - 1) - outline.max(axis=0)])
    return Interior(
        density=max(float(shares.mean()), 0),
        fill=float(np.mean(shares > _FILLED)),
        cut_by_frame=bool(gaps_to_frame.min() < reach),
    )


def _heights(grey: np.ndarray, outline: np.ndarray) -> np.ndarray:
    """The seed's pixels less the background, taken from the darker part of its surroundings."""
    margin = 3 + 0.15 * np.ptp(outline, axis=0).max()
    corner = np.maximum(outline.min(axis=0) - margin, 0).astype(int)
    left, top = corner
    right, bottom = (outline.max(axis=0) + margin).astype(int)
    patch = grey[top:bottom, left:right]
    polygon = np.rint(outline - corner).astype(np.int32)
    inside = cv2.fillPoly(np.zeros(patch.shape, np.uint8), [polygon], 1) > 0
    around = patch if inside.all() else patch[~inside]
    sample = around[:: 1 + around.size // 4000]
    return patch[inside] - np.percentile(sample, 25)
