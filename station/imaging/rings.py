"""What a radiograph shows round a point: the spread of greys in rings, at several sizes."""

import cv2
import numpy as np

RECIPE = "1"
"""Stored with each grade model. Raise it when a change here gives other numbers for the same image."""
RADII_PX = (8, 12, 17, 24, 34, 48, 68)
_HALF = 32
_PERCENTILES = (10, 30, 50, 70, 90)
_RING = (np.hypot(*np.mgrid[-_HALF : _HALF + 1, -_HALF : _HALF + 1]) * 8 / _HALF).astype(int).ravel()


def features(bright: np.ndarray, points: np.ndarray, zoom: float = 1) -> np.ndarray:
    """Points by radii by numbers. Four rings fill a radius, and twice the radius gives the background.

    Greys are not scaled to the image's own range, since a sheet of empty seeds would then look full.
    """
    found = []
    image = bright.astype(np.float32)
    shrunk = 1
    for radius in RADII_PX:
        while (step := 2 * zoom * radius / _HALF / shrunk) > 2 and min(image.shape) > 8:
            image = cv2.pyrDown(image).astype(np.float32)
            shrunk = 2 * shrunk
        smooth = cv2.GaussianBlur(image, (0, 0), max(step / 2, 0.6))
        size = (2 * _HALF + 1,) * 2
        flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
        patches = np.array(
            [
                cv2.warpAffine(
                    smooth, np.array([[step, 0, x], [0, step, y]]), size, None, flags, cv2.BORDER_REFLECT
                ).ravel()
                for x, y in points / shrunk - step * _HALF
            ]
        )
        heights = patches - np.percentile(patches, 10, axis=1, keepdims=True)
        rings = [heights[:, index == _RING] for index in range(4)]
        found.append(
            np.vstack(
                [row for ring in rings for row in (*np.percentile(ring, _PERCENTILES, axis=1), ring.std(axis=1))]
            ).T
        )
    return np.sqrt(np.maximum(np.stack(found, axis=1), 0))
