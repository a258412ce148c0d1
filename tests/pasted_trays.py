"""Trays with known counts, pasted together from photographs of single seeds."""

import cv2
import numpy as np

from drivers.camera import photos
from station.imaging.photo_seeds import find_photo_seeds
from station.imaging.quality import mask_of


def cut_out(paths, zoom):
    """Each photograph's seed as red, green, blue and cover."""
    seeds = []
    for path in paths:
        rgb = photos.read(path).rgb
        cover = mask_of(find_photo_seeds(rgb).outlines, rgb.shape)
        seed = np.dstack([rgb, cover]).astype(np.float32)
        seeds.append(cv2.resize(seed, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA))
    return seeds


def strewn(seeds, count, spread, overlap, rng, background=(20, 20, 25), size=700):
    """A tray of up to ``count`` seeds within a square of side ``spread``, and how many found room.

    A seed may lie on others with at most the share ``overlap`` of itself.
    """
    tray = np.full((size, size, 3), background, np.float32)
    covered = np.zeros((size, size), np.float32)
    placed = 0
    for _ in range(60 * count):
        seed = seeds[rng.integers(len(seeds))]
        side = len(seed)
        seed = cv2.warpAffine(seed, cv2.getRotationMatrix2D((side / 2, side / 2), rng.uniform(0, 360), 1), (side, side))
        left, top = (size - side - spread) // 2 + rng.integers(spread, size=2)
        window = np.s_[top : top + side, left : left + side]
        cover = seed[..., 3:]
        if (covered[window] * cover[..., 0]).sum() <= overlap * cover.sum():
            tray[window] += cover * (seed[..., :3] - tray[window])
            covered[window] = np.maximum(covered[window], cover[..., 0])
            placed += 1
        if placed == count:
            break
    return np.clip(tray + rng.normal(0, 1.5, tray.shape), 0, 255).astype(np.uint8), placed


def with_glare(rgb, x, y, radius, peak):
    """The picture with a round patch of light added."""
    rows, columns = np.indices(rgb.shape[:2])
    light = peak * np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / (2 * radius**2))
    return np.clip(rgb + light[..., np.newaxis], 0, 255).astype(np.uint8)
