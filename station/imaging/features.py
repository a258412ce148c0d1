"""A seed's shape, colour and texture as numbers that do not depend on where it lies or which way it points.

Nothing outside the seed is measured. The background and the shadow would tell more of the day than of the seed.
"""

import cv2
import numpy as np

RECIPE_WITHOUT_PROFILES = "1"
"""The same measures, of photographs that were not converted to sRGB."""
RECIPE = "2"
"""Stored in each model. Raise it with any change here, or to the outlines, that changes a seed's numbers."""

STEADY = 62
"""The first so many numbers are of shape and colour. Unlike texture, they hardly differ from frame to frame."""

# What a model is trained to ignore: gains of red, green and blue, and a sharper or softer camera.
_DISTURBANCES = (((0.9, 0.9, 0.9), 0), ((1.1, 1.1, 1.1), 0), ((1.03, 1, 0.97), 0.55), ((0.97, 1, 1.03), -1))
_SIZE = 56
"""The root of a seed's area, in pixels, when its colour and texture are measured."""
_MARGIN = 3
_SCALES = (0.7, 1.4, 2.8, 5.6)
_NOISE = np.array([0.003, 0.002, 0.0025])
"""Differences of lightness, redness and blueness below this are the camera's."""


def describe(rgb: np.ndarray, outline: np.ndarray, *, disturbed: bool = False) -> np.ndarray:
    """One row as the seed is, and if asked, one more for each disturbance of lamp and camera."""
    size = np.sqrt(cv2.contourArea(outline.astype(np.float32)))
    pose = _pose(outline, _SIZE / size)
    upright = (outline @ pose[:, :2].T + pose[:, 2]).astype(np.float32)
    width, height = np.ceil(upright.max(axis=0)).astype(int) + _MARGIN
    mask = cv2.fillPoly(np.zeros((height, width), np.uint8), [np.rint(upright * 8).astype(np.int32)], 1, shift=3)
    patch = _sample(rgb, outline, pose, (width, height))
    regions = _Regions(mask)
    patches = [patch]
    for gains, blur in _DISTURBANCES if disturbed else ():
        changed = cv2.GaussianBlur(patch, (0, 0), blur) if blur > 0 else patch
        if blur < 0:
            changed = changed + np.random.default_rng(0).normal(0, 1.3, patch.shape).astype(np.float32)
        patches.append(np.clip(changed * np.array(gains, np.float32), 0, 255))
    shape = [*np.log([size, *np.ptp(upright, axis=0) * size / _SIZE]), *_shape(upright)]
    return np.nan_to_num(np.array([[*shape, *_surface(each, regions)] for each in patches], float))


def _pose(outline: np.ndarray, zoom: float) -> np.ndarray:
    """The affine map that lays the seed along x, with its blunt end to the left."""
    moments = cv2.moments(outline.astype(np.float32))
    angle = 0.5 * np.arctan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"])
    turn = zoom * np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    if cv2.moments((outline @ turn.T).astype(np.float32))["mu30"] < 0:
        turn = -turn
    return np.column_stack([turn, _MARGIN - (outline @ turn.T).min(axis=0)])


def _sample(rgb: np.ndarray, outline: np.ndarray, pose: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    corner = np.maximum(outline.min(axis=0) - 4, 0).astype(int)
    (left, top) = corner
    (right, bottom) = (outline.max(axis=0) + 5).astype(int)
    patch = rgb[top:bottom, left:right].astype(np.float32)
    zoom = np.hypot(*pose[0, :2])
    if zoom < 1:
        cv2.GaussianBlur(patch, (0, 0), 0.45 / zoom, patch)
    return cv2.warpAffine(
        patch, np.column_stack([pose[:, :2], pose[:, 2] + pose[:, :2] @ corner]), size, borderMode=cv2.BORDER_REPLICATE
    )


def _shape(outline: np.ndarray) -> list[float]:
    closed = np.vstack([outline, outline[:1]])
    run = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(closed, axis=0).T))])
    points = np.column_stack([np.interp(np.linspace(0, run[-1], 128, endpoint=False), run, axis) for axis in closed.T])
    moments = cv2.moments(outline)
    centred = points - np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    length, width = np.ptp(centred, axis=0)
    hull = cv2.convexHull(outline)
    notch = max(cv2.pointPolygonTest(hull, point, True) for point in points[::2].tolist())

    # Against the ellipse of the same inertia, so that elongation is not counted again.
    even = centred / np.sqrt(np.array([moments["mu20"], moments["mu02"]]) / moments["m00"]) / 2
    radius = np.interp(
        np.linspace(-np.pi, np.pi, 64, endpoint=False), np.arctan2(*even.T[::-1]), np.hypot(*even.T), period=2 * np.pi
    )
    waves = np.fft.rfft(radius) / 32
    turning = np.angle((steps := np.roll(points, -4, axis=0) - points) @ (1, 1j) / np.roll(steps @ (1, 1j), 4))
    turning *= np.sign(turning.sum())
    ends = [np.abs(turning[side * centred[:, 0] > 0.38 * length]).max(initial=0) for side in (-1, 1)]
    return [
        np.log(length / width),
        moments["m00"] / (length * width),
        np.log(1.004 - moments["m00"] / cv2.contourArea(hull)),
        np.log(notch + 0.3),
        np.log(radius.std() + 0.005),
        *np.sqrt(np.abs(waves[3:9])),
        np.log(np.abs(waves[9:]).sum() + 0.005),
        *waves[3:7].real,
        *np.abs(waves[3:6].imag),
        *ends,
        turning.std(),
        np.sqrt(max(-turning.min(), 0)),
    ]


