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


class Ellipse(NamedTuple):
    """Its centre and its full width and height, as shares of the frame's."""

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
    y, x = (
        np.abs((np.arange(side) + 0.5) / side - centre) / (span / 2)
        for side, centre, span in ((height, ellipse.y, ellipse.height), (width, ellipse.x, ellipse.width))
    )
    y, x = y - (y.min() if y.min() > 0.7 else 0), x - (x.min() if x.min() > 0.7 else 0)  # Never less than a pixel.
    rows, columns = (slice(inside[0], inside[-1] + 1) for inside in (np.flatnonzero(y <= 1), np.flatnonzero(x <= 1)))
    return (rows, columns), (y[rows, np.newaxis] ** 2 + x[columns] ** 2 <= 1).astype(np.uint8)


@cache
def _tables() -> tuple[np.ndarray, np.ndarray]:
    over_green, over_blue = np.mgrid[-255:256, -255:256]
    least, total = np.mgrid[:256, :766]
    with np.errstate(invalid="ignore", divide="ignore"):
        spread = np.sqrt(over_green**2 + over_blue * (over_blue - over_green))
        angle = np.arccos(np.clip((over_green + over_blue) / 2 / spread, -1, 1))
        hue = np.where(over_blue >= over_green, angle, 2 * np.pi - angle) / (2 * np.pi)
        saturation = np.clip(1 - 3 * least / total, 0, 1)
    hues, saturations = (np.rint(255 * np.nan_to_num(values)).astype(np.uint8).ravel() for values in (hue, saturation))
    return hues, saturations


def histograms(rgb: np.ndarray, ellipse: Ellipse) -> np.ndarray:
    """Seven rows of 256 counts."""
    window, mask = region(ellipse, *rgb.shape[:2])
    red, green, blue = cv2.split(rgb[window])
    hues, saturations = _tables()
    wide = red.astype(np.int32)
    total = wide + green + blue
    hue = hues.take(512 * (wide + 255) - 511 * green.astype(np.int32) - blue)
    saturation = saturations.take(766 * cv2.min(cv2.min(red, green), blue).astype(np.int32) + total)
    grey = cv2.cvtColor(rgb[window], cv2.COLOR_RGB2GRAY)
    intensity = cv2.convertScaleAbs(total, alpha=1 / 3)
    planes = grey, red, green, blue, hue, saturation, intensity
    return np.array([cv2.calcHist([plane], [0], mask, [256], [0, 256]).ravel() for plane in planes])


def mean_histograms(frames: Iterable[np.ndarray], ellipse: Ellipse) -> np.ndarray:
    return np.mean([histograms(frame, ellipse) for frame in frames], axis=0, dtype=float)
