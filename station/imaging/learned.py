"""Finding seeds with a network that has learned them, for sheets on which they are heaped or very faint."""

from dataclasses import replace

import cv2
import numpy as np

from calibration.detector import SEED_RADIUS, MarkedImage
from calibration.suggestion import LearnedFinder
from station.imaging.finder import FoundSeeds, Skipped, Why
from station.imaging.outlines import centre_of, contains, extent_of

_SURE = 0.3
"""The heat at which a peak is a seed."""
_DOUBTFUL = 0.15
"""From here on, a peak is shown as passed over."""
_MOST_PIXELS = 700_000
"""At the network's scale: about 2,000 seeds with room between them."""
_OTHER_SIZE = 1.6
"""Seeds whose radius differs from the learned one by this factor are other seeds, or at another magnification."""
_LEAST_NOISE = 0.01
"""As a share of the seeds' contrast, so that a very clean image is not scaled out of all bounds."""


def typical_radius(outlines: list[np.ndarray]) -> float:
    """The radius of a circle of the outlines' median area."""
    return float(np.sqrt(np.median([extent_of(outline).area for outline in outlines]) / np.pi))


def marked_image(bright: np.ndarray, points: np.ndarray, seed_radius_px: float) -> MarkedImage:
    """A sheet and the middles of its seeds, as the network learns from them."""
    pixels = _prepared(bright, seed_radius_px)
    return MarkedImage(pixels, (points + 0.5) * _shrink(bright, pixels) - 0.5)


def suits(finder: LearnedFinder, plain: FoundSeeds) -> bool:
    """Whether a sheet may be of the learned seeds. It is not, if the plain finder sees even ones of another size."""
    left, top, right, bottom = plain.field_box
    if (right - left) * (bottom - top) * (SEED_RADIUS / finder.seed_radius_px) ** 2 > _MOST_PIXELS:
        return False
    if len(plain.outlines) < 5:
        return True
    lower, upper = np.percentile([extent_of(outline).area for outline in plain.outlines], (25, 75))
    size_ratio = typical_radius(plain.outlines) / finder.seed_radius_px
    return bool(upper > 1.6 * lower or 1 / _OTHER_SIZE < size_ratio < _OTHER_SIZE)


def find_with(finder: LearnedFinder, grey: np.ndarray, plain: FoundSeeds) -> FoundSeeds:
    """The network's seeds, within the plain finder's field and with its outlines where the two agree."""
    left, top, right, bottom = plain.field_box
    bright = (-grey if plain.dark_seeds else grey)[top:bottom, left:right]
    pixels = _prepared(bright, finder.seed_radius_px)
    shrink = _shrink(bright, pixels)
    peaks, heats = _peaks(finder.network.heat_map(pixels))

    def in_image(points: np.ndarray) -> np.ndarray:
        return ((points + 0.5) / shrink - 0.5 + (left, top)).round(1)

    def drawn_round(peak: np.ndarray) -> np.ndarray:
        return np.clip(in_image(_ellipse(pixels, peak, sure)), (left, top), (right - 1, bottom - 1))

    sure = peaks[heats >= _SURE]
    centres = in_image(sure)
    outlines = [drawn_round(peak) for peak in sure]
    skipped = [Skipped(drawn_round(peak), Why.UNLIKE) for peak in peaks[heats < _SURE]]
    for outline in plain.outlines:
        held = [index for index in _near(outline, centres) if contains(outline, *centres[index])]
        is_centred = len(held) == 1 and np.hypot(*(centre_of(outline) - centres[held[0]])) < finder.seed_radius_px / 4
        if is_centred and extent_of(outline).area < 2 * np.pi * finder.seed_radius_px**2:
            outlines[held[0]] = outline
        elif not len(_near(outline, in_image(peaks))):
            skipped.append(Skipped(outline, Why.UNLIKE))
    no_specks = [each for each in plain.skipped if each.why not in (Why.SMALL, Why.LARGE)]
    return replace(plain, outlines=outlines, skipped=[*no_specks, *skipped])


def _near(outline: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The indices of the points within an outline's bounding box."""
    return np.flatnonzero(((points >= outline.min(axis=0)) & (points <= outline.max(axis=0))).all(axis=1))


def _shrink(bright: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    return np.array(pixels.shape[::-1]) / bright.shape[::-1]


def _prepared(bright: np.ndarray, seed_radius_px: float) -> np.ndarray:
    """At the network's scale, less its background, in SDs of its noise."""
    from scipy.ndimage import percentile_filter

    step = seed_radius_px / SEED_RADIUS
    size = [max(8, round(side / step)) for side in bright.shape[::-1]]
    small = cv2.resize(cv2.GaussianBlur(bright.astype(np.float32), (0, 0), 0.45 * step), size)
    coarse = cv2.resize(small, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    background = cv2.GaussianBlur(percentile_filter(coarse, 25, size=11), (0, 0), 2)
    above = small - cv2.resize(background, size)
    noise = 1.48 * np.median(np.abs(small - cv2.GaussianBlur(small, (0, 0), 2)))
    return above / np.float32(max(noise, _LEAST_NOISE * np.percentile(above, 99), 1e-6))


def _peaks(heat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The local maxima that are at least doubtful, as x and y to a fraction of a pixel, and their heats."""
    highest_near = cv2.dilate(heat, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7)))
    rows, columns = np.nonzero((heat == highest_near) & (heat >= _DOUBTFUL))
    padded = np.pad(heat, 1, mode="edge")
    middle = heat[rows, columns]

    def vertex(before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """Of the parabola through three neighbours."""
        return (after - before) / (2 * (2 * middle - before - after) + 1e-9)

    x = columns + vertex(padded[rows + 1, columns], padded[rows + 1, columns + 2])
    y = rows + vertex(padded[rows, columns + 1], padded[rows + 2, columns + 1])
    return np.column_stack([x, y]), middle


def _ellipse(pixels: np.ndarray, peak: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """An outline of a typical seed's area, drawn out along the density that is nearer to this peak than to another."""
    reach = round(2 * SEED_RADIUS)
    offsets = np.mgrid[-reach : reach + 1, -reach : reach + 1][::-1].reshape(2, -1).T
    density = cv2.getRectSubPix(pixels, (2 * reach + 1, 2 * reach + 1), peak.tolist()).ravel()
    distance = np.hypot(*offsets.T)
    is_own = distance <= reach
    for neighbour in seeds[np.hypot(*(seeds - peak).T) < 2 * reach] - peak:
        is_own &= distance <= np.hypot(*(offsets - neighbour).T) + 1
    weights = np.maximum(density, 0) ** 2 * is_own + 1e-6
    variances, axes = np.linalg.eigh((offsets.T * weights) @ offsets)
    stretch = min((variances[1] / variances[0]) ** 0.35, 1.7)
    angles = np.linspace(0, 2 * np.pi, 20, endpoint=False)
    return peak + 0.9 * SEED_RADIUS * np.column_stack([np.cos(angles) / stretch, np.sin(angles) * stretch]) @ axes.T
