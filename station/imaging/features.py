"""A seed's shape, colour and texture as numbers that do not depend on where it lies or which way it points.

Nothing outside the seed is measured. The background and the shadow would tell more of the day than of the seed.
"""

from typing import NamedTuple

import cv2
import numpy as np

RECIPE_WITHOUT_PROFILES = "1"
"""The same measures, of photographs that were not converted to sRGB."""
RECIPE = "2"
"""Stored in each model. Raise it with any change here, or to the outlines, that changes a seed's numbers."""

STEADY = 62
"""The first so many numbers are of shape and colour. Unlike texture, they hardly differ from frame to frame."""


class _Disturbance(NamedTuple):
    """A change of lamp or camera that a model is trained to ignore."""

    gains: tuple[float, float, float]
    """Of red, green and blue."""
    blur_px: float = 0
    noise: float = 0
    """An SD, in grey levels."""


_DISTURBANCES = (
    _Disturbance((0.9, 0.9, 0.9)),
    _Disturbance((1.1, 1.1, 1.1)),
    _Disturbance((1.03, 1, 0.97), blur_px=0.55),
    _Disturbance((0.97, 1, 1.03), noise=1.3),
)
_SIZE = 56
"""The root of a seed's area, in pixels, when its colour and texture are measured."""
_MARGIN = 3
_SCALES = (0.7, 1.4, 2.8, 5.6)
"""The SDs, in pixels, of the Gaussians whose differences give the bands of texture."""
_NOISE = np.array([0.003, 0.002, 0.0025])
"""Differences of lightness, redness and blueness below this are the camera's."""


def describe(rgb: np.ndarray, outline: np.ndarray, *, disturbed: bool = False) -> np.ndarray:
    """A seed's features: one row as it is, and if asked, one more for each disturbance of lamp and camera."""
    size = np.sqrt(cv2.contourArea(outline.astype(np.float32)))
    pose = _pose(outline, _SIZE / size)
    upright = (outline @ pose[:, :2].T + pose[:, 2]).astype(np.float32)
    width, height = np.ceil(upright.max(axis=0)).astype(int) + _MARGIN
    in_eighths = np.rint(upright * 8).astype(np.int32)
    mask = cv2.fillPoly(np.zeros((height, width), np.uint8), [in_eighths], 1, shift=3)
    regions = _Regions(mask)

    patch = _sample(rgb, outline, pose, (width, height))
    patches = [patch]
    if disturbed:
        patches += [_disturb(patch, disturbance) for disturbance in _DISTURBANCES]

    length_and_width = np.ptp(upright, axis=0) * size / _SIZE
    shape = [*np.log([size, *length_and_width]), *_shape(upright)]
    rows = [[*shape, *_surface(each, regions)] for each in patches]
    return np.nan_to_num(np.array(rows, float))


def _disturb(patch: np.ndarray, disturbance: _Disturbance) -> np.ndarray:
    if disturbance.blur_px:
        patch = cv2.GaussianBlur(patch, (0, 0), disturbance.blur_px)
    if disturbance.noise:
        patch = patch + np.random.default_rng(0).normal(0, disturbance.noise, patch.shape).astype(np.float32)
    return np.clip(patch * np.array(disturbance.gains, np.float32), 0, 255)


def _pose(outline: np.ndarray, zoom: float) -> np.ndarray:
    """The affine map that lays the seed along x, with its blunt end to the left."""
    moments = cv2.moments(outline.astype(np.float32))
    angle = 0.5 * np.arctan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"])
    turn = zoom * np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    skew = cv2.moments((outline @ turn.T).astype(np.float32))["mu30"]
    if skew < 0:
        turn = -turn
    return np.column_stack([turn, _MARGIN - (outline @ turn.T).min(axis=0)])


