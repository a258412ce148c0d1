"""Knows a tray that is photographed again, even after it was taken out and put back askew.

A tray's print has a row for each seed: its x and y, the logarithms of its length and width, and its direction.
"""

from collections.abc import Sequence

import cv2
import numpy as np

LEAST_SEEDS = 6
"""Fewer may match by chance, and only their pictures can tell."""
_MOST_SEEDS = 400
_SAME_SIZE = 0.04
_SAME_DIRECTION = np.radians(10)
_SAME_PLACE = 0.2
"""As a share of a seed's width."""
_LEAST_MATCHED = 0.7
_ANCHORS = 5


def print_of(outlines: Sequence[np.ndarray]) -> np.ndarray:
    """From the ellipses of the same inertia, which noise at an outline hardly moves."""
    rows = []
    for outline in outlines[:_MOST_SEEDS]:
        moments = cv2.moments(outline.astype(np.float32))
        area = max(moments["m00"], 1e-9)
        skew = complex(moments["mu20"] - moments["mu02"], 2 * moments["mu11"]) / area
        variances = (moments["mu20"] + moments["mu02"]) / area / 2 + np.array([1, -1]) * abs(skew) / 2
        sizes = np.log(4 * np.sqrt(np.maximum(variances, 0.01)))
        rows.append([moments["m10"] / area, moments["m01"] / area, *sizes, np.angle(skew) / 2])
    return np.array(rows).reshape(-1, 5).round(3)


def is_same_tray(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether some shift and turn lays most seeds of one print on seeds of their size and direction in the other."""
    needed = _LEAST_MATCHED * max(len(first), len(second))
    if min(len(first), len(second)) < max(needed, 1):
        return False
    if len(first) < LEAST_SEEDS:
        return _matched(first, second, 1, 0) >= needed

    places = first[:, :2] @ (1, 1j)
    other_places = second[:, :2] @ (1, 1j)
    unlikeness = np.abs(first[:, np.newaxis, 2:4] - second[:, 2:4]).max(axis=2)
    reach = _SAME_PLACE * np.exp(np.median(first[:, 3]))
    # The seeds of the rarest sizes have the fewest candidates. Each is tried with one that lies far from it.
    candidates = (unlikeness < _SAME_SIZE).sum(axis=1)
    rarest = np.argsort(np.where(candidates, candidates, len(second) + 1), kind="stable")[: 3 * _ANCHORS]
    for anchor in rarest[:_ANCHORS]:
        partner = rarest[np.abs(places[rarest] - places[anchor]).argmax()]
        span = places[partner] - places[anchor]
        starts = other_places[np.argsort(unlikeness[anchor])[:12]]
        ends = other_places[np.argsort(unlikeness[partner])[:12]]
        spans = ends - starts[:, np.newaxis]
        for start, end in np.argwhere(np.abs(np.abs(spans) - abs(span)) < reach):
            turn = np.exp(1j * (np.angle(spans[start, end]) - np.angle(span)))
            if _matched(first, second, turn, starts[start] - turn * places[anchor]) >= needed:
                return True
    return False


def _matched(first: np.ndarray, second: np.ndarray, turn: complex, shift: complex) -> int:
    moved = first[:, :2] @ (1, 1j) * turn + shift
    gaps = np.abs(moved[:, np.newaxis] - second[:, :2] @ (1, 1j))
    nearest = second[gaps.argmin(axis=1)]
    is_in_place = gaps.min(axis=1) < _SAME_PLACE * np.exp(first[:, 3])
    is_same_size = np.abs(first[:, 2:4] - nearest[:, 2:4]).max(axis=1) < _SAME_SIZE
    twist = np.abs(np.angle(np.exp(2j * (first[:, 4] + np.angle(turn) - nearest[:, 4])))) / 2
    is_round = first[:, 2] - first[:, 3] < 0.05
    return int((is_in_place & is_same_size & (is_round | (twist < _SAME_DIRECTION))).sum())
