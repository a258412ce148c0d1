"""Cuts a mask of touching objects into single ones, by its shape alone.

The method is a watershed of the distance transform, followed by region merging. A blob's half-width is the height of
its peak in the distance map, and the neck between two blobs is the greatest height along their border.
"""

import heapq
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import cv2
import numpy as np

_WIDE_NECK = 0.9
"""Two peaks of the distance map are one object if the neck between them is this share of the lower."""
_NO_NECK = 0.96
"""Once the typical size is known, a slighter neck may part two whole objects that overlap."""
_SLENDER = 45
"""Area over the squared half-width, above which a blob is a rim or a streak. A disc has π."""
_SPECK_HALF_WIDTH = 2.5
"""In pixels. A blob that is no wider has no say in the typical size."""


def disc(radius: float) -> np.ndarray:
    """A round structuring element."""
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
    """The share of its convex hull that an outline fills."""
    return cv2.contourArea(contour) / max(cv2.contourArea(cv2.convexHull(contour)), 1)


@dataclass(frozen=True)
class Size:
    """The size of a typical object, in pixels."""

    area: float
    half_width: float


@dataclass
class _Blob:
    """One or more basins of the distance map, with the neck to each neighbour by that neighbour's label."""

    area: float
    half_width: float
    necks: dict[int, float] = field(default_factory=dict)

    @property
    def slender(self) -> bool:
        return self.area > _SLENDER * self.half_width**2


class Blobs:
    """The objects in a mask: a blob for each peak of the distance map, joined where no real neck parts them."""

    def __init__(self, mask: np.ndarray, size: Size | None = None) -> None:
        distance = distance_inside(mask)
        self._basins, peaks = _basins(cv2.GaussianBlur(distance, (0, 0), 1.2) * mask)
        areas = np.bincount(self._basins.ravel(), minlength=len(peaks) + 1)[1:]
        half_widths = distance.ravel()[peaks]
        self._blobs = {
            label: _Blob(float(area), float(half_width))
            for label, (area, half_width) in enumerate(zip(areas, half_widths, strict=True), start=1)
        }
        self._parent = np.arange(len(peaks) + 1)  # For each label, the label that it was joined to, or its own.
        for first, second, neck in _necks(self._basins, distance):
            self._blobs[first].necks[second] = neck
            self._blobs[second].necks[first] = neck

        least_neck = _WIDE_NECK if size is None else _NO_NECK
        self._join_while(lambda _first, _second, neck: neck >= least_neck)
        if size is not None:
            self._join_while(partial(_are_one_object, size))

    def typical_size(self) -> Size | None:
        """The size that most objects have, where specks count for little and one large object for a few."""
        compact = [blob for blob in self._blobs.values() if not blob.slender and blob.half_width > _SPECK_HALF_WIDTH]
        if not compact:
            return None
        by_area = sorted((blob.area, blob.half_width) for blob in compact)
        areas, half_widths = np.array(by_area).T
        cumulative_weight = np.cumsum(np.sqrt(areas) * half_widths**0.5)
        weighted_median = areas[np.searchsorted(cumulative_weight, cumulative_weight[-1] / 2)]
        alike = (areas > weighted_median / 2) & (areas < weighted_median * 2)
        return Size(float(np.median(areas[alike])), float(np.median(half_widths[alike])))

    def contours(self, narrowest: float) -> list[np.ndarray]:
        """The outline of every blob that is not slender and has at least this half-width."""
        labels = _chain_ends(self._parent)[self._basins]
        top_left, bottom_right = _bounding_boxes(labels, len(self._parent))
        outlines = []
        for label, blob in self._blobs.items():
            if not blob.slender and blob.half_width >= narrowest:
                left, top = top_left[label]
                right, bottom = bottom_right[label]
                inside = (labels[top:bottom, left:right] == label).astype(np.uint8)
                outlines.append(largest_contour(inside) + top_left[label].astype(np.int32))
        return outlines

    def _join_while(self, should_join: Callable[[_Blob, _Blob, float], bool]) -> None:
        """Join the neighbours that a rule accepts, widest necks first.

        The rule is given the neck as a share of the narrower blob's half-width.
        """
        blobs = self._blobs
        queue = []
        for label, blob in blobs.items():
            queue += [(-neck, label, other) for other, neck in blob.necks.items() if label < other]
        heapq.heapify(queue)
        while queue:
            _, kept, absorbed = heapq.heappop(queue)
            if kept not in blobs or absorbed not in blobs:
                continue
            if len(blobs[kept].necks) < len(blobs[absorbed].necks):
                kept, absorbed = absorbed, kept  # So that fewer necks must be handed over.
            narrower = min(blobs[kept].half_width, blobs[absorbed].half_width)
            if should_join(blobs[kept], blobs[absorbed], blobs[kept].necks[absorbed] / narrower):
                for neighbour, neck in self._join(kept, absorbed).items():
                    heapq.heappush(queue, (-neck, kept, neighbour))

    def _join(self, kept_label: int, absorbed_label: int) -> dict[int, float]:
        """Merge one blob into its neighbour. Returns the necks that it hands over."""
        kept = self._blobs[kept_label]
        absorbed = self._blobs.pop(absorbed_label)
        kept.area += absorbed.area
        kept.half_width = max(kept.half_width, absorbed.half_width)
        self._parent[absorbed_label] = kept_label
        del kept.necks[absorbed_label]
        del absorbed.necks[kept_label]
        for label, neck in absorbed.necks.items():
            neighbour = self._blobs[label]
            del neighbour.necks[absorbed_label]
            widest = max(neck, kept.necks.get(label, 0))
            kept.necks[label] = widest
            neighbour.necks[kept_label] = widest
        return absorbed.necks