def _sample(rgb: np.ndarray, outline: np.ndarray, pose: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """The seed's pixels in its standard pose. They are smoothed first where the pose shrinks them."""
    corner = np.maximum(outline.min(axis=0) - 4, 0).astype(int)
    left, top = corner
    right, bottom = (outline.max(axis=0) + 5).astype(int)
    patch = rgb[top:bottom, left:right].astype(np.float32)
    zoom = np.hypot(*pose[0, :2])
    if zoom < 1:
        cv2.GaussianBlur(patch, (0, 0), 0.45 / zoom, patch)
    pose_of_patch = np.column_stack([pose[:, :2], pose[:, 2] + pose[:, :2] @ corner])
    return cv2.warpAffine(patch, pose_of_patch, size, borderMode=cv2.BORDER_REPLICATE)


def _shape(outline: np.ndarray) -> list[float]:
    """Elongation, extent, concavity and deepest notch, then the radius' harmonics and the outline's bends."""
    points = _evenly_spaced(outline, 128)
    moments = cv2.moments(outline)
    area = moments["m00"]
    centred = points - np.array([moments["m10"], moments["m01"]]) / area
    length, width = np.ptp(centred, axis=0)
    hull = cv2.convexHull(outline)
    notch_depth = max(cv2.pointPolygonTest(hull, point, True) for point in points[::2].tolist())
    # Against the ellipse of the same inertia, so that elongation is not counted again.
    rounded = centred / np.sqrt(np.array([moments["mu20"], moments["mu02"]]) / area) / 2
    return [
        np.log(length / width),
        area / (length * width),
        np.log(1.004 - area / cv2.contourArea(hull)),
        np.log(notch_depth + 0.3),
        *_radial_harmonics(rounded),
        *_bends(points, centred[:, 0], length),
    ]


def _evenly_spaced(outline: np.ndarray, count: int) -> np.ndarray:
    """So many points at equal distances round an outline."""
    closed = np.vstack([outline, outline[:1]])
    side_lengths = np.hypot(*np.diff(closed, axis=0).T)
    distances = np.concatenate([[0], np.cumsum(side_lengths)])
    wanted = np.linspace(0, distances[-1], count, endpoint=False)
    return np.column_stack([np.interp(wanted, distances, axis) for axis in closed.T])


def _radial_harmonics(centred: np.ndarray) -> list[float]:
    """Fourier descriptors of the radius as a function of the angle, from the third harmonic up."""
    x, y = centred.T
    angles = np.linspace(-np.pi, np.pi, 64, endpoint=False)
    radius = np.interp(angles, np.arctan2(y, x), np.hypot(x, y), period=2 * np.pi)
    harmonics = np.fft.rfft(radius) / 32
    return [
        np.log(radius.std() + 0.005),
        *np.sqrt(np.abs(harmonics[3:9])),
        np.log(np.abs(harmonics[9:]).sum() + 0.005),
        *harmonics[3:7].real,
        *np.abs(harmonics[3:6].imag),  # Their sign would only tell which side is up.
    ]


def _bends(points: np.ndarray, along: np.ndarray, length: float) -> list[float]:
    """From the outline's turning angles: how sharp each end is, how much they vary, and the sharpest inward bend."""
    chords = (np.roll(points, -4, axis=0) - points) @ (1, 1j)
    turning = np.angle(chords / np.roll(chords, 4))
    turning *= np.sign(turning.sum())  # Outward bends are positive, whichever way the outline runs.
    blunt_end = np.abs(turning[along < -0.38 * length]).max(initial=0)
    pointed_end = np.abs(turning[along > 0.38 * length]).max(initial=0)
    return [blunt_end, pointed_end, turning.std(), np.sqrt(max(-turning.min(), 0))]


class _Regions:
    """The parts of a seed that are measured. All keep clear of the edge, where the background shows through."""

    def __init__(self, mask: np.ndarray) -> None:
        depth = cv2.distanceTransform(mask, cv2.DIST_L2, 3)
        self.inside = depth > min(2.5, 0.4 * depth.max())
        self.core = depth > min(6, 0.6 * depth.max())

        # For normalised convolution, which smooths the seed without drawing in what lies round it.
        self.weight = self.inside.astype(np.float32)
        self.blurred = [cv2.GaussianBlur(self.weight, (0, 0), scale)[..., np.newaxis] + 1e-6 for scale in _SCALES]

        # The terms of a quadratic surface over the inside pixels, and the matrix that fits it.
        rows, columns = np.nonzero(self.inside)
        x = _standardised(columns)
        y = _standardised(rows)
        self.dome = np.column_stack([np.ones(len(x)), x, y, x * x, y * y, x * y])
        self.to_dome = np.linalg.pinv(self.dome)

        # Weights that average over the rim, the centre, the midline and each end.
        relative_depth = (depth / depth.max())[self.inside]
        zones = np.array([relative_depth < 0.35, relative_depth > 0.65, abs(y) < 0.35, x < -1.1, x > 1.1], float)
        self.zones = zones / np.maximum(zones.sum(axis=1, keepdims=True), 1)
        self.midline = self.zones[2]


def _standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() + 1e-6)


