"""Histograms of grey, red, green, blue, hue, saturation and intensity within an ellipse.

True HSI needs an arc cosine for each pixel. But hue depends only on R − G and R − B, and saturation only on the
least of the three and their sum, so both are looked up in tables.
"""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from station.core.errors import InputError
from station.core.language import tr

_DIFFERENCES = 511
"""How many values the difference of two channels can take."""
_TOTALS = 766
"""How many values the sum of three channels can take."""


class Ellipse(NamedTuple):
    """The part of a frame that is measured: its centre and its full width and height, as shares of the frame's."""

    x: float = 0.5
    y: float = 0.5
    width: float = 0.3
    height: float = 0.3

    def checked(self) -> "Ellipse":
        if not (0 <= self.x <= 1 and 0 <= self.y <= 1 and 0.02 <= self.width <= 1 and 0.02 <= self.height <= 1):
            raise InputError(
                tr("The ellipse's centre, width and height are shares of the frame, such as 0.5 0.5 0.3 0.3.")
            )
        return self


@lru_cache(4)
def region(ellipse: Ellipse, height: int, width: int) -> tuple[tuple[slice, slice], np.ndarray]:
    """The window around the ellipse, and the mask of the pixels in it whose centres are inside."""
    y = _distances_from_centre(height, ellipse.y, ellipse.height)
    x = _distances_from_centre(width, ellipse.x, ellipse.width)
    rows = _span_within(y)
    columns = _span_within(x)
    inside = y[rows, np.newaxis] ** 2 + x[columns] ** 2 <= 1
    return (rows, columns), inside.astype(np.uint8)


def _distances_from_centre(pixels: int, centre: float, diameter: float) -> np.ndarray:
    """How far each pixel along one side of the frame is from the ellipse's centre, in its radii."""
    distances = np.abs((np.arange(pixels) + 0.5) / pixels - centre) / (diameter / 2)
    if distances.min() > 0.7:  # The ellipse never holds less than a pixel.
        return distances - distances.min()
    return distances


def _span_within(distances: np.ndarray) -> slice:
    inside = np.flatnonzero(distances <= 1)
    return slice(inside[0], inside[-1] + 1)


@cache
def _tables() -> tuple[np.ndarray, np.ndarray]:
    """Flat tables: of hue by red's excess over green and over blue, and of saturation by least channel and total."""
    over_green, over_blue = np.mgrid[-255:256, -255:256]
    least, total = np.mgrid[:256, :_TOTALS]
    with np.errstate(invalid="ignore", divide="ignore"):
        spread = np.sqrt(over_green**2 + over_blue * (over_blue - over_green))
        angle = np.arccos(np.clip((over_green + over_blue) / 2 / spread, -1, 1))
        hue = np.where(over_blue >= over_green, angle, 2 * np.pi - angle) / (2 * np.pi)
        saturation = np.clip(1 - 3 * least / total, 0, 1)
    return _as_levels(hue), _as_levels(saturation)


def _as_levels(shares: np.ndarray) -> np.ndarray:
    return np.rint(255 * np.nan_to_num(shares)).astype(np.uint8).ravel()


def histograms(rgb: np.ndarray, ellipse: Ellipse) -> np.ndarray:
    """Seven rows of 256 counts."""
    window, mask = region(ellipse, *rgb.shape[:2])
    red, green, blue = cv2.split(rgb[window])
    hues, saturations = _tables()
    wide_red = red.astype(np.int32)
    total = wide_red + green + blue
    least = cv2.min(cv2.min(red, green), blue).astype(np.int32)
    # The table's row is R − G + 255 and its column R − B + 255. Multiplied out, the index takes fewer passes.
    hue = hues.take((_DIFFERENCES + 1) * (wide_red + 255) - _DIFFERENCES * green.astype(np.int32) - blue)
    saturation = saturations.take(_TOTALS * least + total)
    grey = cv2.cvtColor(rgb[window], cv2.COLOR_RGB2GRAY)
    intensity = cv2.convertScaleAbs(total, alpha=1 / 3)
    planes = grey, red, green, blue, hue, saturation, intensity
    return np.array([cv2.calcHist([plane], [0], mask, [256], [0, 256]).ravel() for plane in planes])


def mean_histograms(frames: Iterable[np.ndarray], ellipse: Ellipse) -> np.ndarray:
    return np.mean([histograms(frame, ellipse) for frame in frames], axis=0, dtype=float)