def _are_one_object(size: Size, first: _Blob, second: _Blob, neck: float) -> bool:
    """Whether two blobs are lobes of one notched or waisted object: nearer the typical size together than apart."""
    if first.slender != second.slender:
        return False
    smaller = min(first.area, second.area) / size.area
    together = (first.area + second.area) / size.area
    if smaller < 0.25:
        return neck > 0.55
    if neck >= _WIDE_NECK and smaller < 0.65:
        return True
    is_more_typical_together = abs(math.log(together)) < abs(math.log(smaller)) - 0.1
    return neck > 0.6 and is_more_typical_together


def _chain_ends(pointers: np.ndarray) -> np.ndarray:
    """Where each chain of indices ends, at one that points to itself. Pointer jumping halves the chains each round."""
    while True:
        further = pointers[pointers]
        if (further == pointers).all():
            return pointers
        pointers = further


def _bounding_boxes(labels: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each label, the x and y of its top left corner, and those just past its bottom right."""
    rows, columns = np.nonzero(labels)
    owners = labels[rows, columns]
    top_left = np.full((count, 2), max(labels.shape))
    bottom_right = np.zeros_like(top_left)
    for axis, coordinates in enumerate((columns, rows)):
        np.minimum.at(top_left[:, axis], owners, coordinates)
        np.maximum.at(bottom_right[:, axis], owners, coordinates + 1)
    return top_left, bottom_right


def holes_in(mask: np.ndarray) -> list[np.ndarray]:
    """The outlines of the holes within a mask's objects."""
    contours, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return []
    parents = hierarchy[0, :, 3]
    return [contour for contour, parent in zip(contours, parents, strict=True) if parent >= 0]


def outer_contours(mask: np.ndarray) -> Sequence[np.ndarray]:
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return contours


def largest_contour(mask: np.ndarray) -> np.ndarray:
    return max(outer_contours(mask), key=cv2.contourArea)[:, 0]


def _basins(height: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Labels each pixel above zero by the peak that climbing from it reaches. Also gives the peaks."""
    padded = np.pad(height, 1)
    flat = padded.ravel()
    stride = padded.shape[1]
    pixels = np.flatnonzero(flat)
    # On level ground the first of these wins, so that no two pixels point at each other.
    moves = np.array([-stride - 1, -stride, -stride + 1, -1, 0, 1, stride - 1, stride, stride + 1])
    best_move = flat[pixels[:, np.newaxis] + moves].argmax(axis=1)
    index_in_pixels = np.zeros(flat.size, np.int32)
    index_in_pixels[pixels] = np.arange(len(pixels))
    uphill = index_in_pixels[pixels + moves[best_move]]
    peak_reached = _chain_ends(uphill)

    is_peak = peak_reached == np.arange(len(pixels))
    labels = np.zeros(flat.size, np.int32)
    labels[pixels] = np.cumsum(is_peak)[peak_reached]
    padded_row, padded_column = np.divmod(pixels[is_peak], stride)
    flat_peaks = (padded_row - 1) * height.shape[1] + padded_column - 1
    return labels.reshape(padded.shape)[1:-1, 1:-1], flat_peaks


def _necks(labels: np.ndarray, distance: np.ndarray) -> list[tuple[int, int, float]]:
    """Every pair of touching labels, with the greatest distance along their border."""
    pairs = []
    heights = []
    side_by_side = (np.s_[:, :-1], np.s_[:, 1:])
    one_above_other = (np.s_[:-1], np.s_[1:])
    for here, there in (side_by_side, one_above_other):
        border = (labels[here] != labels[there]) & (labels[here] > 0) & (labels[there] > 0)
        first = labels[here][border].astype(np.int64)
        second = labels[there][border].astype(np.int64)
        pairs.append(np.minimum(first, second) << 32 | np.maximum(first, second))  # Two labels in one sortable key.
        heights.append(np.maximum(distance[here][border], distance[there][border]))
    keys, which = np.unique(np.concatenate(pairs), return_inverse=True)
    necks = np.zeros(len(keys), np.float32)
    np.maximum.at(necks, which, np.concatenate(heights))
    lower_labels = keys >> 32
    higher_labels = keys & 0xFFFFFFFF
    return list(zip(lower_labels.tolist(), higher_labels.tolist(), necks.tolist(), strict=True))
