"""Cuts a mask of touching objects into single ones, by its shape alone."""

import heapq
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import cv2
import numpy as np

_PLATEAU = 0.9
"""Two peaks of the distance map are one object if the neck between them is this share of the lower."""
_LEVEL = 0.96
"""Once the typical size is known, a slighter neck may part two whole objects that overlap."""
_SLENDER = 45
"""Area over the squared half-width, above which a blob is a rim or a streak. A disc has π."""


def disc(radius: float) -> np.ndarray:
    size = 2 * max(1, round(radius)) + 1
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (size, size))


def distance_inside(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance from the background, or from the image's edge."""
    padded = cv2.copyMakeBorder(mask, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=0)
    return cv2.distanceTransform(padded, cv2.DIST_L2, cv2.DIST_MASK_5)[1:-1, 1:-1]


def opened(mask: np.ndarray, radius: float) -> np.ndarray:
    """The mask without what is narrower than a disc of this radius, in a time that does not depend on it."""
    outside_core = (cv2.distanceTransform(mask, cv2.DIST_L2, cv2.DIST_MASK_5) <= radius).astype(np.uint8)
    return mask & (cv2.distanceTransform(outside_core, cv2.DIST_L2, cv2.DIST_MASK_5) <= radius + 0.5)


def solidity(contour: np.ndarray) -> float:
    return cv2.contourArea(contour) / max(cv2.contourArea(cv2.convexHull(contour)), 1)


@dataclass(frozen=True)
class Size:
    """Of a typical object."""

    area: float
    half_width: float


@dataclass
class _Blob:
    area: float
    half_width: float
    necks: dict[int, float] = field(default_factory=dict)

    @property
    def slender(self) -> bool:
        return self.area > _SLENDER * self.half_width**2


class Blobs:
    """Starts from one blob per peak of the distance map, and joins those with no real neck between them."""

    def __init__(self, mask: np.ndarray, size: Size | None = None) -> None:
        distance = distance_inside(mask)
        self._basins, peaks = _basins(cv2.GaussianBlur(distance, (0, 0), 1.2) * mask)
        areas = np.bincount(self._basins.ravel(), minlength=len(peaks) + 1)[1:]
        self._blobs = {
            label: _Blob(float(area), float(peak))
            for label, (area, peak) in enumerate(zip(areas, distance.ravel()[peaks], strict=True), start=1)
        }
        self._parent = np.arange(len(peaks) + 1)
        for a, b, neck in _necks(self._basins, distance):
            self._blobs[a].necks[b] = self._blobs[b].necks[a] = neck
        self._join_while(lambda a, b, neck: neck >= (_PLATEAU if size is None else _LEVEL))
        if size is not None:
            self._join_while(partial(_are_one_object, size))

    def typical_size(self) -> Size | None:
        """The size that most objects have, where specks count for little and one large object for a few."""
        compact = [(b.area, b.half_width) for b in self._blobs.values() if not b.slender and b.half_width > 2.5]
        if not compact:
            return None
        areas, half_widths = np.array(sorted(compact)).T
        weights = np.cumsum(np.sqrt(areas) * half_widths**0.5)
        middle = areas[np.searchsorted(weights, weights[-1] / 2)]
        alike = (areas > middle / 2) & (areas < middle * 2)
        return Size(float(np.median(areas[alike])), float(np.median(half_widths[alike])))

    def contours(self, narrowest: float) -> list[np.ndarray]:
        """The outline of every blob that is not slender and has at least this half-width."""
        root = self._parent
        while (root[root] != root).any():
            root = root[root]
        labels = root[self._basins]
        rows, columns = np.nonzero(labels)
        owners = labels[rows, columns]
        low = np.full((len(root), 2), max(labels.shape))
        high = np.zeros_like(low)
        for axis, coordinates in enumerate((columns, rows)):
            np.minimum.at(low[:, axis], owners, coordinates)
            np.maximum.at(high[:, axis], owners, coordinates + 1)
        outlines = []
        for label, blob in self._blobs.items():
            if not blob.slender and blob.half_width >= narrowest:
                (left, top) = low[label]
                (right, bottom) = high[label]
                inside = (labels[top:bottom, left:right] == label).astype(np.uint8)
                outlines.append(largest_contour(inside) + low[label].astype(np.int32))
        return outlines

    def _join_while(self, should_join: Callable[[_Blob, _Blob, float], bool]) -> None:
        """Widest necks first. The rule is given the neck as a share of the narrower blob's half-width."""
        blobs = self._blobs
        queue = [(-neck, a, b) for a, blob in blobs.items() for b, neck in blob.necks.items() if a < b]
        heapq.heapify(queue)
        while queue:
            _, a, b = heapq.heappop(queue)
            if a not in blobs or b not in blobs:
                continue
            if len(blobs[a].necks) < len(blobs[b].necks):
                a, b = b, a
            kept = blobs[a]
            gone = blobs[b]
            if not should_join(kept, gone, kept.necks[b] / min(kept.half_width, gone.half_width)):
                continue
            kept.area += gone.area
            kept.half_width = max(kept.half_width, gone.half_width)
            self._parent[b] = a
            del blobs[b], kept.necks[b], gone.necks[a]
            for other, neck in gone.necks.items():
                del blobs[other].necks[b]
                kept.necks[other] = blobs[other].necks[a] = max(neck, kept.necks.get(other, 0))
                heapq.heappush(queue, (-neck, a, other))


def _are_one_object(size: Size, a: _Blob, b: _Blob, neck: float) -> bool:
    """The lobes of a notched or waisted object are nearer the typical size together than apart."""
    if a.slender != b.slender:
        return False
    small = min(a.area, b.area) / size.area
    together = (a.area + b.area) / size.area
    if small < 0.25:
        return neck > 0.55
    if neck >= _PLATEAU and small < 0.65:
        return True
    return neck > 0.6 and abs(math.log(together)) < abs(math.log(small)) - 0.1


def largest_contour(mask: np.ndarray) -> np.ndarray:
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return max(contours, key=cv2.contourArea)[:, 0]


def _basins(height: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Labels each pixel above zero by the peak that climbing from it reaches. Also gives the peaks."""
    padded = np.pad(height, 1)
    flat = padded.ravel()
    stride = padded.shape[1]
    pixels = np.flatnonzero(flat)
    # On level ground the first of these wins, so that no two pixels point at each other.
    moves = np.array([-stride - 1, -stride, -stride + 1, -1, 0, 1, stride - 1, stride, stride + 1])
    rank = np.zeros(flat.size, np.int32)
    rank[pixels] = np.arange(len(pixels))
    uphill = rank[pixels + moves[flat[pixels[:, np.newaxis] + moves].argmax(axis=1)]]
    while ((further := uphill[uphill]) != uphill).any():
        uphill = further
    is_peak = uphill == np.arange(len(pixels))
    labels = np.zeros(flat.size, np.int32)
    labels[pixels] = np.cumsum(is_peak)[uphill]
    row, column = np.divmod(pixels[is_peak], stride)
    return labels.reshape(padded.shape)[1:-1, 1:-1], (row - 1) * height.shape[1] + column - 1


def _necks(labels: np.ndarray, distance: np.ndarray) -> list[tuple[int, int, float]]:
    """Every pair of touching labels, with the greatest distance along their border."""
    pairs = []
    heights = []
    for here, there in ((np.s_[:, :-1], np.s_[:, 1:]), (np.s_[:-1], np.s_[1:])):
        border = (labels[here] != labels[there]) & (labels[here] > 0) & (labels[there] > 0)
        a = labels[here][border].astype(np.int64)
        b = labels[there][border].astype(np.int64)
        pairs.append(np.minimum(a, b) << 32 | np.maximum(a, b))
        heights.append(np.maximum(distance[here][border], distance[there][border]))
    keys, which = np.unique(np.concatenate(pairs), return_inverse=True)
    necks = np.zeros(len(keys), np.float32)
    np.maximum.at(necks, which, np.concatenate(heights))
    return list(zip((keys >> 32).tolist(), (keys & 0xFFFFFFFF).tolist(), necks.tolist(), strict=True))
