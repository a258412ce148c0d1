"""What a radiograph shows round a point: the spread of greys in rings, at several sizes."""

import cv2
import numpy as np

RECIPE = "1"
"""Stored with each grade model. Raise it when a change here gives other numbers for the same image."""
RADII_PX = (8, 12, 17, 24, 34, 48, 68)
_HALF = 32
"""Half the side of the patch to which a point's surroundings are resampled. It spans twice the radius."""
_PERCENTILES = (10, 30, 50, 70, 90)
_RING = (np.hypot(*np.mgrid[-_HALF : _HALF + 1, -_HALF : _HALF + 1]) * 8 / _HALF).astype(int).ravel()
"""The ring of each pixel of a patch, from 0 at its centre. The first four fill the radius."""


def features(bright: np.ndarray, points: np.ndarray, zoom: float = 1) -> np.ndarray:
    """The features, as points by radii by numbers. Four rings fill a radius, and twice the radius gives the background.

    Greys are not scaled to the image's own range, since a sheet of empty seeds would then look full.
    """
    by_radius = []
    image = bright.astype(np.float32)
    shrunk = 1
    for radius in RADII_PX:
        full_size_step = 2 * zoom * radius / _HALF
        while full_size_step / shrunk > 2 and min(image.shape) > 8:  # Down a Gaussian pyramid.
            image = cv2.pyrDown(image).astype(np.float32)
            shrunk *= 2
        patches = _patches(image, points / shrunk, step=full_size_step / shrunk)
        by_radius.append(_ring_statistics(patches))
    return np.sqrt(np.maximum(np.stack(by_radius, axis=1), 0))


def _patches(image: np.ndarray, points: np.ndarray, step: float) -> np.ndarray:
    """A row for each point: the square round it, sampled every ``step`` pixels."""
    smooth = cv2.GaussianBlur(image, (0, 0), max(step / 2, 0.6))
    side = 2 * _HALF + 1
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    patches = []
    for left, top in points - step * _HALF:
        to_image = np.array([[step, 0, left], [0, step, top]])
        patch = cv2.warpAffine(smooth, to_image, (side, side), flags=flags, borderMode=cv2.BORDER_REFLECT)
        patches.append(patch.ravel())
    return np.array(patches)


def _ring_statistics(patches: np.ndarray) -> np.ndarray:
    """A row for each patch: the percentiles and the SD of each ring's height above the patch's background."""
    heights = patches - np.percentile(patches, 10, axis=1, keepdims=True)
    statistics: list[np.ndarray] = []
    for index in range(4):
        ring = heights[:, index == _RING]
        statistics.extend(np.percentile(ring, _PERCENTILES, axis=1))
        statistics.append(ring.std(axis=1))
    return np.vstack(statistics).T