class _Regions:
    """The parts of a seed that are measured. All keep clear of the edge, where the background shows through."""

    def __init__(self, mask: np.ndarray) -> None:
        depth = cv2.distanceTransform(mask, cv2.DIST_L2, 3)
        share = depth / depth.max()
        self.inside = depth > min(2.5, 0.4 * depth.max())
        self.core = depth > min(6, 0.6 * depth.max())
        self.weight = self.inside.astype(np.float32)
        self.blurred = [cv2.GaussianBlur(self.weight, (0, 0), scale)[..., np.newaxis] + 1e-6 for scale in _SCALES]
        rows, columns = np.nonzero(self.inside)
        self.along, self.across = ((axis - axis.mean()) / (axis.std() + 1e-6) for axis in (columns, rows))
        share = share[self.inside]
        x = self.along
        y = self.across
        self.dome = np.column_stack([np.ones(len(x)), x, y, x * x, y * y, x * y])
        self.to_dome = np.linalg.pinv(self.dome)
        zones = np.array(
            [share < 0.35, share > 0.65, abs(self.across) < 0.35, self.along < -1.1, self.along > 1.1], float
        )
        self.zones = zones / np.maximum(zones.sum(axis=1, keepdims=True), 1)


def _surface(patch: np.ndarray, regions: _Regions) -> list[float]:
    """In logarithms, where a lamp's gain is only an offset: lightness, redness and blueness."""
    red, green, blue = np.moveaxis(np.log(patch + 12), -1, 0)
    image = np.dstack([(red + green + blue) / 3, red - green, blue - (red + green) / 2])
    return [*_colour(patch, image, regions), *_pattern(image[regions.inside], regions), *_grain(image, regions)]


def _colour(patch: np.ndarray, image: np.ndarray, regions: _Regions) -> list[float]:
    levels = _percentiles(image[regions.inside], 2, 10, 25, 50, 75, 90, 98)
    spreads = np.log(np.abs(np.delete(levels - levels[3], 3, axis=0)) + 2 * _NOISE)
    light, a, b = cv2.cvtColor(patch / 255, cv2.COLOR_RGB2Lab)[regions.inside].T
    chroma = np.hypot(a, b)
    lab = _percentiles(np.column_stack([light, a, b, chroma, np.arctan2(a, np.abs(b) + 3)]), 5, 50, 95)
    return [*levels[3], *spreads.ravel(), *lab.ravel()]


def _pattern(pixels: np.ndarray, regions: _Regions) -> list[float]:
    """Where on the seed the colours lie, and how its roundness shades it."""
    centred = pixels - pixels.mean(axis=0)
    standard = centred / (centred.std(axis=0) + 2 * _NOISE)
    dome = regions.to_dome @ centred
    return [
        *(standard.T @ standard / len(pixels))[np.triu_indices(3, 1)],
        *(regions.zones @ standard).ravel(),
        *np.sqrt(np.hypot(dome[1], dome[2])),
        *dome[3:5, 0],
        *np.log((centred - regions.dome @ dome).std(axis=0) + 2 * _NOISE),
    ]


def _grain(image: np.ndarray, regions: _Regions) -> list[float]:
    """The detail at each scale: how strong and how patchy it is, which way it runs, and its longest line."""
    weighted = image * regions.weight[..., np.newaxis]
    finer = image
    values = []
    for scale, weight in zip(_SCALES, regions.blurred, strict=True):
        smooth = cv2.GaussianBlur(weighted, (0, 0), scale) / weight
        band = (finer - smooth) * regions.weight[..., np.newaxis]
        detail = band[regions.inside]
        typical = np.abs(detail).mean(axis=0) + _NOISE / 2
        slopes = [slope[regions.inside] for slope in np.gradient(smooth[..., 0])]
        across, along = (np.abs(slope).mean() + 1e-3 for slope in slopes)
        if finer is image:
            values += list(np.log(_percentiles(np.hypot(*slopes), 10, 50, 90) + _NOISE[0]))
        dark, bright = np.abs(_percentiles(detail[:, 0], 2, 98)) / typical[0] + 0.3
        middle = regions.zones[2] @ np.abs(detail[:, 0]) / typical[0] + 0.3
        values += list(np.log([*typical, along / across, dark, bright, middle]))
        if scale < 3:
            lines = cv2.blur(band[..., 0], (21, 1))[regions.core]
            calm = _percentiles(
                (cv2.GaussianBlur(np.abs(band[..., 0]), (0, 0), 2.8) / regions.blurred[2][..., 0])[regions.inside], 10
            )
            values += list(np.log(np.abs([lines.min(), lines.max(), *calm]) + _NOISE[0] / 2))
        finer = smooth
    return values


def _percentiles(values: np.ndarray, *percents: float) -> np.ndarray:
    """Of each column, without interpolation, which for thousands of pixels only costs time."""
    return np.sort(values, axis=0)[(np.array(percents) / 100 * (len(values) - 1)).round().astype(int)]
