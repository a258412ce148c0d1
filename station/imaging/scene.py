"""What a radiograph says of itself: its background, its noise, and the size and contrast of its seeds."""

from dataclasses import dataclass

import cv2
import numpy as np

from station.imaging.blobs import Blobs, Size, disc, holes_in, opened, solidity
from station.imaging.field import lower_envelope
from station.imaging.rim import without_dish

_LEAST_CONTRAST = 32
"""In SDs of the noise. The thresholds are shares of the contrast, and must not sink into the grain."""


@dataclass(frozen=True)
class RadiographScene:
    """A radiograph made ready for thresholding, with the measures that the thresholds come from."""

    image: np.ndarray
    residual: np.ndarray
    """The image less its background."""
    noise: float
    contrast: float
    """How far a typical seed's dense part stands above the background."""
    size: Size


def survey(pixels: np.ndarray, grey_step: float) -> RadiographScene | None:
    """Take a radiograph's background away, and measure what is left. None if nothing stands clear of the noise."""
    image = cv2.GaussianBlur(pixels, (0, 0), 1.0)
    image -= _beam_profile(image)
    top_hat = image - lower_envelope(image)
    image, off_rim = without_dish(image, (top_hat > 0.7 * _otsu(top_hat)).astype(np.uint8))

    # A first look, under a wide envelope, gives the size of a seed.
    top_hat = (image - lower_envelope(image)) * off_rim
    otsu = _otsu(top_hat)
    grain = _grain(image)
    if otsu < 2.5 * grain:
        return None
    mask = solid_mask(top_hat, _above_grain(top_hat, 0.7 * otsu, grain), largest_hole=image.size / 8)
    size = Blobs(mask).typical_size()
    if size is None:
        return None

    # A second, under an envelope that suits that size, gives the gaps through which the background is drawn.
    top_hat = (image - lower_envelope(image, 5 * size.half_width)) * off_rim
    mask = solid_mask(top_hat, _above_grain(top_hat, 0.7 * _otsu(top_hat), grain), largest_hole=4 * size.area)
    residual, noise = _above_background(top_hat, mask | ~off_rim, size)
    noise = max(noise, grey_step / 3)
    cores = residual[opened(mask, size.half_width / 2) > 0]
    contrast = float(np.percentile(cores, 75)) if cores.size else 0.0
    if contrast < 5 * max(noise, grain):
        return None
    return RadiographScene(
        image=np.where(off_rim, image, image.min()),
        residual=residual * off_rim,
        noise=noise,
        contrast=max(contrast, _LEAST_CONTRAST * noise),
        size=size,
    )


def _grain(image: np.ndarray) -> float:
    """A robust SD of the fine noise, from the median absolute deviation of pixels from their local mean."""
    deviations = np.abs(image - cv2.blur(image, (9, 9)))
    return 1.5 * float(np.median(deviations[::3, ::3]))


def _beam_profile(image: np.ndarray) -> np.ndarray:
    """The smooth surface that the darkest parts lie on. The lower envelope alone would cut a dome's top off.

    It is a polynomial fitted to a low quantile, by iteratively reweighted least squares.
    """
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
    """Otsu's threshold, in the image's own units."""
    low, high = np.percentile(image[::2, ::2], (1, 99.9))
    high = max(high, low + 1e-6)
    levels = np.clip((image - low) * (255 / (high - low)), 0, 255).astype(np.uint8)
    level, _ = cv2.threshold(levels, 0, 255, cv2.THRESH_OTSU)
    return float(low + level * (high - low) / 255)


def _above_grain(image: np.ndarray, threshold: float, grain: float) -> float:
    """The threshold, raised where a dim image is so grainy that specks would set the size of a seed."""
    return max(threshold, float(np.percentile(image[::3, ::3], 10)) + 4.6 * grain)


def _above_background(image: np.ndarray, mask: np.ndarray, size: Size) -> tuple[np.ndarray, float]:
    """The image less a background drawn through the gaps between seeds, and the noise in those gaps."""
    clear = cv2.distanceTransform(1 - mask, cv2.DIST_L2, 3) > 0.25 * size.half_width
    if not clear.any():
        clear = mask == 0
    gaps = clear
    for _ in range(4):
        residual = image - _background_through(image, gaps, size)
        middle, noise = _median_and_noise(residual, clear)
        gaps = clear & (residual <= middle + 2.5 * noise + 1e-6)
    residual -= middle

    # Detector lines and scanner streaks run the whole way down or across.
    residual -= _line_levels(residual[::3], clear[::3])
    residual -= _line_levels(residual.T[::3], clear.T[::3])[:, np.newaxis]
    middle, noise = _median_and_noise(residual, clear)
    return residual - middle, noise


def _background_through(image: np.ndarray, gaps: np.ndarray, size: Size) -> np.ndarray:
    """The local mean of the gaps' pixels, carried on under the seeds by normalised convolution."""
    shrink = min(1.0, 3 / size.half_width)
    sigma = 1.5 * np.sqrt(size.area / np.pi) * shrink

    def smoothed(values: np.ndarray) -> np.ndarray:
        """The two faint, wider terms reach where no gap is near."""
        small = cv2.resize(values, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        near = cv2.GaussianBlur(small, (0, 0), sigma)
        far = cv2.GaussianBlur(small, (0, 0), 4 * sigma)
        return near + 0.02 * far + 1e-4 * small.mean()

    weight = gaps.astype(np.float32)
    return cv2.resize(smoothed(image * weight) / smoothed(weight), image.shape[::-1])


def _median_and_noise(residual: np.ndarray, clear: np.ndarray) -> tuple[float, float]:
    """The median and SD of the clear pixels. The SD is of their lower half, since faint seeds raise the upper."""
    one_sd_below, median = np.percentile(residual[clear][::7], (16, 50))
    return median, float(median - one_sd_below)


def _line_levels(residual: np.ndarray, clear: np.ndarray) -> np.ndarray:
    """The level that most of each column's clear pixels reach, above which a row of faint seeds may stand."""
    count = clear.sum(axis=0)
    ordered = np.sort(np.where(clear, residual, np.inf), axis=0)
    levels = ordered[(0.25 * count).astype(int), np.arange(len(count))]
    enough = count > 0.12 * len(residual)
    if not enough.any():
        return np.zeros_like(levels)
    return np.where(enough, levels - np.median(levels[enough]), 0)


def solid_mask(residual: np.ndarray, threshold: float, largest_hole: float) -> np.ndarray:
    """What lies above the threshold, with hollow seeds filled but not the gaps among touching ones."""
    mask = cv2.morphologyEx((residual > threshold).astype(np.uint8), cv2.MORPH_CLOSE, disc(1))
    for hole in holes_in(mask):
        if cv2.contourArea(hole) < largest_hole and _is_cavity(hole, residual, threshold):
            cv2.drawContours(mask, [hole], -1, 1, cv2.FILLED)
    return mask


def _is_cavity(hole: np.ndarray, residual: np.ndarray, threshold: float) -> bool:
    """Whether a hole is within a seed: round, or with coat over it. A gap among seeds is star-shaped and bare."""
    area = cv2.contourArea(hole)
    if area < 12:
        return True
    left, top, width, height = cv2.boundingRect(hole)
    inside = cv2.drawContours(np.zeros((height, width), np.uint8), [hole], -1, 1, cv2.FILLED, offset=(-left, -top))
    levels = residual[top : top + height, left : left + width][inside > 0]
    return solidity(hole) > 0.85 or bool(np.percentile(levels, 25) > 0.35 * threshold)