def _surface(patch: np.ndarray, regions: _Regions) -> list[float]:
    """Colour, pattern and grain, from lightness, redness and blueness in logarithms, where a gain is only an offset."""
    red, green, blue = np.moveaxis(np.log(patch + 12), -1, 0)
    image = np.dstack([(red + green + blue) / 3, red - green, blue - (red + green) / 2])
    return [*_colour(patch, image, regions), *_pattern(image[regions.inside], regions), *_grain(image, regions)]


def _colour(patch: np.ndarray, image: np.ndarray, regions: _Regions) -> list[float]:
    """Each channel's median and its spread about that, then percentiles of CIELAB, chroma and hue."""
    levels = _percentiles(image[regions.inside], 2, 10, 25, 50, 75, 90, 98)
    median = levels[3]
    other_levels = np.delete(levels, 3, axis=0)
    spreads = np.log(np.abs(other_levels - median) + 2 * _NOISE)

    lightness, a, b = cv2.cvtColor(patch / 255, cv2.COLOR_RGB2Lab)[regions.inside].T
    chroma = np.hypot(a, b)
    hue = np.arctan2(a, np.abs(b) + 3)
    cielab = _percentiles(np.column_stack([lightness, a, b, chroma, hue]), 5, 50, 95)
    return [*median, *spreads.ravel(), *cielab.ravel()]


def _pattern(pixels: np.ndarray, regions: _Regions) -> list[float]:
    """Where on the seed the colours lie, and how its roundness shades it."""
    centred = pixels - pixels.mean(axis=0)
    standard = centred / (centred.std(axis=0) + 2 * _NOISE)
    dome = regions.to_dome @ centred
    correlations = (standard.T @ standard / len(pixels))[np.triu_indices(3, 1)]
    zone_means = regions.zones @ standard
    tilt = np.hypot(dome[1], dome[2])
    curvature_of_lightness = dome[3:5, 0]
    mottling = (centred - regions.dome @ dome).std(axis=0)
    return [*correlations, *zone_means.ravel(), *np.sqrt(tilt), *curvature_of_lightness, *np.log(mottling + 2 * _NOISE)]


def _grain(image: np.ndarray, regions: _Regions) -> list[float]:
    """The detail at each scale: how strong and how patchy it is, which way it runs, and its longest line."""
    weighted = image * regions.weight[..., np.newaxis]
    finer = image
    values = []
    for scale, weight in zip(_SCALES, regions.blurred, strict=True):
        smooth = cv2.GaussianBlur(weighted, (0, 0), scale) / weight
        band = (finer - smooth) * regions.weight[..., np.newaxis]
        slopes = [slope[regions.inside] for slope in np.gradient(smooth[..., 0])]
        if scale == _SCALES[0]:
            steepness = _percentiles(np.hypot(*slopes), 10, 50, 90)
            values += list(np.log(steepness + _NOISE[0]))
        values += _band_strength(band[regions.inside], slopes, regions)
        if scale < 3:
            values += _lines_and_calm(band[..., 0], regions)
        finer = smooth
    return values


def _band_strength(detail: np.ndarray, slopes: list[np.ndarray], regions: _Regions) -> list[float]:
    """A band's strength in each channel and its direction; and, in lightness, its extremes and its midline."""
    typical = np.abs(detail).mean(axis=0) + _NOISE / 2
    across, along = (np.abs(slope).mean() + 1e-3 for slope in slopes)
    lightness = detail[:, 0]
    dark, bright = np.abs(_percentiles(lightness, 2, 98)) / typical[0] + 0.3
    on_midline = regions.midline @ np.abs(lightness) / typical[0] + 0.3
    return list(np.log([*typical, along / across, dark, bright, on_midline]))


def _lines_and_calm(band: np.ndarray, regions: _Regions) -> list[float]:
    """In a band of lightness: the darkest and the brightest lengthwise line, and the detail of the calmest part."""
    lines = cv2.blur(band, (21, 1))[regions.core]
    local_detail = cv2.GaussianBlur(np.abs(band), (0, 0), _SCALES[2]) / regions.blurred[2][..., 0]
    calm = _percentiles(local_detail[regions.inside], 10)
    return list(np.log(np.abs([lines.min(), lines.max(), *calm]) + _NOISE[0] / 2))


def _percentiles(values: np.ndarray, *percents: float) -> np.ndarray:
    """The percentiles of each column, without interpolation, which for thousands of pixels only costs time."""
    ranks = (np.array(percents) / 100 * (len(values) - 1)).round().astype(int)
    return np.sort(values, axis=0)[ranks]
